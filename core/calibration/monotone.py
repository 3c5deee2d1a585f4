"""The nearest probabilities in which more skills never lower the chance of success."""

from functools import cache

import numpy as np

from core.arrays import Floats, Ints


@cache
def covering_pairs(levels: int) -> tuple[Ints, Ints]:
    """Each subset, with each subset that has one skill more."""
    pairs = [(low, low | 1 << bit) for low in range(levels) for bit in range(levels.bit_length() - 1)]
    lower, upper = np.array([pair for pair in pairs if pair[0] != pair[1]], np.intp).reshape(-1, 2).T
    return lower, upper


def isotonic(rates: Floats, weights: Floats) -> Floats:
    """Weighted isotonic regression on the lattice of subsets, which is also the binomial maximum likelihood.

    It is solved exactly through its dual, a non-negative least squares problem with a multiplier for each pair.

    >>> isotonic(np.array([0.2, 0.8, 0.3, 0.4]), np.array([1.0, 1, 1, 3]))
    array([0.2, 0.5, 0.3, 0.5])
    """
    from scipy.optimize import nnls  # Only monotone fits pay for loading SciPy.

    lower, upper = covering_pairs(len(rates))
    roots, pairs = np.sqrt(np.maximum(weights / weights.max(), 1e-9)), np.arange(len(lower))
    pulls = np.zeros((len(rates), len(pairs)))
    pulls[upper, pairs], pulls[lower, pairs] = 1 / roots[upper], -1 / roots[lower]
    fitted: Floats = rates + pulls @ nnls(pulls, -roots * rates, maxiter=50 * len(pairs))[0] / roots
    np.maximum.at(fitted, upper, fitted[lower])  # Against rounding.
    return fitted
