"""Items on a poset: how the probability of success depends on the state."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.arrays import Bools, Floats
from core.poset.responses import Graded

Levels = NDArray[np.uint16]
Gate = Literal["all", "any", "pattern"]


class Event(NamedTuple):
    """The states that have all of these features or, if not `present`, none of them."""

    features: tuple[int, ...]
    present: bool = True

    def holds(self, has: Bools) -> Bools:
        rows = has[list(self.features)]
        return np.asarray(rows.all(axis=0) if self.present else ~rows.any(axis=0))


@dataclass(frozen=True)
class Item:
    """An item sorts the states into levels, and `success` gives its probability of success at each.

    | gate | model | levels |
    |---|---|---|
    | all | DINA, and the experiments of an explicit poset | lacks some feature; has them all |
    | any | DINO | has some feature; has none |
    | pattern | G-DINA | one for each subset, with `features[i]` as bit i |

    With a `response` it has categories or a score, and `success` is its expected share of the credit.
    """

    name: str
    features: tuple[int, ...]
    gate: Gate
    success: tuple[float, ...]
    repeatable: bool = False
    cost: float = 1
    response: Graded | None = None

    def outcome_rows(self) -> tuple[Floats, Floats]:
        """For an enumeration: `[levels, rows]` probabilities, and an outcome for each row."""
        if self.response:
            return self.response.bands()
        return np.array([(1 - success, success) for success in self.success]), np.array([0.0, 1.0])

    def events(self) -> list[Event]:
        """The events whose indicators, with a constant, span every function of this item's level."""
        if self.gate != "pattern":
            return [Event(tuple(sorted(self.features)), self.gate == "all")]
        subsets = range(1, len(self.success)) or [0]
        return [
            Event(tuple(sorted(feature for bit, feature in enumerate(self.features) if subset >> bit & 1)))
            for subset in subsets
        ]

    def coefficients(self, values: Floats) -> Floats:
        """A function of the level as its constant and a coefficient for each event: Möbius inversion."""
        terms = np.append(values, values) if len(values) == 1 else values.copy()
        for bit in range(len(terms).bit_length() - 1):
            halves = terms.reshape(-1, 2, 1 << bit)
            halves[:, 1] -= halves[:, 0]
        return terms

    def levels(self, has: Bools) -> Levels:
        """`[states]`."""
        if self.gate != "pattern":
            return self.events()[0].holds(has).astype(np.uint16)
        levels = np.zeros(has.shape[1], np.uint16)
        for bit, feature in enumerate(self.features):
            levels |= has[feature].astype(np.uint16) << bit
        return levels


def graded(name: str, features: tuple[int, ...], gate: Gate, response: Graded) -> Item:
    return Item(name, features, gate, tuple(response.credit().tolist()), response=response)


def dina(name: str, features: tuple[int, ...], guess: float, slip: float) -> Item:
    return Item(name, features, "all", (guess, 1 - slip))


def dino(name: str, features: tuple[int, ...], guess: float, slip: float) -> Item:
    return Item(name, features, "any", (1 - slip, guess))
