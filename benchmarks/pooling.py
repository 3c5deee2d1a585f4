"""`python -m benchmarks.pooling [speed]`: assays and errors beside the usual schemes, and the time to plan a round."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from app.instruments.documents import parse
from app.instruments.instrument import Instrument
from app.studies import batches
from app.studies.workers import Workers
from benchmarks.timing import Row, timed
from core.pooling import batch as blocks

_SPECIMENS = 50_000
_SETTINGS: dict[str, tuple[int, dict[str, float]]] = {
    "Default": (16, {}),
    "Economy": (16, {"miss": 0.15}),
    "96 in 5 rounds": (96, {"max_rounds": 5}),
}
_THREE_STAGES = {0.01: 0.137, 0.02: 0.202, 0.05: 0.361, 0.1: 0.554}
"""Assays a person by binGroup2 1.3.3, with pools of at most 16."""
_TIMED_BATCHES = 3


def instrument_of(priors: Sequence[float], stop: dict[str, float], dilution: float = 0) -> Instrument:
    specimens = [{"id": f"s{place}", "prior": prior} for place, prior in enumerate(priors)]
    assay = {"sensitivity": 0.95, "specificity": 0.99, "max_pool": 16, "dilution": dilution}
    document = {"kind": "pooling", "title": "Batch", "specimens": specimens, "assay": assay, "strategy": {"stop": stop}}
    return Instrument(parse(document))


def errors() -> Iterator[str]:
    yield "| Assumed | True | Setting | Assays | Sensitivity | Specificity | Unresolved | Rounds | Dorfman | 3 stages |"
    yield "|--:|--:|---|--:|--:|--:|--:|--:|--:|--:|"
    for scale in (1, 2):
        for assumed in (0.005, 0.01, 0.02, 0.05, 0.1):
            for name, (size, stop) in _SETTINGS.items():
                instrument, true = instrument_of([assumed] * size, stop), scale * assumed
                count = math.ceil(_SPECIMENS / size)
                found = batches.simulate(instrument, instrument.strategy, count, 0, scale, Workers(1))
                yield (
                    f"| {100 * assumed:g}% | {100 * true:g}% | {name} | {found.assays_a_person:.3f} "
                    f"| {found.sensitivity:.3f} | {found.specificity:.4f} | {found.unresolved:.1%} "
                    f"| {found.mean_rounds:.1f} | {found.dorfman.assays_a_person:.3f} | {_THREE_STAGES.get(true, '')} |"
                )


def slowest_round(instrument: Instrument) -> float:
    """Each round is planned with nothing cached."""
    assert instrument.pooling
    batch, procedure = instrument.pooling.batch, instrument.procedure(instrument.strategy)
    random, slowest = np.random.default_rng(0), 0.0
    for _ in range(_TIMED_BATCHES):
        truth = random.random(len(batch.priors)) < batch.priors
        results: list[blocks.Result] = []
        for done in range(procedure.max_rounds):
            for cached in (blocks._small, blocks._large, blocks._known, blocks._planned):
                cached.cache_clear()
            pools, seconds = timed(partial(batch.ask, procedure, results, done, 0))
            slowest = max(slowest, seconds)
            for pool, _ in pools:
                chance = batch.assay.positive(truth[list(pool)].sum(), np.array(len(pool)))
                results.append((pool, float(random.random() < chance)))
    return slowest


def run() -> Iterator[Row]:
    for size, dilution, equal in [(96, 0, True), (96, 0, False), (96, 0.005, False), (960, 0, False)]:
        priors = [0.02] * size if equal else np.geomspace(0.005, 0.1, size).tolist()
        name = f"{size} specimens at {'2%' if equal else '0.5 to 10%'}{', with dilution' * bool(dilution)}"
        yield Row(f"Slowest of 5 rounds, {name}", slowest_round(instrument_of(priors, {"max_rounds": 5}, dilution)))


if __name__ == "__main__":
    for line in errors():
        print(line, flush=True)
