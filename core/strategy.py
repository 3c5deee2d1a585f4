"""A selection rule with its stopping rules: the engine's verb `ask`."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints, Seeds
from core.constraints import Constraints
from core.losses import Loss, ZeroOne
from core.outlook import Outlook
from core.progress import Progress
from core.selection import TIE, Rule, information_per_cost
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
    constraints: Constraints = field(default_factory=Constraints)
    agreement: bool = False
    """Whether to favour the items that bring agreement with the full test, once that is near."""

    def ask(self, progress: Progress, seeds: Seeds, count: int = 1) -> Advice:
        """Rank the `count` best items. Scores within `TIE` of each other go by item order."""
        allowed = self.constraints.allowed(progress)
        outlook = Outlook(progress.belief, self.loss, allowed, self.stop.room(progress))
        scores = np.where(allowed, self.select(progress, seeds) if allowed.any() else 0.0, -np.inf)
        if self.agreement:
            scores = outlook.finishing(scores)
        best = scores.max(axis=1, initial=-np.inf)
        reasons = self.stop.reasons(progress, outlook, best)
        # Only a limit of length, or having no item left, overrides an item that is required or pressing.
        if progress.given < self.stop.max_items:
            if (required := self.constraints.required(progress, allowed)) is not None:
                bound = np.asarray(required.any(axis=1))
                scores[bound[:, None] & ~required], reasons[bound] = -np.inf, Reason.NONE
            if reasons.any() and (stopping := np.flatnonzero(reasons * (best > -np.inf))).size:
                pressing = np.where(allowed[stopping], progress.belief.pressing(stopping), -np.inf)
                held = pressing.max(axis=1) > TIE
                scores[stopping[held]], reasons[stopping[held]] = pressing[held], Reason.NONE
        # A plan made to go on where nothing is worth its cost cannot tell a useful item from a useless one.
        if self.stop.cost and (forced := (reasons == Reason.NONE) & (scores <= TIE).all(axis=1)).any():
            scores = np.where(forced[:, None] & (scores > -np.inf), information_per_cost(progress, seeds), scores)
        scores = self.constraints.weighed(scores, progress, seeds)
        return Advice(*_ranked(scores, progress.belief.candidates().items, count), reasons)


def _ranked(scores: Floats, candidates: Ints, count: int) -> tuple[Ints, Floats]:
    subjects = np.arange(len(scores))
    items, ranked = np.zeros((len(scores), count), np.intp), np.full((len(scores), count), -np.inf)
    for rank in range(min(count, len(candidates))):
        best = (scores >= scores.max(axis=1, keepdims=True) - TIE).argmax(axis=1)
        items[:, rank], ranked[:, rank] = candidates[best], scores[subjects, best]
        scores[subjects, best] = -np.inf
    return items, ranked
