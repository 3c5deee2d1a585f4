"""A selection rule with its stopping rules: the engine's verb `ask`."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints, Seeds
from core.progress import Progress
from core.selection import TIE, Rule
from core.stopping import Stopping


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

    def ask(self, progress: Progress, seeds: Seeds, count: int = 1) -> Advice:
        """Rank the `count` best items. Scores within `TIE` of each other go by item order."""
        candidates = progress.belief.candidates()
        subjects = np.arange(len(seeds))
        items = np.zeros((len(seeds), count), np.intp)
        ranked = np.full((len(seeds), count), -np.inf)
        if candidates.open.any():
            scores = np.where(candidates.open, self.select(progress, seeds), -np.inf)
            for rank in range(count):
                best = (scores >= scores.max(axis=1, keepdims=True) - TIE).argmax(axis=1)
                items[:, rank], ranked[:, rank] = candidates.items[best], scores[subjects, best]
                scores[subjects, best] = -np.inf
        return Advice(items, ranked, self.stop.reasons(progress, ranked[:, 0]))
