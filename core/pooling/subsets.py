"""Sets of specimens as numbers, with specimen i as bit i."""

from functools import cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from core.arrays import Bools, Floats, Ints
from core.poset.transform import superset_sums

Number = TypeVar("Number", np.intp, np.float64)


@cache
def every(specimens: int) -> Ints:
    return np.arange(1 << specimens)


@cache
def sizes(specimens: int) -> Ints:
    return np.bitwise_count(every(specimens)).astype(np.intp)


def members(sets: Ints, specimens: int) -> Bools:
    """`[..., specimens]`."""
    return np.asarray(sets[..., None] >> np.arange(specimens) & 1, np.bool_)


def coded(marked: Bools) -> Ints:
    """From `[..., specimens]`."""
    return np.asarray(marked @ (1 << np.arange(marked.shape[-1])))


def totals(values: NDArray[Number]) -> NDArray[Number]:
    """For every set, the sum of its members' values."""
    sums = np.zeros(1, values.dtype)
    for value in values:
        sums = np.concatenate([sums, sums + value])
    return sums


def mass_of(weights: Floats, holds: int, free: int) -> float:
    """Of the sets with just these members, the `free` ones aside."""
    return min(1.0, float(weights.sum(where=np.arange(len(weights)) & ~free == holds)))


def subset_sums(weights: Floats) -> Floats:
    """Reversing the lattice takes each set to its complement."""
    return superset_sums(weights[:, ::-1].copy())[:, ::-1]


def member_masses(weights: Floats) -> Floats:
    """`[subjects, specimens]`: the weight of the sets that hold each. Half of the bits are summed out at a time."""
    specimens = weights.shape[1].bit_length() - 1
    low, high = specimens // 2, specimens - specimens // 2
    grid = weights.reshape(len(weights), 1 << high, 1 << low)
    return np.hstack([grid.sum(axis=1) @ members(every(low), low), grid.sum(axis=2) @ members(every(high), high)])
