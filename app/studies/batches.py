"""Simulated batches: what a strategy would take and miss, beside the usual schemes."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from functools import lru_cache, partial

from pydantic import BaseModel, Field

from app.errors import InvalidError
from app.instruments.instrument import Instrument
from app.instruments.kinds.pooling_document import PoolingDocument
from app.instruments.strategies import StrategyInForce
from app.studies.workers import Workers
from core.pooling import simulation
from core.pooling.calls import Call

MAX_SPECIMENS = 20_000_000
_CHUNKS = 32
_FEWEST_SPECIMENS = 1000
"""In a chunk, whose draws are stratified together."""


class Scheme(BaseModel):
    pool: int
    assays_a_person: float
    sensitivity: float
    specificity: float


class Figures(BaseModel):
    batches: int
    specimens: int
    positives: int
    prevalence: float = Field(description="The true one.")
    mean_items: float = Field(description="Pools a batch.")
    mean_rounds: float
    assays_a_person: float
    accuracy: float = Field(description="The share of batches with every specimen called, and rightly.")
    sensitivity: float | None = Field(
        description="The share of positives not called negative; null if there were none."
    )
    specificity: float | None = Field(
        description="The share of negatives not called positive; null if there were none."
    )
    unresolved: float = Field(description="The share of specimens with no call.")
    dorfman: Scheme = Field(description="With the best size of pool for the true prevalence.")
    individual: Scheme
    seconds: float


def simulate(
    instrument: Instrument,
    strategy: StrategyInForce,
    batches: int,
    seed: int,
    scale: float,
    workers: Workers,
    report: Callable[[float], None] = lambda _: None,
) -> Figures:
    """Specimens are positive `scale` times as often as their priors say. The workers change no figure."""
    pooling, started = instrument.pooling, time.perf_counter()
    assert pooling
    size = len(pooling.specimens)
    specimens = batches * size
    if specimens > MAX_SPECIMENS:
        raise InvalidError(f"Simulate at most {MAX_SPECIMENS:,} specimens: {MAX_SPECIMENS // size:,} of these batches.")
    if not 0 <= scale <= 1000:
        raise InvalidError("The true prevalence must be from 0 to 1,000 times the assumed one.")
    parts = max(1, min(_CHUNKS, batches, specimens // _FEWEST_SPECIMENS))
    chunks = [(len(range(part, batches, parts)), seed * _CHUNKS + part) for part in range(parts)]
    work = partial(_counts, pooling.document.model_dump_json(exclude_unset=True), strategy, scale)
    total: Counter[str] = Counter()
    with closing(workers.map(work, chunks)) as results:
        for done, counts in enumerate(results, 1):
            total.update(counts)
            report(done / parts)
    positives, prevalence = total["positives"], float((scale * pooling.batch.priors).clip(max=1).mean())
    return Figures(
        batches=batches,
        specimens=specimens,
        positives=positives,
        prevalence=prevalence,
        mean_items=total["pools"] / batches,
        mean_rounds=total["rounds"] / batches,
        assays_a_person=total["pools"] / specimens,
        accuracy=total["right"] / batches,
        sensitivity=1 - total["missed"] / positives if positives else None,
        specificity=1 - total["false"] / (specimens - positives) if positives < specimens else None,
        unresolved=total["unresolved"] / specimens,
        dorfman=_scheme(simulation.dorfman(pooling.assay._replace(max_pool=pooling.largest), prevalence)),
        individual=_scheme(simulation.individually(pooling.assay)),
        seconds=time.perf_counter() - started,
    )


def _counts(document: str, strategy: StrategyInForce, scale: float, chunk: tuple[int, int]) -> Counter[str]:
    instrument = _instrument(document)
    assert instrument.pooling
    counts: Counter[str] = Counter()
    for run in simulation.simulate(instrument.pooling.batch, instrument.procedure(strategy), *chunk, scale):
        missed, false = run.truth & (run.calls == Call.NEGATIVE), ~run.truth & (run.calls == Call.POSITIVE)
        unresolved = run.calls == Call.UNRESOLVED
        marked = {"positives": run.truth, "missed": missed, "false": false, "unresolved": unresolved}
        counts.update({name: int(specimens.sum()) for name, specimens in marked.items()})
        counts.update(pools=run.pools, rounds=run.rounds, right=int(not (missed | false | unresolved).any()))
    return counts


@lru_cache(maxsize=1)
def _instrument(document: str) -> Instrument:
    return Instrument(PoolingDocument.model_validate_json(document))


def _scheme(scheme: simulation.Scheme) -> Scheme:
    pool, assays, sensitivity, specificity = scheme
    return Scheme(pool=pool, assays_a_person=assays, sensitivity=sensitivity, specificity=specificity)
