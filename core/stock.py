"""Which items of a fixed bank each subject can still be given."""

from dataclasses import dataclass, replace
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
    costs: Floats
    """`[items]`."""

    @classmethod
    def full(cls, subjects: int, repeatable: Bools, costs: Floats) -> Self:
        return cls(np.ones((subjects, len(repeatable)), np.bool_), repeatable, costs)

    def after(self, items: Ints, outcomes: Floats) -> Self:
        """An item is used up unless it is repeatable, and that too once its outcome was unknown."""
        used = ~self.repeatable[items] | np.isnan(outcomes)
        left = self.open.copy()
        left[used.nonzero()[0], items[used]] = False
        return type(self)(left, self.repeatable, self.costs)

    def take(self, subjects: Ints) -> Self:
        return type(self)(self.open[subjects], self.repeatable, self.costs)

    def limited_to(self, available: Bools) -> Self:
        return replace(self, open=available, repeatable=np.zeros_like(self.repeatable))

    def candidates(self) -> Candidates:
        return Candidates(np.arange(len(self.repeatable)), self.open, self.costs, self.repeatable)
