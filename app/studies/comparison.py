"""Running a study: every strategy on the same subjects, a chunk at a time, and the figures from the sums."""

import time
from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from app.instruments import plans
from app.instruments.instrument import Instrument
from app.instruments.strategies import StrategyInForce
from app.studies.chunks import Chunk, Cohort, Report
from app.studies.contenders import LETTERS, must_be_comparable, name_of
from app.studies.results import Band, Capped, Contender, Figure, Measures, Study
from app.studies.workers import Workers
from core import intervals
from core.arrays import Floats
from core.simulation import CHECKPOINTS
from core.stopping import Reason
from core.tally import MEASURES, Tally, tallies

_PERCENTILES = (10, 50, 90, 99)
_FEWEST_IN_CHUNK = 250


def compare(
    cohort: Cohort, strategies: Sequence[StrategyInForce], workers: Workers, report: Report = lambda _: None
) -> Study:
    must_be_comparable(strategies, cohort.size)
    instrument, started = cohort.instrument, time.perf_counter()
    recorded = None if isinstance(cohort.subjects, int) else cohort.subjects
    shares = ["accuracy"] if recorded is None else ["accuracy", "agreement"] if recorded.truth else ["agreement"]
    sums = reduce(
        lambda so_far, more: [one + other for one, other in zip(so_far, more, strict=True)],
        cohort.map(partial(_tallied, tuple(strategies)), workers, report, _FEWEST_IN_CHUNK),
    )
    found = [_contender(instrument, *one, shares) for one in zip(LETTERS, strategies, sums, strict=False)]
    names = {item: instrument.title_of(item) for one in found for item in one.exposure}
    return Study(
        subjects=cohort.size,
        simulated=recorded is None,
        seed=cohort.seed,
        measure="accuracy" if "accuracy" in shares else "agreement",
        items=len(instrument.items),
        item_names=names,
        feature_names={feature: instrument.names[feature] for one in found for feature in one.features},
        calibrated=instrument.calibrated,
        costed=_is_costed(instrument),
        assumed_cost=plans.assumed_cost(instrument),
        strategies=found,
        warnings=recorded.warnings if recorded else [],
        seconds=time.perf_counter() - started,
    )


def _is_costed(instrument: Instrument) -> bool:
    """With the default loss of 1, only costs below 1 were meant to be weighed against it."""
    stated = "loss" in instrument.document.model_fields_set
    return stated or all(item.cost is not None and item.cost < 1 for item in instrument.items.values())


def _tallied(strategies: Sequence[StrategyInForce], instrument: Instrument, chunk: Chunk) -> list[Tally]:
    compared = [chunk.trials(instrument, strategy, detail=True) for strategy in strategies]
    if (cost := plans.assumed_cost(instrument)) is not None:
        compared = [[one._replace(run=one.run._replace(cost=cost * one.run.cost)) for one in each] for each in compared]
    return tallies(compared, instrument.model.features, chunk.truth)


def _contender(
    instrument: Instrument, letter: str, strategy: StrategyInForce, tally: Tally, shares: Sequence[str]
) -> Contender:
    count, model = tally.subjects, instrument.model
    features = zip(model.features, tally.features.tolist(), strict=False)
    exposure = sorted(tally.exposure.items(), key=lambda entry: (-entry[1], entry[0]))
    return Contender(
        letter=letter,
        name=name_of(instrument, strategy),
        strategy=strategy,
        exact=not tally.approximate,
        means=_measures(tally.measures, count, shares, paired=False),
        differences=None if letter == LETTERS[0] else _measures(tally.differences, count, shares, paired=True),
        lengths={str(level): _figure(intervals.quantile(tally.lengths, level / 100)) for level in _PERCENTILES},
        reasons={Reason(why).name.lower(): _share(hits, count) for why, hits in enumerate(tally.reasons) if hits},
        features={feature: _share(right, known) for feature, (right, known) in features if known},
        curve=_curve(tally),
        exposure={model.item_name(item): _share(given, count) for item, given in exposure},
        reliability=[
            Band(decisions=round(decisions), stated=stated / decisions, true=_share(true, decisions))
            for decisions, stated, true in tally.bands.tolist()
            if decisions and "accuracy" in shares
        ],
    )


def _measures(sums: Floats, count: int, shares: Sequence[str], paired: bool) -> Measures:
    figures = {}
    for name, (total, squares) in zip(MEASURES, sums.tolist(), strict=True):
        if name in shares:
            figures[name] = _figure(intervals.shift(total, squares, count)) if paired else _share(total, count)
        elif Measures.model_fields[name].is_required():
            figures[name] = _figure(intervals.mean(total, squares, count, -np.inf if paired else 0))
    return Measures(**figures)


def _curve(tally: Tally) -> list[Capped]:
    """It ends at the longest test, where the cap changes nothing."""
    longest, count = int(np.flatnonzero(tally.lengths)[-1]), tally.subjects
    points = [(most, right) for most, right in zip(CHECKPOINTS, tally.capped, strict=True) if most < longest]
    curve = []
    for most, right in [*points, (longest, tally.measures[MEASURES.index("accuracy"), 0])]:
        lengths = np.arange(len(tally.lengths)).clip(max=most)
        items = intervals.mean(int(tally.lengths @ lengths), int(tally.lengths @ lengths**2), count, 0)
        curve.append(Capped(most=most, items=_figure(items), right=_share(right, count)))
    return curve


def _share(hits: float, count: float) -> Figure:
    return _figure(intervals.share(float(hits), count))


def _figure(interval: intervals.Interval) -> Figure:
    return Figure(**interval._asdict())
