"""A selection rule with its stopping rules: the engine's verb `ask`."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints, Seeds
from core.losses import Loss, ZeroOne
from core.progress import Progress
from core.selection import TIE, Rule
from core.stopping import Reason, Stopping


class Advice(NamedTuple):
    items: Ints
    """`[subjects, rank]`, best first."""
    scores: Floats
    """`[subjects, rank]`; -inf where a subject has no further open item."""
    reasons: Ints
    """`[subjects]`: why to stop, or `Reason.NONE` to go on."""


@dataclass(frozen=True)
class Strategy:
    select: Rule
    stop: Stopping
    loss: Loss = field(default_factory=ZeroOne)

    def ask(self, progress: Progress, seeds: Seeds, count: int = 1) -> Advice:
        """Rank the `count` best items. Scores within `TIE` of each other go by item order."""
        candidates = progress.belief.candidates()
        scores = np.full(candidates.open.shape, -np.inf)
        if candidates.open.any():
            scores = np.where(candidates.open, self.select(progress, seeds), -np.inf)
        best = scores.max(axis=1, initial=-np.inf)
        reasons = self.stop.reasons(progress, seeds, best)
        # Only a limit of length, or having no item left, overrides an item that the belief holds to be pressing.
        stopping = np.flatnonzero((reasons != Reason.NONE) & (best > -np.inf))
        if stopping.size and progress.given < self.stop.max_items:
            pressing = np.where(candidates.open[stopping], progress.belief.pressing(stopping), -np.inf)
            held = pressing.max(axis=1) > TIE
            scores[stopping[held]], reasons[stopping[held]] = pressing[held], Reason.NONE
        return Advice(*_ranked(scores, candidates.items, count), reasons)


def _ranked(scores: Floats, candidates: Ints, count: int) -> tuple[Ints, Floats]:
    subjects = np.arange(len(scores))
    items, ranked = np.zeros((len(scores), count), np.intp), np.full((len(scores), count), -np.inf)
    for rank in range(min(count, len(candidates))):
        best = (scores >= scores.max(axis=1, keepdims=True) - TIE).argmax(axis=1)
        items[:, rank], ranked[:, rank] = candidates[best], scores[subjects, best]
        scores[subjects, best] = -np.inf
    return items, ranked
