"""Orders given by name: prerequisites, covers, broader findings."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from core.errors import ModelError

Order = Mapping[str, Sequence[str]]
"""Each name with those that come directly before it."""


def bottom_up(order: Order, relation: str) -> list[str]:
    try:
        return list(TopologicalSorter(order).static_order())
    except CycleError as error:
        raise ModelError(f"The {relation} form a cycle: {' → '.join(error.args[1])}.") from None
