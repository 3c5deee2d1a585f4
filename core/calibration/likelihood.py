"""The likelihood of items on a poset, as a function of one vector: levels, the prior, and then shapes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.calibration.ascent import Point, Slope
from core.calibration.graded import Form, GradedItem
from core.calibration.monotone import covering_pairs, isotonic
from core.calibration.sample import Coded, Counts, Sample
from core.errors import ModelError
from core.lazy import cached_property
from core.poset.items import Item
from core.poset.merging import merge

FEW_RESPONSES = 30
"""An item with fewer is thin."""
THIN_WEIGHT = 20
"""Each previous probability of a thin item counts as so many responses."""
MAX_CELLS = 2**23
"""Items times merged states."""
MAX_GRADED_CELLS = 2**25
"""People times the levels of all graded items."""
EDGE = 1e-7
"""How near 0 and 1 an estimate may come."""


class Tally(NamedTuple):
    """Expected counts for each level of each item, with those that thin items are lent."""

    objective: float
    right: Floats
    asked: Floats
    counts: Counts


class Likelihood:
    """`items` bring the previous parameters; those marked `held` keep them. States of weight 0 stay impossible.

    The ascents work on angles a and roots b, with success = sin² a and prior ∝ b². There an estimate of 0 or 1 is
    an ordinary maximum, where EM itself would crawl, and the complete-data information is constant.

    An item with a `response` is graded: its `success` only counts its levels, and a *shape* is estimated instead,
    in the `form` given if it is a score. A thin one is held.
    """

    def __init__(
        self,
        has: Bools,
        weights: Floats,
        items: Sequence[Item],
        held: Bools,
        outcomes: Floats,
        form: Form | None = None,
    ) -> None:
        is_graded = np.array([item.response is not None for item in items])
        self.items, self.has, self.weights = items, has, weights
        self.responses = np.count_nonzero(~np.isnan(outcomes), axis=0)
        self.thin = ~held & (self.responses < FEW_RESPONSES)
        self.held = held | (self.responses == 0) | (self.thin & is_graded)
        # Levels that are equal now may differ once estimated.
        apart = [
            item if fixed else replace(item, success=tuple(range(len(item.success))), response=None)
            for item, fixed in zip(items, self.held, strict=True)
        ]
        self.merged = merge(has, weights, apart)
        self.possible = self.merged.prior > 0
        self.states = int(np.count_nonzero(self.possible))
        if len(items) * self.states > MAX_CELLS:
            raise ModelError(
                f"{len(items):,} items against {self.states:,} states is too much to calibrate: their product must be "
                f"at most {MAX_CELLS:,}. Add prerequisites, or split the instrument."
            )
        self.features = np.ascontiguousarray(self.merged.has[:, self.possible])
        self.heights: Ints = self.features.sum(axis=0)
        """`[states]`: how many features each has."""
        sizes = [len(item.success) for item in items]
        self.spans = [slice(*ends) for ends in pairwise(np.cumsum([0, *sizes]).tolist())]
        self.owner = np.repeat(np.arange(len(items)), sizes)
        """`[levels]`: the item of each."""
        self.level = np.array([item.levels(self.features) for item in items], np.intp)
        self.level += np.array([span.start for span in self.spans])[:, None]
        """`[items, states]`: places in the vector of levels."""
        self.previous = np.concatenate([item.success for item in items]).clip(EDGE, 1 - EDGE)
        self._reached = np.bincount(self.level.ravel(), minlength=len(self.owner)) > 0
        self.free = ~(self.held | is_graded)[self.owner] & self._reached
        self.graded = {
            at: GradedItem(item.response, outcomes[:, at], self.rising(at) - self.spans[at].start, self.held[at], form)
            for at, item in enumerate(items)
            if item.response and self.responses[at]
        }
        self.sample = self._sample(outcomes)
        self._lent = THIN_WEIGHT * (self.thin[self.owner] & self.free)

    @property
    def parameters(self) -> int:
        shaped = (
            item.family.freedom * self._reached[self.spans[at]].sum() for at, item in self.graded.items() if item.size
        )
        return int(np.count_nonzero(self.free) + sum(shaped)) + self.states - 1

    def place_of(self, success: Floats, prior: Floats, shapes: Sequence[Floats] | None = None) -> Floats:
        """Without `shapes`, graded items get some with roughly this chance of the better part of their outcomes."""
        if shapes is None:
            shapes = [item.start(success[self.spans[at]]) for at, item in self.graded.items()]
        return np.concatenate([np.arcsin(np.sqrt(success.clip(0, 1))), np.sqrt(prior / prior.sum()), *shapes])

    def shapes_at(self, place: Floats) -> list[Floats]:
        ends = np.cumsum([len(self.free) + self.states, *(item.size for item in self.graded.values())])
        return [place[start:end] for start, end in pairwise(ends)]

    def logs(self, shapes: Sequence[Floats]) -> list[Floats]:
        return [item.logs(shape) for item, shape in zip(self.graded.values(), shapes, strict=True)]

    def at(self, place: Floats) -> tuple[Floats, Floats]:
        """The `[levels]` probabilities of success and the `[states]` prior."""
        angles, roots = place[: len(self.free)], place[len(self.free) :][: self.states]
        success = np.where(self.free, EDGE + (1 - 2 * EDGE) * np.sin(angles) ** 2, self.previous)
        return success, roots**2 / (roots @ roots) + 1e-15

    def estimates(self, place: Floats) -> Floats:
        """All in one vector, for comparing: places that differ in sign may be the same estimates."""
        return np.concatenate([*self.at(place), place[len(self.free) + self.states :]])

    def tally(self, success: Floats, prior: Floats, logs: Sequence[Floats] = ()) -> Tally:
        counts = self.sample.expect(success[self.level], prior, logs)
        right, asked = self.by_level(counts.right), self.by_level(counts.asked)
        penalty = self._lent @ (self.previous * np.log(success) + (1 - self.previous) * np.log1p(-success))
        return Tally(counts.loglik + penalty, right + self._lent * self.previous, asked + self._lent, counts)

    def by_level(self, counts: Floats) -> Floats:
        """From `[items, states]` to `[levels]`."""
        return np.asarray(np.bincount(self.level.ravel(), counts.ravel(), len(self.owner)), np.float64)

    def step(self, place: Floats, monotone: bool = False) -> Point:
        """One step of EM: the objective here, and the next place."""
        (success, prior), shapes = self.at(place), self.shapes_at(place)
        logs = self.logs(shapes)
        objective, right, asked, counts = self.tally(success, prior, logs)
        shapes = [
            item.improved(own, shape, log, monotone)
            for item, own, shape, log in zip(self.graded.values(), counts.graded, shapes, logs, strict=True)
        ]
        rates = np.divide(right, asked, out=success, where=self.free & (asked > 0))
        return Point(objective, self.place_of(self.ordered(rates, asked) if monotone else rates, counts.people, shapes))

    def slope(self, place: Floats) -> Slope:
        """Only where no item is graded."""
        success, prior = self.at(place)
        objective, right, asked, counts = self.tally(success, prior)
        angles, roots = place[: len(success)], place[len(success) :]
        people, length = self.sample.subjects, roots @ roots
        by_angle = self.free * (right - asked * success) / (success * (1 - success)) * np.sin(2 * angles)
        by_root = 2 * roots / length * (counts.people / prior - people)
        scale = np.concatenate([1 / (4 * asked + 0.1), np.full(len(roots), length / (4 * people))])
        return Slope(objective, np.concatenate([by_angle, by_root]), scale)

    def ordered(self, rates: Floats, weights: Floats) -> Floats:
        """The nearest rates that are monotone in every item that is not held."""
        rates = rates.copy()
        for item in self.reversed_items(rates):
            places = self.rising(item)
            rates[places] = isotonic(rates[places], weights[places] + 1e-12)
        return rates

    def reversed_items(self, rates: Floats, margins: Floats | float = 0) -> list[int]:
        """Those not held in which one skill more lowers the rate, even when both are moved by their `margins`."""
        lower, upper = self._pairs
        owners = np.unique(self.owner[lower[(rates - margins)[lower] > (rates + margins)[upper]]])
        return [item for item in owners.tolist() if not self.held[item] and item not in self.graded]

    def rising(self, item: int) -> Ints:
        """The places of an item's levels, from that with none of its skills to that with all."""
        places = np.arange(self.spans[item].start, self.spans[item].stop)
        return places[::-1] if self.items[item].gate == "any" else places

    def spread(self, prior: Floats) -> Floats:
        """A prior of the merged states over all their members, which keep their previous proportions."""
        ratio = np.zeros(len(self.possible))
        ratio[self.possible] = prior / self.merged.prior[self.possible]
        return np.asarray(self.weights * ratio[self.merged.of])

    def _sample(self, outcomes: Floats) -> Sample:
        if not self.graded:
            return Sample(outcomes, self.states)
        levels = sum(item.levels for item in self.graded.values())
        if levels * max(len(outcomes), self.states) > MAX_GRADED_CELLS:
            raise ModelError(
                f"{levels:,} distributions are too many to calibrate here: times the people, or the states, they must "
                f"be at most {MAX_GRADED_CELLS:,}. Use fewer gdina items, or fewer people."
            )
        halved, coded = outcomes.copy(), []
        for at, item in self.graded.items():
            halved[:, at] = item.is_better(outcomes[:, at])
            members = self.level[at] == np.arange(self.spans[at].start, self.spans[at].stop)[:, None]
            coded.append(Coded(at, item.codes, len(item.values), members))
        return Sample(halved, self.states, coded)

    @cached_property
    def _pairs(self) -> Ints:
        rising = map(self.rising, range(len(self.items)))
        return np.hstack([places[np.array(covering_pairs(len(places)))] for places in rising])
