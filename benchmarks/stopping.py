"""`python -m benchmarks.stopping`: the default strategy beside the probability rule, on real examinees."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from collections.abc import Sequence

import numpy as np

from app.calibration.fitting import calibrate
from app.calibration.results import Options
from app.files.responses import Recorded, read_responses
from app.instruments.instrument import Instrument
from app.instruments.reading import read_instrument
from app.instruments.strategies import StrategyChoice
from benchmarks.timing import DATA
from core import simulation
from core.arrays import Floats, Ints

_THRESHOLDS = np.arange(50, 100) / 100

Fold = tuple[Instrument, Floats]
"""A fitted instrument, and the responses to replay on it."""


def fitted(blank: Instrument, recorded: Recorded, people: Ints) -> Instrument:
    some = Recorded(
        [recorded.subjects[row] for row in people], recorded.outcomes[people], recorded.presenting[people], []
    )
    return calibrate(blank, some, Options(model="dina")).instrument


def replayed(folds: Sequence[Fold], **choice: object) -> tuple[float, float]:
    """The mean length, and the agreement with the full test."""
    trials: list[simulation.Trial] = []
    for instrument, outcomes in folds:
        engine = instrument.engine(instrument.strategy_with(StrategyChoice.model_validate(choice)))
        trials += simulation.replay(instrument.model, engine, outcomes, 0)
    lengths, agreeing = np.mean([(one.run.length, one.run.decision.label == one.reference) for one in trials], axis=0)
    return lengths, agreeing


def row(name: str, folds: Sequence[Fold]) -> str:
    default, informed = replayed(folds), replayed(folds, select="information")
    curve = [replayed(folds, select="information", stop={"probability": level}) for level in _THRESHOLDS]
    level, equal = next(pair for pair in zip(_THRESHOLDS, curve, strict=True) if pair[1][1] >= default[1])
    cells = (f"{items:.2f}, {agreement:.1%}" for items, agreement in (default, informed, curve[45], equal))
    return f"| {name} | {' | '.join(cells)} (at {level:.2f}) | {default[0] / equal[0]:.2f} |"


def main() -> None:
    assert DATA, "Set ASCERTAIN_DATA."
    print("| Data | Default | With `information` | Probability 0.95 | Probability at equal agreement | Ratio |")
    print("|---|---|---|---|---|--:|")
    for name in ("fraction_subtraction", "ecpe"):
        folder = DATA / "skills" / name
        blank = read_instrument("q_matrix.csv", (folder / "q_matrix.csv").read_bytes())
        recorded = read_responses("responses.csv", (folder / "responses.csv").read_bytes(), list(blank.items))
        people = np.random.default_rng(0).permutation(len(recorded.outcomes))
        print(row(f"{name}, fitted to all", [(fitted(blank, recorded, people), recorded.outcomes)]), flush=True)
        halves = np.array_split(people, 2)
        folds = [(fitted(blank, recorded, one), recorded.outcomes[other]) for one, other in (halves, halves[::-1])]
        print(row(f"{name}, held out", folds), flush=True)


if __name__ == "__main__":
    main()
