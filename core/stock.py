"""Which items of a fixed bank each subject can still be given."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.belief import Candidates


@dataclass(frozen=True)
class Stock:
    open: Bools
    """`[subjects, items]`."""
    repeatable: Bools
    """`[items]`."""

    @classmethod
    def full(cls, subjects: int, repeatable: Bools) -> Self:
        return cls(np.ones((subjects, len(repeatable)), np.bool_), repeatable)

    def after(self, items: Ints, outcomes: Floats) -> "Stock":
        """An item is used up unless it is repeatable, and that too once its outcome was unknown."""
        subjects, responses = np.nonzero(~self.repeatable[items] | np.isnan(outcomes))
        left = self.open.copy()
        left[subjects, items[subjects, responses]] = False
        return Stock(left, self.repeatable)

    def take(self, subjects: Ints) -> "Stock":
        return Stock(self.open[subjects], self.repeatable)

    def limited_to(self, available: Bools) -> "Stock":
        return Stock(self.open & available, np.zeros_like(self.repeatable))

    def candidates(self) -> Candidates:
        return Candidates(np.arange(len(self.repeatable)), self.open)
