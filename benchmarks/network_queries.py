"""Wrong conditions against the number of queries, for patients with several conditions.

`python -m benchmarks.network_queries [SVG]` writes the plot, and prints the figures after the last query as a table.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from app.instruments.documents import parse
from app.instruments.instrument import Instrument
from app.instruments.strategies import StrategyChoice
from benchmarks.network_plot import svg
from benchmarks.network_samples import Span, patients, random_network, read_folder
from benchmarks.timing import DATA
from core.arrays import Bools, Floats
from core.belief import Belief
from core.progress import Progress, seeds_for

QUERIES = 20
REPORT, DEFAULT, KNOWN = "Max-product, worst-case entropy", "Default: exact, information", "Every finding known"
METHODS = {
    "Random order": StrategyChoice(select="random"),
    REPORT: StrategyChoice(select="worst_entropy", inference="max_product"),
    "Max-product, average entropy": StrategyChoice(select="mean_entropy", inference="max_product"),
    "Max-product, worst-case probability": StrategyChoice(select="worst_probability", inference="max_product"),
    "Max-product, average probability": StrategyChoice(select="mean_probability", inference="max_product"),
    "Belief propagation, information": StrategyChoice(inference="bp"),
    DEFAULT: StrategyChoice(),
}


def panels() -> Iterator[tuple[str, list[Instrument], int]]:
    """Each one's name, its networks, and the number of patients on each."""

    def networks(count: int, parents: int, links: Span) -> list[Instrument]:
        documents = (random_network(12, 60, parents, links, (0.1, 0.1), 0.02, seed) for seed in range(count))
        return [Instrument(parse(document)) for document in documents]

    yield "Sparse", networks(20, 3, (0.6, 0.95)), 15
    yield "Dense", networks(5, 6, (0.3, 0.95)), 10
    yield "Fully connected", networks(5, 12, (0.01, 0.6)), 10
    if DATA:
        yield "hkg", [read_folder(DATA / "networks/hkg")], 40


def errors(instrument: Instrument, count: int, seed: int) -> dict[str, Floats]:
    """For each method, `[queries + 1, patients]`. No rule stops a test early, so that all have had as many queries."""
    (truth, answers), seeds, found = patients(instrument.model, count, 2, seed), seeds_for(seed, count), {}
    for name, choice in METHODS.items():
        strategy = instrument.strategy_with(choice)
        progress, engine = Progress.start(instrument.model_for(strategy), count), instrument.engine(strategy)
        wrong = [_wrong(instrument, progress.belief, truth)]
        for _ in range(QUERIES):
            items = engine.ask(progress, seeds).items
            progress = progress.tell(items, np.take_along_axis(answers, items, axis=1))
            wrong.append(_wrong(instrument, progress.belief, truth))
        found[name] = np.array(wrong)
    known = instrument.model.prior(count).tell(np.indices(answers.shape)[1], answers)
    return found | {KNOWN: np.tile(_wrong(instrument, known, truth), (QUERIES + 1, 1))}


def _wrong(instrument: Instrument, belief: Belief, truth: Bools) -> Floats:
    decided = [[name in decision.label.holds for name in instrument.names] for decision in belief.decisions()]
    return np.asarray((truth != decided).sum(axis=1), np.float64)


def _ratio(ours: Floats, theirs: Floats) -> str:
    """Of paired means, with its standard error by the delta method."""
    ratio = ours.mean() / theirs.mean()
    return f"{ratio:.2f} ± {_standard_error(ours - ratio * theirs) / theirs.mean():.2f}"


def _standard_error(values: Floats) -> float:
    """Of the mean of `[networks, patients]`. Patients on one network are not independent, so the networks count."""
    units = values.mean(axis=1) if len(values) > 1 else values[0]
    return float(units.std(ddof=1) / np.sqrt(len(units)))


def main(path: Path) -> None:
    curves, last = {}, {}
    for panel, instruments, count in panels():
        runs = [errors(instrument, count, seed) for seed, instrument in enumerate(instruments)]
        wrong = {name: np.stack([run[name] for run in runs], axis=1) for name in runs[0]}
        curves[f"{panel} ({len(runs) * count} patients)"] = {
            name: each.mean(axis=(1, 2)) for name, each in wrong.items()
        }
        last[panel] = {name: each[-1] for name, each in wrong.items()}
    path.write_text(svg("Wrong conditions against the number of queries", curves), encoding="utf-8")
    print(f"| After {QUERIES} queries | {' | '.join(last)} |\n|---|{'--:|' * len(last)}")
    for name in [*METHODS, KNOWN]:
        cells = (f"{wrong[name].mean():.2f} ± {_standard_error(wrong[name]):.2f}" for wrong in last.values())
        print(f"| {name} | {' | '.join(cells)} |")
    ratios = (_ratio(wrong[DEFAULT], wrong[REPORT]) for wrong in last.values())
    print(f"| Default over the report's method | {' | '.join(ratios)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "docs/queries.svg"))
