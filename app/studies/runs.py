"""One strategy on many subjects, spread over the workers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from app.instruments.instrument import Instrument
from app.instruments.strategies import StrategyInForce
from app.studies.chunks import Chunk, Cohort, Report
from app.studies.workers import Workers
from core.simulation import Trial


class Counts(NamedTuple):
    items: int
    right: int
    exact: bool
    reasons: Counter[str]


def counts_of(trials: Sequence[Trial]) -> Counts:
    return Counts(
        sum(trial.run.length for trial in trials),
        sum(trial.run.decision.label == trial.reference for trial in trials),
        all(trial.run.exact for trial in trials),
        Counter(trial.run.reason.name.lower() for trial in trials),
    )


def figures(parts: Iterable[Counts], measure: str) -> dict[str, Any]:
    """`measure` names the share of decisions that equal their reference."""
    items, right, exact, counters = zip(*parts, strict=True)
    reasons: Counter[str] = sum(counters, Counter())
    return {
        "subjects": reasons.total(),
        "mean_items": sum(items) / reasons.total(),
        measure: sum(right) / reasons.total(),
        "reasons": dict(reasons.most_common()),
        "exact": all(exact),
    }


def simulate(cohort: Cohort, strategy: StrategyInForce, workers: Workers, report: Report) -> dict[str, Any]:
    return figures(cohort.map(partial(_counted, strategy), workers, report), "accuracy")


def replay(cohort: Cohort, strategy: StrategyInForce, marginals: bool, workers: Workers, report: Report) -> list[Trial]:
    return [trial for part in cohort.map(partial(_trials, strategy, marginals), workers, report) for trial in part]


def _counted(strategy: StrategyInForce, instrument: Instrument, chunk: Chunk) -> Counts:
    return counts_of(chunk.trials(instrument, strategy))


def _trials(strategy: StrategyInForce, marginals: bool, instrument: Instrument, chunk: Chunk) -> list[Trial]:
    return chunk.trials(instrument, strategy, marginals)
