"""Random numbers that are a function of a seed and some keys, and of nothing else.

No generator carries state, so a subject gets the same draws alone or in any batch, on any worker.
The mixing function is the finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
"""

import numpy as np

from core.arrays import Floats, Ints, Seeds

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def derive(seeds: Seeds, *keys: int | Ints) -> Seeds:
    """New seeds, unrelated for different keys. Seeds and keys broadcast."""
    for key in keys:
        mixed = seeds + (np.atleast_1d(key).astype(np.uint64) + np.uint64(1)) * _GOLDEN
        mixed = (mixed ^ (mixed >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
        mixed = (mixed ^ (mixed >> 27)) * np.uint64(0x94D049BB133111EB)
        seeds = np.asarray(mixed ^ (mixed >> 31), np.uint64)
    return seeds


def uniform(seeds: Seeds, *keys: int | Ints) -> Floats:
    """A number in [0, 1) for each seed."""
    return (derive(seeds, *keys, 0) >> 11).astype(np.float64) * 2.0**-53
