"""The search for the maximum likelihood, from several starts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from core.arrays import Floats
from core.calibration.ascent import Climb, Point, quasi_newton, squarem
from core.calibration.likelihood import EDGE, Likelihood, Tally
from core.calibration.sample import Reals
from core.lazy import cached_property

MAX_STEPS = 1000
_PLAIN_STEPS = 3
"""Far from the maximum, nothing beats EM's own steps."""
_WORK = 2e8
"""What one step from every start may take together, in the units of `Sample.work`."""
_BETTER = 0.01
"""A later start must gain this much, so that of equal maxima the first and most ordinary one stands."""
_FINISHING_STEPS = 50
"""The best ascent goes on to a finer tolerance, for at most so many steps."""
_NEAR = 0.02
"""An ascent whose every estimate comes this near to a known maximum, from below, would only find that again."""


@dataclass(frozen=True, eq=False)
class Maximum:
    likelihood: Likelihood
    success: Floats
    """`[levels]`; for a graded item, of the better part of its outcomes."""
    prior: Floats
    """`[states]`."""
    monotone: bool
    converged: bool
    steps: int
    shapes: Sequence[Floats] = ()
    """For each graded item."""

    @cached_property
    def tally(self) -> Tally:
        return self.likelihood.tally(self.success, self.prior, self.likelihood.logs(self.shapes))

    @property
    def loglik(self) -> float:
        return self.tally.counts.loglik

    @cached_property
    def table(self) -> Floats:
        """`[items, states]` probabilities of success."""
        return self.success[self.likelihood.level]

    def posteriors(self) -> Iterator[tuple[slice, Reals]]:
        return self.likelihood.sample.posteriors(self.table, self.prior, self.likelihood.logs(self.shapes))

    def graded(self, item: int) -> tuple[Floats, Floats]:
        """A graded item's `[levels, values]` expected counts, and its shape."""
        index = list(self.likelihood.graded).index(item)
        return self.tally.counts.graded[index], self.shapes[index]

    def smoothed(self) -> tuple[Floats, Floats]:
        """`success` and `prior` for use: half a count more for each outcome, and one person spread over the states.

        An estimate of exactly 0 would let one lucky answer rule a state out for good.
        """
        likelihood, asked = self.likelihood, self.tally.asked
        success = (self.success * asked + 0.5) / (asked + 1)
        success = np.where(likelihood.free, success, likelihood.previous)
        if self.monotone:
            success = likelihood.ordered(success, asked + likelihood.free)
        people = likelihood.sample.subjects
        return success, (self.prior * people + 1 / len(self.prior)) / (people + 1)


def maximise(likelihood: Likelihood, monotone: bool, report: Callable[[float], None] = lambda _: None) -> Maximum:
    """`report` is told the share done after every step, and may raise to stop the search."""
    # A large sample converges sharply, and each of its steps is dear.
    large = likelihood.sample.subjects >= 10_000 and likelihood.sample.work > 5 * _WORK
    tolerance, finer = (0.05, 0.05) if large else (0.002, 0.00004)
    starts, step = list(_starts(likelihood)), partial(likelihood.step, monotone=monotone)
    best, peaks = None, list[Point]()

    def retraces(point: Point) -> bool:
        own = likelihood.estimates(point.place) if peaks else 0
        return any(point.value <= value + _BETTER and abs(own - peak).max() < _NEAR for value, peak in peaks)

    for number, place in enumerate(starts):

        def report_within(done: float, number: int = number) -> None:
            report((number + done) / len(starts))

        for _ in range(_PLAIN_STEPS):
            place = step(place).place
            report_within(0)
        by_steps = monotone or likelihood.graded
        climb = Climb(squarem(step, place) if by_steps else quasi_newton(likelihood.slope, place), tolerance)
        climb.advance(MAX_STEPS, report_within, retraces)
        if climb.converged:
            peaks.append(Point(climb.best.value, likelihood.estimates(climb.best.place)))
        if best is None or climb.best.value > best.best.value + _BETTER:
            best = climb
    assert best is not None
    converged = best.converged or retraces(best.best)
    best.tolerance = finer
    best.advance(_FINISHING_STEPS, lambda _: report(1))
    (success, prior), shapes = likelihood.at(best.best.place), likelihood.shapes_at(best.best.place)
    for (at, item), shape in zip(likelihood.graded.items(), shapes, strict=True):
        success[likelihood.spans[at]] = item.success(shape).clip(EDGE, 1 - EDGE)
    return Maximum(likelihood, success, prior, monotone, converged, best.steps + _PLAIN_STEPS, shapes)


def _starts(likelihood: Likelihood) -> Iterator[Floats]:
    """Success rising evenly with an item's skills under a flat prior; then the same, shaken by a fixed seed."""
    even = np.empty(len(likelihood.free))
    for item in range(len(likelihood.items)):
        places = likelihood.rising(item)
        skills = np.bitwise_count(np.arange(len(places)))
        even[places] = 0.2 + 0.6 * skills / max(1, skills[-1])
    yield likelihood.place_of(even, np.ones(likelihood.states))
    affordable = int(_WORK / likelihood.sample.work)
    general = len(likelihood.free) > 2 * len(likelihood.items)
    generator = np.random.default_rng(0)
    for _ in range(1, np.clip(2 * affordable, 2, 20) if general else np.clip(affordable, 1, 6)):
        shaken = even + generator.uniform(-0.18, 0.18, len(even))
        yield likelihood.place_of(shaken, generator.exponential(size=likelihood.states))
