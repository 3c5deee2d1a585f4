"""What each way of inference gives the network's belief."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.belief import Statistic
from core.enumeration import Enumeration
from core.network.network import Evidence
from core.network.table import Table

Combination = tuple[tuple[int, ...], float]
"""Just these conditions, with the probability of that. None of them is "none of these"."""


class Cloud(NamedTuple):
    """Every state, or else draws. The arrays are `[subjects, states]`."""

    table: Table
    weights: Floats
    log_probabilities: Floats
    values: Table | None = None
    """The chances of the values of findings that have several, in the same states."""


class Quality(NamedTuple):
    exact: bool
    """Whether the marginals and the probabilities of combinations are."""
    converged: bool
    scores_from_draws: bool


class Posterior(Protocol):
    """Of a batch of subjects."""

    @property
    def marginals(self) -> Floats: ...

    @property
    def confidence(self) -> Floats:
        """The probability of the likeliest combination; 0 if that is "none of these"."""

    @property
    def none(self) -> Floats:
        """The probability of "none of these"."""

    @property
    def quality(self) -> Quality: ...

    def take(self, subjects: Ints) -> "Posterior": ...

    def expect(self, statistic: Statistic) -> Floats: ...

    def success_given(self, condition: int) -> Floats:
        """`[subjects, findings]`, were the condition known to be present."""

    def clouds(self) -> Iterable[Cloud]:
        """For the subjects in order."""

    def weights(self) -> Floats:
        """Over the states of the enumeration."""

    def between(self, least: Bools, most: Bools) -> Floats:
        """The probability that all conditions of `least` are present and none outside `most`, for each subject's."""

    def likeliest(self, count: int) -> list[list[Combination]]: ...

    def draw(self, generator: np.random.Generator) -> Bools:
        """`[subjects, conditions + 1]`. The last column marks a look-alike of the condition drawn."""


class Inference(Protocol):
    size: int
    """About how many numbers a subject takes, besides those for each condition and finding."""

    def enumeration(self) -> Enumeration | None: ...

    def possible(self, evidence: Evidence) -> Bools: ...

    def posterior(self, evidence: Evidence) -> Posterior: ...

    def respond(self, states: Bools, items: Ints, shares: Floats) -> Floats: ...
