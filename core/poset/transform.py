"""The zeta transform on the lattice of subsets."""

from functools import cache

import numpy as np

from core.arrays import Floats

_BITS_AT_ONCE = 4


@cache
def _includes(bits: int) -> Floats:
    """`[a, b]` is 1 where b is a superset of a."""
    subsets = np.arange(1 << bits)
    return np.array(subsets[:, None] & subsets == subsets[:, None], np.float64)


def superset_sums(weights: Floats) -> Floats:
    """For each subset, the sum of the weights of its supersets. Both are `[subjects, 2**bits]`.

    The transform is a Kronecker power, so it is applied a few bits at a time as small matrix products, which
    is several times quicker than adding slices bit by bit. Nothing is subtracted.

    >>> superset_sums(np.array([[0.125, 0.25, 0.125, 0.5]]))
    array([[1.   , 0.75 , 0.625, 0.5  ]])
    """
    bits, sums = weights.shape[1].bit_length() - 1, weights
    for done in range(0, bits, _BITS_AT_ONCE):
        step = _includes(min(_BITS_AT_ONCE, bits - done))
        sums = step @ sums.reshape(-1, len(step), 1 << done) if done else sums.reshape(-1, len(step)) @ step.T
    return sums.reshape(weights.shape)
