"""Choosing the pools of one round together.

Pools are added one at a time. The belief is split into a branch for each way that those chosen so far could come out,
and a selection rule scores every pool in every branch. A pool's efficiency is its score as a share of the best that
could have been had by waiting for those results, averaged over the branches. The most efficient pool joins the round
if it is efficient enough, and the bar falls as the rounds run out.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest

import numpy as np

from core.arrays import Bools, Floats, Ints, Seeds, keep_memory
from core.logs import greatest
from core.pooling import subsets
from core.pooling.calls import Call, History, Thresholds
from core.pooling.model import BLOCK, PoolBelief
from core.progress import Progress
from core.selection import TIE, Rule, information, success
from core.stopping import MAX_ITEMS

MAX_ROUNDS = 50

_BARS = (0.15, 0.6, 0.82, 0.88, 0.92)
"""The efficiency that a further pool needs with one round left, two, and so on."""
PLENTY = len(_BARS) + 1
"""With so many rounds left, more make no difference."""
_BRANCH_CELLS, _FEWEST_BRANCHES, _MOST_BRANCHES = 2**19, 4, 128
_LIKELY_NEGATIVE = 0.15
"""A specimen's last test is alone, or in a pool with no greater chance of being positive."""
_MOSTLY_CLEAN, _CROWDED, _CROWDED_DILUTED = 0.5, 2, 1
"""Numbers of positives to be expected among the specimens that wait."""
_TRIES_ALONE = 2
"""A specimen is not tested alone again after so many invalid results of that."""


@dataclass(frozen=True)
class Procedure:
    select: Rule = information
    thresholds: Thresholds = field(default_factory=Thresholds)
    max_rounds: int = MAX_ROUNDS
    max_aliquots: int = MAX_ITEMS
    pools_a_round: int = MAX_ITEMS
    max_pools: int = MAX_ITEMS
    planner: Rule | None = None
    """A plan for a batch of one block. While rounds are plenty, a pool that it finds worth its cost is run alone."""
    hurried: bool = False
    """Whether there are so many blocks to plan that each must be quick, at the cost of a few more assays."""


def plan(
    progress: Progress, history: History, waiting: Bools, procedure: Procedure, rounds_left: int, seeds: Seeds
) -> list[tuple[int, float]]:
    """The round's pools with their scores, for one subject. Only specimens that are `waiting` go into them."""
    belief = _with_second_tries(progress)
    usable = belief.candidates().open[0]
    beyond_proof = procedure.thresholds.likely(belief.marginals()[0]) & ~usable[1 << np.arange(len(waiting))]
    waiting = waiting & ~(beyond_proof & procedure.thresholds.confirm)
    if procedure.planner and rounds_left >= PLENTY:
        codes = _codes(waiting)
        savings = np.where(usable, procedure.planner(progress, seeds)[0], 0)[codes]
        if savings.max() > TIE:
            return [(int(codes[(savings >= savings.max() - TIE).argmax()]), float(savings.max()))]
    keep_memory()
    chosen = []
    for group in _groups(belief, history.priors, waiting, hurried=procedure.hurried):
        codes, own = _codes(group), _jointly(belief.about(group), history.of(group), procedure, rounds_left, seeds)
        chosen.append([(int(codes[pool]), score) for pool, score in own])
    return list(filter(None, chain.from_iterable(zip_longest(*chosen))))


def _codes(group: Bools) -> Ints:
    """From a pool's code among these specimens to its code among all."""
    return subsets.totals(1 << np.flatnonzero(group))


def _with_second_tries(progress: Progress) -> PoolBelief:
    """Another pool can stand in for one that was invalid, but none for a specimen alone."""
    belief = progress.belief
    assert isinstance(belief, PoolBelief)
    pools, tries = np.unique(progress.items[np.isnan(progress.outcomes)], return_counts=True)
    still_open = belief.stock.open.copy()
    still_open[0, pools[(np.bitwise_count(pools) == 1) & (tries < _TRIES_ALONE)]] = True
    return replace(belief, stock=replace(belief.stock, open=still_open))


