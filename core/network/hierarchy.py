"""Findings that imply broader ones, as the terms of an ontology do."""

import numpy as np
from scipy.sparse import csr_array

from core.errors import ModelError
from core.network.noisy_or import chance_of, strength
from core.order import Order, bottom_up

_MAX_PAIRS = 2_000_000
_MAX_LINKS = 5_000_000


def ancestors(implies: Order) -> csr_array:
    """`[findings, findings]` in the mapping's order: 1 where the row implies the column, however indirectly."""
    place = {name: index for index, name in enumerate(implies)}
    above: dict[str, set[int]] = {}
    pairs = 0
    for name in bottom_up(implies, "implied findings"):
        above[name] = {place[broader] for broader in implies[name]}.union(*(above[other] for other in implies[name]))
        if (pairs := pairs + len(above[name])) > _MAX_PAIRS:
            raise ModelError(f"The findings imply each other in more than {_MAX_PAIRS:,} ways.")
    columns = np.fromiter((column for name in implies for column in above[name]), np.intp, pairs)
    starts = np.cumsum([0, *(len(above[name]) for name in implies)])
    return csr_array((np.ones(pairs), columns, starts), shape=(len(place), len(place)))


def passed_up(links: csr_array, above: csr_array) -> csr_array:
    """`[conditions, findings]` links in which a condition causes a finding if it causes any narrower one."""
    if not above.nnz:
        return links
    if np.diff(above.indptr)[links.indices].sum() > _MAX_LINKS:
        raise ModelError(f"Passed up to the findings that they imply, the links number more than {_MAX_LINKS:,}.")
    total = links.copy()
    total.data = strength(total.data)
    total += total @ above
    total.data = chance_of(total.data)
    return total
