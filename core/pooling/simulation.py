"""Whole batches on simulated specimens, by the same two steps as a real one, and the usual schemes beside them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from core import chance
from core.arrays import Bools, Ints
from core.pooling.batch import Batch, Result
from core.pooling.model import Assay
from core.pooling.rounds import Procedure
from core.progress import seeds_for

_LARGEST_POOL = 128
"""For Dorfman's scheme."""


class BatchRun(NamedTuple):
    pools: int
    rounds: int
    calls: Ints
    truth: Bools


class Scheme(NamedTuple):
    pool: int
    assays: float
    """For each specimen."""
    sensitivity: float
    specificity: float


def simulate(batch: Batch, procedure: Procedure, count: int, seed: int, scale: float = 1) -> Iterator[BatchRun]:
    """Batches whose specimens are positive `scale` times as often as their priors say.

    The draws are stratified, so that the run as a whole has that prevalence and its figures vary less.
    """
    seeds, cells = seeds_for(seed, count)[:, None], count * len(batch.priors)
    draws = chance.uniform(seeds, 0, np.arange(len(batch.priors)))
    strata = draws.argsort(axis=None).argsort().reshape(draws.shape) + chance.uniform(seeds, 2)
    for own, truth in zip(seeds, strata / cells < scale * batch.priors, strict=True):
        results: list[Result] = []
        rounds = 0
        while pools := [pool for pool, _ in batch.ask(procedure, results, rounds, 0)]:
            positives, sizes = np.array([(truth[list(pool)].sum(), len(pool)) for pool in pools]).T
            shares = chance.uniform(own, 1, len(results) + np.arange(len(pools)))
            results += zip(pools, map(float, shares < batch.assay.positive(positives, sizes)), strict=True)
            rounds += 1
        yield BatchRun(len(results), rounds, batch.known(results).calls(procedure.thresholds), truth)


def dorfman(assay: Assay, prevalence: float) -> Scheme:
    """Pools of the size that takes fewest assays, then each member of a positive pool alone.

    >>> best = dorfman(Assay(0.95, 0.99, 16), 0.02)
    >>> best.pool, round(best.assays, 3), round(best.sensitivity, 4)
    (8, 0.275, 0.9025)
    """
    schemes = [_two_stages(assay, prevalence, size) for size in range(2, min(assay.max_pool, _LARGEST_POOL) + 1)]
    return min(schemes, key=lambda scheme: scheme.assays, default=individually(assay))


def individually(assay: Assay) -> Scheme:
    return Scheme(1, 1, assay.sensitivity, assay.specificity)


def _two_stages(assay: Assay, prevalence: float, size: int) -> Scheme:
    others = np.arange(size)
    chances = np.array([math.comb(size - 1, count) for count in range(size)], np.float64)
    chances *= prevalence**others * (1 - prevalence) ** (size - 1 - others)
    clean, infected = (float(chances @ assay.positive(others + own, np.array(size))) for own in (0, 1))
    assays = 1 / size + prevalence * infected + (1 - prevalence) * clean
    return Scheme(size, assays, infected * assay.sensitivity, 1 - clean * (1 - assay.specificity))
