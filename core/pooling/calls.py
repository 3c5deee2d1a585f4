"""When a specimen may be reported, and as what."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.pooling import subsets
from core.selection import TIE


class Call(IntEnum):
    UNRESOLVED = 0
    NEGATIVE = 1
    POSITIVE = 2


class History(NamedTuple):
    """Of each specimen, along the last axis."""

    priors: Floats
    aliquots: Ints
    tested: Bools
    """Whether it was in a pool with a valid result."""
    confirmed: Bools
    """Whether it tested positive alone."""

    @classmethod
    def untested(cls, priors: Floats) -> "History":
        return cls(priors, np.zeros(len(priors), np.intp), *np.zeros((2, len(priors)), np.bool_))

    def after(self, pools: Ints, outcomes: Floats) -> "History":
        """Both are `[..., responses]`."""
        inside = subsets.members(pools, len(self.priors))
        valid, alone = ~np.isnan(outcomes), (np.bitwise_count(pools) == 1) & (outcomes == 1)
        tested, confirmed = ((inside & some[..., None]).any(axis=-2) for some in (valid, alone))
        return History(
            self.priors, self.aliquots + inside.sum(axis=-2), self.tested | tested, self.confirmed | confirmed
        )

    def of(self, kept: Bools) -> "History":
        return History._make(column[..., kept] for column in self)


@dataclass(frozen=True)
class Thresholds:
    probability: float = 0.95
    """A specimen is positive from this probability."""
    miss: float = 0.025
    """It is negative once its odds have fallen to this share of its prior odds.

    By Ville's inequality, no more than this share of positives is ever cleared, whatever the prevalence.
    """
    confirm: bool = False
    """Whether a positive must have tested positive alone."""

    def likely(self, marginals: Floats) -> Bools:
        return marginals >= self.probability - TIE

    def calls(self, marginals: Floats, history: History) -> Ints:
        odds = self.miss * history.priors / (1 - history.priors)
        negative = marginals <= np.minimum(odds / (1 + odds), 1 - self.probability) * (1 + 1e-9)
        positive = self.likely(marginals) & (history.confirmed if self.confirm else history.tested)
        return np.where(positive, Call.POSITIVE, np.where(negative, Call.NEGATIVE, Call.UNRESOLVED))
