"""How far a batch of subjects has come: the engine's verb `tell`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.arrays import Floats, Ints, Seeds
from core.belief import Belief, Model

Response = tuple[int, float | None]
"""An item's code with its outcome, or with None for unknown."""


@dataclass(frozen=True)
class Progress:
    """A belief, and the responses that led to it, both `[subjects, responses]`."""

    belief: Belief
    items: Ints
    outcomes: Floats

    @classmethod
    def start(cls, model: Model, subjects: int = 1) -> Self:
        return cls(model.prior(subjects), np.empty((subjects, 0), np.intp), np.empty((subjects, 0)))

    @property
    def given(self) -> int:
        return int(self.items.shape[1])

    @property
    def evidence(self) -> Ints:
        """`[subjects]`: the number of responses with a known outcome."""
        known: Ints = np.isfinite(self.outcomes).sum(axis=1)
        return known

    def tell(self, items: Ints, outcomes: Floats) -> Self:
        return type(self)(
            self.belief.tell(items, outcomes),
            np.concatenate([self.items, items], axis=1),
            np.concatenate([self.outcomes, outcomes], axis=1),
        )

    def after(self, *responses: Response) -> Self:
        """`tell` for a batch of one."""
        return self.tell(*as_round(responses))

    def presented(self, items: Ints, outcomes: Floats) -> Self:
        """Told what the subjects came with, which counts towards no length."""
        return replace(self, belief=self.belief.tell(items, outcomes))

    def take(self, subjects: Ints) -> Self:
        return type(self)(self.belief.take(subjects), self.items[subjects], self.outcomes[subjects])


def as_round(responses: Sequence[Response]) -> tuple[Ints, Floats]:
    """One subject's responses, as `tell` takes them."""
    items = np.array([[item for item, _ in responses]], np.intp)
    return items, np.array([[outcome for _, outcome in responses]], np.float64)


def seeds_for(seed: int, subjects: int = 1) -> Seeds:
    """A seed for each subject. The first is the same however many follow."""
    return np.asarray(np.random.SeedSequence(seed).generate_state(subjects, np.uint64), np.uint64)
