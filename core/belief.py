"""The protocol that every model family meets. Selection, stopping and simulation know nothing else.

A belief is about a batch of subjects, who are the first axis of every array; one session is a batch of one.
Items are integer codes of the model's choosing, and outcomes are floats: 1 and 0, the place of a category in
its item's list, or a score; NaN for unknown.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, Self, TypeVar

from numpy.typing import NDArray

from core.arrays import Bools, Floats, Ints, Seeds
from core.enumeration import Enumeration

Statistic = Callable[[Floats], Floats]
"""An elementwise function of an item's probability of success or, if it is graded, its expected share of the credit."""

States = NDArray[Any]
"""Hidden states in the model's own coding, along the leading axes."""


class Label(NamedTuple):
    """A state, or several that the evidence does not tell apart, in the instrument's words."""

    names: tuple[str, ...]
    """What to call it: the skills mastered, the conditions present, or the points of a poset that it may be."""
    holds: tuple[str, ...]
    """The features that all of these states have."""
    undetermined: tuple[str, ...]
    """The features that some have and some lack."""


class Estimate(NamedTuple):
    label: Label
    probability: float


class Candidates(NamedTuple):
    """What may be given next: a bank's items, or items generated for this belief."""

    items: Ints
    """`[candidates]`, in the order that breaks ties."""
    open: Bools
    """`[subjects, candidates]`."""
    costs: Floats
    """`[candidates]`."""
    repeatable: Bools
    """`[candidates]`."""


class Belief(Protocol):
    """The posterior after some responses. An immutable value."""

    @property
    def model(self) -> "Model": ...

    @property
    def exact(self) -> bool: ...

    @property
    def conflicts(self) -> Ints:
        """`[subjects]`: how many responses were impossible given the earlier ones, and so were set aside."""

    def tell(self, items: Ints, outcomes: Floats) -> Self:
        """The belief after a round of responses, both `[subjects, responses]`."""

    def take(self, subjects: Ints) -> Self: ...

    def limited_to(self, available: Bools) -> Self:
        """The same belief, offering just the `[subjects, items]` marked, and each of them once."""

    def candidates(self) -> Candidates: ...

    def expect(self, statistic: Statistic) -> Floats:
        """`[subjects, candidates]`: the posterior mean of a statistic of the item's probability of success."""

    def information(self) -> Floats:
        """`[subjects, candidates]`: the mutual information of the item's outcome and the state, in nats."""

    def weights(self) -> Floats:
        """`[subjects, states]`: the posterior over the model's enumeration. Only for a model that has one."""

    def marginals(self) -> Floats:
        """`[subjects, features]`."""

    def confidence(self) -> Floats:
        """`[subjects]`: what the probability rule of stopping compares with its threshold."""

    def pressing(self, subjects: Ints) -> Floats:
        """`[subjects, candidates]`, for subjects about to stop: above 0 for items that must be given first."""

    def decisions(self) -> list[Estimate]:
        """Each subject's Bayes decision under 0-1 loss. States that tie for first make one estimate together."""

    def estimates_of(self, labels: Sequence[Label]) -> list[Estimate]:
        """For each subject, the probability that just the label's features hold, its undetermined ones aside."""

    def likeliest(self, count: int) -> list[list[Estimate]]:
        """Each subject's likeliest states, in falling order."""

    def draw(self, seeds: Seeds) -> States:
        """`[subjects, seeds]`: a state from each posterior for each seed."""


class Model(Protocol):
    """States, items and a prior."""

    @property
    def features(self) -> tuple[str, ...]:
        """What the marginals are about: skills, points of a poset, conditions or specimens."""

    @property
    def size(self) -> int:
        """About how many numbers one subject's belief takes, for sizing batches and caches."""

    @property
    def enumeration(self) -> Enumeration | None:
        """None if the model is too large to write out."""

    def item_code(self, name: str) -> int:
        """Raises `KeyError` if there is no such item."""

    def item_name(self, code: int) -> str: ...

    def prior(self, subjects: int = 1) -> Belief: ...

    def respond(self, states: States, items: Ints, shares: Floats) -> Floats:
        """An outcome for each state with its item, made from a uniform number in [0, 1)."""

    def labels(self, states: States) -> list[Label]: ...


class _Tellable(Protocol):
    def tell(self, items: Ints, outcomes: Floats) -> Self: ...


B = TypeVar("B", bound=_Tellable)


def tell_by_halves(belief: B, items: Ints, outcomes: Floats) -> B:
    """For a round that proved impossible: this finds the responses at fault, and keeps the others."""
    half = items.shape[1] // 2
    return belief.tell(items[:, :half], outcomes[:, :half]).tell(items[:, half:], outcomes[:, half:])
