"""A batch of any size, as blocks that share no pool. Blocks are then independent, so every posterior stays exact."""

import heapq
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.conflicts import conflicting
from core.errors import ModelError
from core.pooling import rounds, subsets
from core.pooling.calls import Call, History, Thresholds
from core.pooling.model import BLOCK, MAX_SPECIMENS, Assay, PoolModel
from core.pooling.rounds import Procedure
from core.progress import Progress, seeds_for

_MANY_BLOCKS = 12
"""That are not alike, so that each needs plans of its own."""
_LOW_RISK = 0.5
"""Positives to be expected in a block. With dilution, one under this is the slowest to plan."""
_STEP, _LEAST_ROUNDED = 1.5, 0.001

Pool = tuple[int, ...]
"""The places of its specimens in the batch, in order."""
Result = tuple[Pool, float | None]
"""None is an invalid result."""
_Told = tuple[tuple[int, float | None], ...]


class Knowledge(NamedTuple):
    marginals: Floats
    history: History
    doubted: Bools
    """Whether a result in the specimen's block was set aside. Another may be the wrong one, so it gets no call."""
    conflicts: int
    """How many results were impossible given the earlier ones, and so were set aside."""

    def calls(self, thresholds: Thresholds) -> Ints:
        return np.where(self.doubted, Call.UNRESOLVED, thresholds.calls(self.marginals, self.history))


class _Block(NamedTuple):
    """What makes two blocks alike, so that they share their work."""

    priors: tuple[float, ...]
    assay: Assay

    def rounded(self) -> "_Block":
        """One of a dozen or so that lend their plans to the blocks like them. No probability comes from it."""
        steps = np.log(np.maximum(self.priors, _LEAST_ROUNDED)) / math.log(_STEP)
        steps = np.round(np.full_like(steps, steps.mean()) if np.ptp(steps) < 0.9 else steps)
        return self._replace(priors=tuple((_STEP**steps).tolist()))


class Batch:
    """Specimens of like risk go in one block. `priors` are kept a millionth off 0 and 1, so that each gets tested."""

    def __init__(self, specimens: tuple[str, ...], priors: Floats, assay: Assay) -> None:
        self.specimens, self.priors, self.assay = specimens, priors.clip(1e-6, 1 - 1e-6), assay
        count = 1 if len(specimens) <= MAX_SPECIMENS else math.ceil(len(specimens) / assay.block)
        self.blocks = [np.sort(places) for places in np.array_split(np.argsort(self.priors, kind="stable"), count)]
        self._blocks = [_Block(tuple(self.priors[places].tolist()), assay) for places in self.blocks]
        self._homes = {
            place: (block, 1 << bit) for block, own in enumerate(self.blocks) for bit, place in enumerate(own.tolist())
        }
        self._order = np.concatenate(self.blocks).argsort()

    def coded(self, pool: Pool) -> tuple[int, int]:
        """The pool's block, and its code there."""
        block = self._homes[pool[0]][0]
        if strays := [place for place in pool if self._homes[place][0] != block]:
            raise ModelError(
                f"{self.specimens[pool[0]]} and {self.specimens[strays[0]]} cannot share a pool: "
                f"a batch of over {MAX_SPECIMENS} is pooled in separate blocks."
            )
        return block, sum(self._homes[place][1] for place in set(pool))

    def known(self, results: Sequence[Result]) -> Knowledge:
        parts = list(map(_known, self._blocks, self._told(results)))
        columns = zip(*((part.marginals, part.doubted, *part.history) for part in parts), strict=True)
        marginals, doubted, *history = (np.concatenate(column)[self._order] for column in columns)
        return Knowledge(marginals, History._make(history), doubted, sum(part.conflicts for part in parts))

    def ask(self, procedure: Procedure, results: Sequence[Result], done: int, seed: int) -> list[tuple[Pool, float]]:
        """The pools of the round after `done` rounds, with their scores. None, if no more can or need be run."""
        if done >= procedure.max_rounds:
            return []
        left = min(procedure.max_rounds - done, rounds.PLENTY)
        procedure = replace(procedure, hurried=len(set(self._blocks)) > _MANY_BLOCKS)
        planned = [
            (rank, block, pool, score)
            for block, told in enumerate(self._told(results))
            for rank, (pool, score) in enumerate(_planned(self._blocks[block], told, procedure, left, seed))
        ]
        room = max(0, min(procedure.pools_a_round, procedure.max_pools - len(results)))
        kept = sorted(sorted(planned)[:room], key=lambda entry: (entry[1], entry[0]))
        return [(self._pool(block, pool), score) for _, block, pool, score in kept]

    def likeliest(self, results: Sequence[Result], count: int) -> list[tuple[Pool, float]]:
        """The likeliest sets of positive specimens, in falling order."""
        best: list[tuple[Pool, float]] = [((), 1.0)]
        for block, told in enumerate(self._told(results)):
            own = [(self._pool(block, state), chance) for state, chance in _likeliest(self._blocks[block], told, count)]
            joined = ((one + other, first * second) for (one, first), (other, second) in product(best, own))
            best = heapq.nlargest(count, joined, key=lambda entry: entry[1])
        return [(tuple(sorted(places)), chance) for places, chance in best]

    def chance_of(self, results: Sequence[Result], calls: Ints) -> float:
        """That every specimen that is called negative or positive is so."""
        parts = zip(self._blocks, self._told(results), self.blocks, strict=True)
        return math.prod(_chance_of(block, told, tuple(calls[places].tolist())) for block, told, places in parts)

    def conflicting(self, results: Sequence[Result]) -> list[int]:
        """The positions of some results that cannot all be right, if there are any."""
        for block, (own, told) in enumerate(zip(self._blocks, self._told(results), strict=True)):
            if _known(own, told).conflicts:
                positions = [position for position, (pool, _) in enumerate(results) if self.coded(pool)[0] == block]
                return [positions[place] for place in conflicting(_progress(own, told).belief.model, told)]
        return []

    def _told(self, results: Iterable[Result]) -> list[_Told]:
        told: list[list[tuple[int, float | None]]] = [[] for _ in self.blocks]
        for pool, outcome in results:
            block, code = self.coded(pool)
            told[block].append((code, outcome))
        return list(map(tuple, told))

    def _pool(self, block: int, code: int) -> Pool:
        return tuple(place for bit, place in enumerate(self.blocks[block].tolist()) if code >> bit & 1)


