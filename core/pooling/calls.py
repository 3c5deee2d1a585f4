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
    suspected: Bools
    """Whether it was in a positive pool."""
    confirmed: Bools
    """Whether it tested positive alone."""

    @classmethod
    def untested(cls, priors: Floats) -> "History":
        return cls(priors, np.zeros(len(priors), np.intp), *np.zeros((2, len(priors)), np.bool_))

    def after(self, pools: Ints, outcomes: Floats) -> "History":
        """Both are `[..., responses]`."""
        inside = subsets.members(pools, len(self.priors))
        positive, alone = outcomes == 1, np.bitwise_count(pools) == 1
        suspected, confirmed = ((inside & some[..., None]).any(axis=-2) for some in (positive, positive & alone))
        aliquots = self.aliquots + inside.sum(axis=-2)
        return History(self.priors, aliquots, self.suspected | suspected, self.confirmed | confirmed)

    def of(self, kept: Bools) -> "History":
        return History._make(column[..., kept] for column in self)


@dataclass(frozen=True)
class Thresholds:
    probability: float = 0.95
    """A specimen is positive from this probability, but never on its prior: some pool must have been positive."""
    miss: float = 0.025
    """It is negative once its odds have fallen to this share of its prior odds.

    By Ville's inequality, a positive specimen is then cleared with no greater chance, if the model is right.
    """
    confirm: bool = False
    """Whether a positive must have tested positive alone."""

    def likely(self, marginals: Floats) -> Bools:
        return marginals >= self.probability - TIE

    def calls(self, marginals: Floats, history: History) -> Ints:
        odds = self.miss * history.priors / (1 - history.priors)
        negative = marginals <= np.minimum(odds / (1 + odds), 1 - self.probability) * (1 + 1e-9)
        positive = self.likely(marginals) & (history.confirmed if self.confirm else history.suspected)
        return np.where(positive, Call.POSITIVE, np.where(negative, Call.NEGATIVE, Call.UNRESOLVED))
