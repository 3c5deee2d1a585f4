"""Many tests at once, on simulated subjects or on recorded responses, and the figures that sum them up."""

from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from app.files.cases import read_cases
from app.files.responses import Recorded, read_responses
from app.instruments.codings import codings
from app.instruments.instrument import Instrument
from app.instruments.outcomes import is_binary
from app.instruments.strategies import StrategyInForce
from core import simulation
from core.logs import SAME_ODDS
from core.simulation import Trial


def read_recorded(instrument: Instrument, name: str, content: bytes, *, missing_absent: bool = False) -> Recorded:
    """A table of responses, or JSON Lines of cases."""
    items, coded = [*instrument.items, *instrument.factors], codings(instrument.items.values())
    if name.lower().endswith((".jsonl", ".ndjson", ".json")) or content.lstrip().startswith(b"{"):
        findings = instrument.network.items if instrument.network else []
        aliases = {alias: finding.id for finding in findings for alias in (*finding.synonyms, finding.name)}
        conditions = list(instrument.names)
        recorded = read_cases(name, content, items, aliases, conditions, missing_absent=missing_absent, codings=coded)
    else:
        recorded = read_responses(name, content, items, coded)
        if missing_absent:
            fill_as_absent(instrument, recorded)
    recorded.presenting[:, len(instrument.items) :] = True
    if missing_absent and instrument.network:
        spare_the_implied(instrument, recorded)
    return recorded


def fill_as_absent(instrument: Instrument, recorded: Recorded) -> None:
    """Only yes/no items that someone has an outcome for: one with no column was not given at all."""
    unseen = np.isnan(recorded.outcomes)
    unseen[:, [place for place, item in enumerate(instrument.items.values()) if not is_binary(item)]] = False
    recorded.outcomes[unseen & ~unseen.all(axis=0)] = 0


def spare_the_implied(instrument: Instrument, recorded: Recorded) -> None:
    """A broad finding is not absent for being unlisted, when a narrower one is present."""
    from core.network.model import NetworkModel

    model = instrument.model
    assert isinstance(model, NetworkModel)
    recorded.outcomes[((recorded.outcomes == 1) @ model.network.above > 0) & (recorded.outcomes == 0)] = np.nan


def simulate(instrument: Instrument, strategy: StrategyInForce, subjects: int, seed: int) -> Iterator[Trial]:
    return simulation.simulate(instrument.model_for(strategy), instrument.engine(strategy), subjects, seed)


def replay(instrument: Instrument, strategy: StrategyInForce, recorded: Recorded, seed: int) -> Iterator[Trial]:
    model, marginals = instrument.model_for(strategy), bool(instrument.network or recorded.truth)
    return simulation.replay(
        model, instrument.engine(strategy), recorded.outcomes, seed, recorded.presenting, marginals
    )


def against_truth(instrument: Instrument, trials: Sequence[Trial], truth: Sequence[Sequence[str]]) -> dict[str, float]:
    """`first` and `top10` go by the marginals: all the true conditions must rank so high, and a tie counts against."""
    place = {name: index for index, name in enumerate(instrument.names)}
    right, outranking = [], []
    for (run, *_), true in zip(trials, truth, strict=True):
        assert run.marginals is not None
        right.append(set(run.decision.label.holds) == set(true) and not run.decision.label.undetermined)
        least = min((run.marginals[place[name]] if name in place else -1 for name in true), default=2)
        outranking.append(np.inf if least < 0 else int((run.marginals >= least * (1 - SAME_ODDS)).sum()))
    return {
        "accuracy": fmean(right),
        "first": fmean(rank <= len(true) for rank, true in zip(outranking, truth, strict=True)),
        "top10": fmean(rank <= 10 for rank in outranking),
    }