def _progress(block: _Block, told: _Told) -> Progress:
    return (_small if len(block.priors) <= BLOCK else _large)(block, told)


def _worked_out(block: _Block, told: _Told) -> Progress:
    names = tuple(map(str, range(len(block.priors))))
    return Progress.start(PoolModel.independent(names, np.array(block.priors), block.assay)).after(*told)


_small, _large = lru_cache(maxsize=8)(_worked_out), lru_cache(maxsize=1)(_worked_out)
"""An entry takes about 2 MB for 16 specimens, and 35 MB for 20."""


@lru_cache(maxsize=2**15)
def _known(block: _Block, told: _Told) -> Knowledge:
    progress = _progress(block, told)
    history = History.untested(np.array(block.priors)).after(progress.items[0], progress.outcomes[0])
    conflicts = int(progress.belief.conflicts[0])
    return Knowledge(progress.belief.marginals()[0], history, np.full(len(block.priors), conflicts > 0), conflicts)


@lru_cache(maxsize=2**15)
def _planned(block: _Block, told: _Told, procedure: Procedure, left: int, seed: int) -> list[tuple[int, float]]:
    known, waiting = _known(block, told), _waiting(block, told, procedure)
    if known.conflicts or not waiting.any():
        return []
    if procedure.hurried and block.assay.dilution and sum(block.priors) <= _LOW_RISK:
        like = block.rounded()
        if like != block and np.array_equal(_waiting(like, told, procedure), waiting):
            return _planned(like, told, procedure, left, seed)
    return rounds.plan(_progress(block, told), known.history, waiting, procedure, left, seeds_for(seed))


def _waiting(block: _Block, told: _Told, procedure: Procedure) -> Bools:
    known = _known(block, told)
    unresolved = known.calls(procedure.thresholds) == Call.UNRESOLVED
    return np.asarray(unresolved & (known.history.aliquots < procedure.max_aliquots))


@lru_cache(maxsize=1024)
def _likeliest(block: _Block, told: _Told, count: int) -> list[tuple[int, float]]:
    [best] = _progress(block, told).belief.likeliest(count)
    return [(sum(1 << int(name) for name in label.holds), chance) for label, chance in best]


@lru_cache(maxsize=1024)
def _chance_of(block: _Block, told: _Told, calls: tuple[int, ...]) -> float:
    holds, free = (subsets.coded(np.array(calls) == call) for call in (Call.POSITIVE, Call.UNRESOLVED))
    return subsets.mass_of(_progress(block, told).belief.weights()[0], int(holds), int(free))