def _groups(belief: PoolBelief, priors: Floats, waiting: Bools, *, hurried: bool) -> list[Bools]:
    """The specimens whose pools are chosen together, the likeliest to be positive first.

    The work doubles with each specimen and is done for each pool. Where pools are many, they are also small.
    """
    marginals, assay = belief.marginals()[0], belief.model.assay
    places = np.flatnonzero(waiting)[np.argsort(-marginals[waiting], kind="stable")]
    suspect = marginals[waiting].sum() > _MOSTLY_CLEAN
    if (hurried and suspect) or priors[waiting].sum() > (_CROWDED_DILUTED if assay.dilution else _CROWDED):
        parts = np.array_split(places, math.ceil(len(places) / (BLOCK // 2)))
    elif assay.max_pool <= BLOCK // 4:
        size = BLOCK // 2 - BLOCK // 2 % assay.max_pool
        parts = np.split(places, range(size, len(places), size))
    elif assay.dilution or assay.max_pool <= BLOCK // 2 or suspect:
        parts = np.split(places, [assay.block])
    else:
        parts = [places]
    return [np.isin(np.arange(len(waiting)), part) for part in parts if len(part)]


def _jointly(
    belief: PoolBelief, history: History, procedure: Procedure, rounds_left: int, seeds: Seeds
) -> list[tuple[int, float]]:
    specimens, thresholds = len(history.priors), procedure.thresholds
    pools, singles = subsets.every(specimens), 1 << np.arange(specimens)
    left = procedure.max_aliquots - history.aliquots
    steps = min(rounds_left, int(left.max())) - thresholds.confirm
    bar = _BARS[min(max(steps, 1), len(_BARS)) - 1]
    closing = (subsets.sizes(specimens) == 1) | (belief.expect(success)[0] <= _LIKELY_NEGATIVE)
    allowed = belief.candidates().open[0] & (closing if thresholds.confirm and rounds_left == 1 else True)
    branches, chances = Progress(belief, np.empty((1, 0), np.intp), np.empty((1, 0))), np.ones(1)
    chosen: list[tuple[int, float]] = []
    while len(chosen) < min(3 * specimens, procedure.pools_a_round):
        marginals = branches.belief.marginals()
        waiting = thresholds.calls(marginals, history.after(branches.items, branches.outcomes)) == Call.UNRESOLVED
        needed = bar if chosen else TIE
        if chances @ waiting.any(axis=1) < needed:
            break
        usable = allowed & _without(pools, left < 1) & (closing | _without(pools, left == 1))
        sure, mean, score = waiting & thresholds.likely(marginals), np.zeros(len(pools)), np.zeros(len(pools))
        for part, some in _in_parts(branches):
            scores = np.where(usable, procedure.select(some, seeds.repeat(len(part))), 0)
            efficiency = _efficiency(scores, pools, subsets.coded(waiting[part]))
            efficiency[:, singles] = np.where(sure[part], 1, efficiency[:, singles])
            mean += (chances[part] @ efficiency) * usable
            score += chances[part] @ scores
        pool = int((mean >= mean.max() - 1e-9).argmax())
        if mean[pool] < needed:
            break
        chosen.append((pool, float(score[pool])))
        left = left - subsets.members(np.array(pool), specimens)
        branches, chances = _split(branches, chances, pool)
    return chosen


def _in_parts(branches: Progress) -> Iterator[tuple[Ints, Progress]]:
    """Scoring takes a dozen arrays as large as the branches that are scored together."""
    every = np.arange(len(branches.items))
    count = math.ceil(len(every) * branches.belief.model.size / _BRANCH_CELLS)
    for part in np.array_split(every, min(count, len(every))):
        yield part, branches if count == 1 else branches.take(part)


def _without(pools: Ints, specimens: Bools) -> Bools:
    return np.asarray(pools & subsets.coded(specimens) == 0)


def _efficiency(scores: Floats, pools: Ints, waiting: Ints) -> Floats:
    """`[branches, pools]`. A pool is worth nothing in a branch where all of its specimens are resolved."""
    inside = pools & waiting[:, None]
    best = scores.max(axis=1, where=inside == pools, initial=0, keepdims=True)
    return np.asarray(np.minimum(scores / np.where(best > TIE, best, np.inf), 1) * (inside > 0))


def _split(branches: Progress, chances: Floats, pool: int) -> tuple[Progress, Floats]:
    """The likeliest branches stand for all, where there would be too many."""
    belief = branches.belief
    assert isinstance(belief, PoolBelief)
    positive = belief.posterior @ np.exp(belief.model.log_chances(pool, positive=True))
    both = np.concatenate([chances * (1 - positive), chances * positive])
    most = int(np.clip(_BRANCH_CELLS // belief.model.size, _FEWEST_BRANCHES, _MOST_BRANCHES))
    kept = greatest(both, min(most, int((both > TIE).sum())))
    outcomes, parents = np.divmod(kept, len(chances))
    told = branches.take(parents).tell(np.full((len(kept), 1), pool), outcomes[:, None].astype(np.float64))
    return told, both[kept] / both[kept].sum()
