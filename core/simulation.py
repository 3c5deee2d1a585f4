"""Whole tests for many subjects, simulated or recorded, by the same two verbs as a live session."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from core import chance
from core.arrays import Bools, Floats, Ints, Seeds, keep_memory
from core.belief import Estimate, Label, Model, States
from core.progress import Progress, seeds_for
from core.stopping import Reason
from core.strategy import Strategy

_BATCH_NUMBERS = 2**18
"""A batch's arrays stay near the size of the processor's cache."""

_TRUTH, _ANSWERS = -1, -2
"""Keys that keep a subject's draws apart from those of random selection."""

CHECKPOINTS = (1, 2, 3, 4, 6, 8, 10, 12, 16, 20, 25, 32, 40, 50, 64, 100, 200, 500)
"""The lengths at which a run in detail notes what the decision would be."""

Respond = Callable[[Ints, Ints, Progress], Floats]
"""From subjects' places in their batch, an item for each and their progress, to their outcomes."""


class Run(NamedTuple):
    """One subject's finished test."""

    length: int
    reason: Reason
    decision: Estimate
    conflicts: int
    exact: bool
    marginals: Floats | None
    """Kept only on request, as a million subjects' would fill the memory."""
    items: Ints | None = None
    """Those given, in order. Kept with the marginals."""
    cost: float = 0
    """Of the items given. This and the rest are kept only for a run in detail."""
    risk: float = 0
    """The expected loss of the decision."""
    interim: tuple[Label, ...] = ()
    """The decision at each of the `CHECKPOINTS` that the test went on from."""


class Trial(NamedTuple):
    run: Run
    reference: Label
    """What the decision should be: the true state, or the decision from all recorded responses."""
    conflicts: int = 0
    """How many of all the recorded responses were set aside as impossible."""


def administer(
    strategy: Strategy,
    progress: Progress,
    seeds: Seeds,
    respond: Respond,
    marginals: bool = False,
    detail: bool = False,
) -> list[Run]:
    """Ask and tell until every subject of the batch is done."""
    runs: dict[int, Run] = {}
    subjects, paid = np.arange(len(seeds)), np.zeros(len(seeds))
    interim: defaultdict[int, list[Label]] = defaultdict(list)
    while True:
        advice = strategy.ask(progress, seeds[subjects])
        done, going = np.flatnonzero(advice.reasons), np.flatnonzero(advice.reasons == Reason.NONE)
        if done.size:
            ended = _ended(strategy, progress.take(done), advice.reasons[done], marginals, detail)
            for subject, run in zip(subjects[done].tolist(), ended, strict=True):
                runs[subject] = run._replace(cost=paid[subject], interim=tuple(interim[subject])) if detail else run
            if not going.size:
                return [runs[subject] for subject in range(len(seeds))]
            progress, subjects = progress.take(going), subjects[going]
        items = advice.items[going]
        if detail:
            offered = progress.belief.candidates()
            paid[subjects] += offered.costs[(offered.items == items).argmax(axis=1)]
            if progress.given in CHECKPOINTS:
                for subject, best in zip(subjects.tolist(), strategy.loss.decisions(progress.belief), strict=True):
                    interim[subject].append(best.label)
        progress = progress.tell(items, respond(subjects, items[:, 0], progress)[:, None])


def simulate(
    model: Model, strategy: Strategy, subjects: int, seed: int | Seeds, detail: bool = False
) -> Iterator[Trial]:
    """Test subjects drawn from the prior. For one seed, every strategy meets the same subjects and answers.

    For a part of a larger run, `seed` is these subjects' part of `seeds_for`.
    """
    for _, seeds in _batches(model, subjects, seed):
        truth = model.prior().draw(chance.derive(seeds, _TRUTH))[0]
        respond = partial(_simulated, model, truth, chance.derive(seeds, _ANSWERS))
        runs = administer(strategy, Progress.start(model, len(seeds)), seeds, respond, detail=detail)
        yield from map(Trial, runs, model.labels(truth))


def replay(
    model: Model,
    strategy: Strategy,
    recorded: Floats,
    seed: int | Seeds,
    presenting: Bools | None = None,
    marginals: bool = False,
    detail: bool = False,
) -> Iterator[Trial]:
    """Test subjects on their `[subjects, items]` recorded outcomes. An item with none (NaN) is not offered.

    The outcomes marked `presenting` are told first, successes before failures in case they conflict.
    """
    for batch, seeds in _batches(model, len(recorded), seed):
        outcomes, start = recorded[batch], Progress.start(model, len(seeds))
        if presenting is not None:
            for wave in (outcomes != 0, outcomes == 0):
                start = start.presented(*_known(np.where(presenting[batch] & wave, outcomes, np.nan)))
            outcomes = np.where(presenting[batch], np.nan, outcomes)
        start = replace(start, belief=start.belief.limited_to(~np.isnan(outcomes)))
        runs = administer(strategy, start, seeds, partial(_recorded, outcomes), marginals, detail)
        full = start.belief.tell(*_known(outcomes))
        yield from map(Trial, runs, (best.label for best in strategy.loss.decisions(full)), full.conflicts.tolist())


def in_full(model: Model, recorded: Floats) -> Iterator[tuple[Estimate, Floats]]:
    """Each subject's decision and marginals from all of their `[subjects, items]` recorded outcomes."""
    for batch, seeds in _batches(model, len(recorded), 0):
        belief = model.prior(len(seeds)).tell(*_known(recorded[batch]))
        yield from zip(belief.decisions(), belief.marginals(), strict=True)


def batch_size(model: Model) -> int:
    return max(1, _BATCH_NUMBERS // model.size)


def _ended(strategy: Strategy, progress: Progress, reasons: Ints, marginals: bool, detail: bool) -> Iterator[Run]:
    belief, nothing = progress.belief, [None] * len(reasons)
    ends = reasons.tolist(), strategy.loss.decisions(belief), belief.conflicts.tolist()
    kept = list(belief.marginals()) if marginals else nothing
    given = list(progress.items) if marginals or detail else nothing
    risks = strategy.loss.risk(belief).tolist() if detail else [0] * len(reasons)
    length, exact = progress.given, belief.exact
    for reason, decision, conflicts, own, asked, risk in zip(*ends, kept, given, risks, strict=True):
        yield Run(length, Reason(reason), decision, conflicts, exact, own, asked, 0, risk)


def _known(outcomes: Floats) -> tuple[Ints, Floats]:
    """As one round, the items for which any subject has an outcome."""
    items = np.flatnonzero(~np.isnan(outcomes).all(axis=0))
    return np.broadcast_to(items, (len(outcomes), len(items))), outcomes[:, items]


def _batches(model: Model, subjects: int, seed: int | Seeds) -> Iterator[tuple[slice, Seeds]]:
    keep_memory()
    seeds, size = seed if isinstance(seed, np.ndarray) else seeds_for(seed, subjects), batch_size(model)
    for first in range(0, subjects, size):
        batch = slice(first, first + size)
        yield batch, seeds[batch]


def _simulated(model: Model, truth: States, seeds: Seeds, who: Ints, items: Ints, progress: Progress) -> Floats:
    repeats = (progress.items == items[:, None]).sum(axis=1)
    return model.respond(truth[who], items, chance.uniform(seeds[who], items, repeats))


def _recorded(outcomes: Floats, who: Ints, items: Ints, _: Progress) -> Floats:
    return outcomes[who, items]
