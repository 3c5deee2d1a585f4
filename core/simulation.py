"""Whole tests for many subjects, simulated or recorded, by the same two verbs as a live session."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from core import chance
from core.arrays import Floats, Ints, Seeds
from core.belief import Estimate, Label, Model, States
from core.progress import Progress, seeds_for
from core.stopping import Reason
from core.strategy import Strategy

_BATCH_NUMBERS = 2**17
"""A batch's arrays stay near the size of the processor's cache."""

_TRUTH, _ANSWERS = -1, -2
"""Keys that keep a subject's draws apart from those of random selection."""

Respond = Callable[[Ints, Ints, Progress], Floats]
"""From subjects' places in their batch, an item for each and their progress, to their outcomes."""


class Run(NamedTuple):
    """One subject's finished test."""

    length: int
    reason: Reason
    decision: Estimate
    conflicts: int


class Trial(NamedTuple):
    run: Run
    reference: Label
    """What the decision should be: the true state, or the decision from all recorded responses."""
    conflicts: int = 0
    """How many of all the recorded responses were set aside as impossible."""


def administer(strategy: Strategy, progress: Progress, seeds: Seeds, respond: Respond) -> list[Run]:
    """Ask and tell until every subject of the batch is done."""
    runs: dict[int, Run] = {}
    subjects = np.arange(len(seeds))
    while True:
        advice = strategy.ask(progress, seeds[subjects])
        done, going = np.flatnonzero(advice.reasons), np.flatnonzero(advice.reasons == Reason.NONE)
        if done.size:
            belief = progress.belief.take(done)
            ends = advice.reasons[done].tolist(), belief.decisions(), belief.conflicts.tolist()
            for subject, reason, decision, conflicts in zip(subjects[done].tolist(), *ends, strict=True):
                runs[subject] = Run(progress.given, Reason(reason), decision, conflicts)
            if not going.size:
                return [runs[subject] for subject in range(len(seeds))]
            progress, subjects = progress.take(going), subjects[going]
        items = advice.items[going]
        progress = progress.tell(items, respond(subjects, items[:, 0], progress)[:, None])


def simulate(model: Model, strategy: Strategy, subjects: int, seed: int) -> Iterator[Trial]:
    """Test subjects drawn from the prior. For one seed, every strategy meets the same subjects and answers."""
    for _, seeds in _batches(model, subjects, seed):
        truth = model.prior().draw(chance.derive(seeds, _TRUTH))[0]
        respond = partial(_simulated, model, truth, chance.derive(seeds, _ANSWERS))
        runs = administer(strategy, Progress.start(model, len(seeds)), seeds, respond)
        yield from map(Trial, runs, model.labels(truth))


def replay(model: Model, strategy: Strategy, recorded: Floats, seed: int) -> Iterator[Trial]:
    """Test subjects on their `[subjects, items]` recorded outcomes. An item with none (NaN) is not offered."""
    for batch, seeds in _batches(model, len(recorded), seed):
        outcomes = recorded[batch]
        start = Progress.start(model, len(seeds))
        start = replace(start, belief=start.belief.limited_to(~np.isnan(outcomes)))
        runs = administer(strategy, start, seeds, partial(_recorded, outcomes))
        everything = np.broadcast_to(np.arange(outcomes.shape[1]), outcomes.shape)
        full = start.belief.tell(everything, outcomes)
        yield from map(Trial, runs, (best.label for best in full.decisions()), full.conflicts.tolist())


def _batches(model: Model, subjects: int, seed: int) -> Iterator[tuple[slice, Seeds]]:
    seeds, size = seeds_for(seed, subjects), max(1, _BATCH_NUMBERS // model.size)
    for first in range(0, subjects, size):
        batch = slice(first, first + size)
        yield batch, seeds[batch]


def _simulated(model: Model, truth: States, seeds: Seeds, who: Ints, items: Ints, progress: Progress) -> Floats:
    repeats = (progress.items == items[:, None]).sum(axis=1)
    return (chance.uniform(seeds[who], items, repeats) < model.success(truth[who], items)).astype(np.float64)


def _recorded(outcomes: Floats, who: Ints, items: Ints, _: Progress) -> Floats:
    return outcomes[who, items]
