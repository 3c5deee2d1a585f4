"""The noisy-OR in additive form: a finding is present with probability 1 - exp(-total strength of its causes)."""

import numpy as np

from core.arrays import Floats

CERTAIN = 800.0
"""The strength of a link of 1. It is finite, and yet exp(-CERTAIN) is 0."""


def strength(link: Floats) -> Floats:
    return -np.log1p(-link, out=np.full(np.shape(link), -CERTAIN), where=link < 1)


def chance_of(total: Floats) -> Floats:
    return -np.expm1(-total)
