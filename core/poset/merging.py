"""States that no item separates are one state. Without this, a test of confounded skills would never end."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.poset.items import Item

_DECIMALS = 14
"""Probabilities that agree this far are equal, as a guess of 0.1 and a slip of 0.9 are."""


@dataclass(frozen=True)
class Merged:
    """Merged states, in the order of their first members."""

    of: Ints
    """`[states]`: the merged state of each."""
    has: Bools
    """`[features, merged]` of one member, which answers as all the others do."""
    always: Bools
    """`[features, merged]`: what every possible member has."""
    ever: Bools
    """`[features, merged]`: what some possible member has."""
    prior: Floats
    """`[merged]`."""
    possible: Bools
    """`[states]`: the members that count, being those with some prior, or all where none has any."""


def merge(has: Bools, prior: Floats, items: Sequence[Item]) -> Merged:
    _, first, groups = np.unique(_signatures(has, items), return_index=True, return_inverse=True)
    if len(first) == len(prior):
        return Merged(np.arange(len(prior)), has, has, has, prior, np.ones(len(prior), np.bool_))
    merged = first.argsort().argsort()[groups]
    merged_prior = np.bincount(merged, prior).astype(np.float64)
    possible = (prior > 0) | (merged_prior[merged] == 0)
    ever, lacked = np.zeros((2, len(has), len(first)), np.bool_)
    for feature, row in enumerate(has):
        ever[feature, merged[row & possible]] = True
        lacked[feature, merged[~row & possible]] = True
    return Merged(merged, has.take(np.sort(first), axis=1), ~lacked, ever, merged_prior, possible)


def _signatures(has: Bools, items: Sequence[Item]) -> Ints:
    """A number for each state, equal for two states just when every item treats them alike."""
    signatures, bound = np.zeros(has.shape[1], np.intp), 1
    seen: set[object] = set()
    known: set[int] = set()  # Features that an item asks about alone: items over these add nothing.
    for item in sorted(items, key=lambda item: len(item.features)):
        count, ranks = _distinct_levels(item)
        split = (item.features, item.gate, ranks.tobytes())
        if count == 1 or split in seen or known.issuperset(item.features):
            continue
        seen.add(split)
        if len(item.features) == 1:
            known.update(item.features)
        if bound * count >= 2**63:
            distinct, signatures = np.unique(signatures, return_inverse=True)
            bound = len(distinct)
        signatures *= count
        signatures += ranks[item.levels(has)]
        bound *= count
    return signatures


def _distinct_levels(item: Item) -> tuple[int, Ints]:
    """How many different distributions of the outcome there are, and which each level has."""
    if not item.response:
        values, ranks = np.unique(np.round(item.success, _DECIMALS), return_inverse=True)
        return len(values), ranks
    seen: dict[bytes, int] = {}
    rows = np.column_stack([item.success, item.response.chances]).round(_DECIMALS)
    ranks = np.array([seen.setdefault(row.tobytes(), len(seen)) for row in rows])
    return len(seen), ranks
