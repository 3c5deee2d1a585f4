"""Findings that imply broader ones, as the terms of an ontology do."""

import numpy as np
from scipy.sparse import csr_array, eye_array

from core.arrays import Floats
from core.errors import ModelError
from core.network.network import with_data
from core.network.noisy_or import chance_of, strength
from core.order import Order, bottom_up

_MAX_PAIRS = 2_000_000
_MAX_LINKS = 10_000_000
_GREATEST_SHARE = 0.5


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
    total = _spread(with_data(links, strength(links.data)), csr_array(above + eye_array(above.shape[0])))
    return with_data(total, chance_of(total.data))


def passed_both_ways(links: csr_array, above: csr_array, leaks: Floats) -> csr_array:
    """The links passed up; and where that gives a condition none, passed down from its own links to broader findings.

    A cause of fever gives high fever as often as fever is high in general: the ratio of their leaks, up to a half.
    Otherwise recording a narrower finding, which stands in for the broader, would erase the evidence for that cause.
    """
    if not above.nnz:
        return links
    up, shares = passed_up(links, above), above.tocoo()
    narrow, broad = leaks[shares.row], leaks[shares.col]
    ratios = np.divide(narrow, broad, out=np.ones(len(narrow)), where=(narrow > 0) & (broad > 0))
    below = csr_array((ratios.clip(max=_GREATEST_SHARE), (shares.col, shares.row)), above.shape)
    down = _spread(links, below)
    down.data = down.data.clip(max=_GREATEST_SHARE)
    return csr_array(up + (down - down.multiply(up > 0)))


def _spread(links: csr_array, weights: csr_array) -> csr_array:
    if np.diff(weights.indptr)[links.indices].sum() > _MAX_LINKS:
        raise ModelError(f"Passed along the hierarchy of findings, the links number more than {_MAX_LINKS:,}.")
    return csr_array(links @ weights)
