"""Two ways to speed EM up. Each yields ever better points, and never one with a lower objective."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from core.arrays import Floats

_MEMORY = 20
_WINDOW = 5


class Point(NamedTuple):
    value: float
    place: Floats


class Slope(NamedTuple):
    value: float
    gradient: Floats
    scale: Floats
    """The inverse of the complete-data information: times the gradient, it gives the EM step to first order."""


def squarem(step: Callable[[Floats], Point], start: Floats) -> Iterator[Point]:
    """Squared extrapolation (Varadhan and Roland, 2008). `step` gives the objective here, and where EM goes next.

    An extrapolated place need not be allowed, so it is stepped from once before it is judged.
    """
    here, longest = step(start).place, 4.0
    value, first = step(here)
    while True:
        yield Point(value, here)
        floor, second = step(first)
        change, bend = first - here, second - 2 * first + here
        length = float(np.clip(np.sqrt((change @ change) / max(float(bend @ bend), 1e-300)), 1, longest))
        here = step(here + 2 * length * change + length**2 * bend).place
        value, first = step(here)
        if value >= floor:
            longest *= 4 if length == longest else 1
        else:
            here, longest = second, max(4, length / 4)
            value, first = step(here)


def quasi_newton(slope_at: Callable[[Floats], Slope], start: Floats) -> Iterator[Point]:
    """L-BFGS that starts from the EM step and learns the missing information (after Jamshidian and Jennrich, 1997)."""
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=_MEMORY)
    here, slope = start, slope_at(start)
    while True:
        yield Point(slope.value, here)
        move = _direction(slope, history)
        move /= max(1, 2 * np.abs(move).max())
        for _ in range(12):
            there = slope_at(here + move)
            if there.value >= slope.value:
                break
            promised = float(slope.gradient @ move)
            move *= max(0.1, promised / (2 * (abs(promised) + slope.value - there.value)))
        else:
            history.clear()
            continue
        change = slope.gradient - there.gradient
        if (curvature := float(move @ change)) > 1e-12:
            history.append((move, change, curvature))
        here, slope = here + move, there


def _direction(slope: Slope, history: deque[tuple[Floats, Floats, float]]) -> Floats:
    direction, shares = slope.gradient.copy(), []
    for move, change, curvature in reversed(history):
        shares.append(move @ direction / curvature)
        direction -= shares[-1] * change
    direction *= slope.scale
    if history:
        _, change, curvature = history[-1]
        direction *= curvature / (change @ (slope.scale * change))
    for (move, change, curvature), share in zip(history, reversed(shares), strict=True):
        direction += (share - change @ direction / curvature) * move
    return direction


class Climb:
    """An ascent that can be paused. It has converged when its last few steps together gained under `tolerance`."""

    def __init__(self, points: Iterator[Point], tolerance: float) -> None:
        self._points, self.tolerance = points, tolerance
        self.best = next(points)
        self.steps = 0
        self._recent = deque([self.best.value], maxlen=_WINDOW + 1)

    @property
    def gain(self) -> float:
        return self._recent[-1] - self._recent[0] if self.steps >= _WINDOW else np.inf

    @property
    def converged(self) -> bool:
        return self.gain < self.tolerance

    @property
    def done(self) -> float:
        """From 0 to 1, by how near the gain has fallen to the tolerance, on a logarithmic scale."""
        return max(1 - math.log10(max(self.gain / self.tolerance, 1)) / 7, 0)

    def advance(
        self, steps: int, report: Callable[[float], None], futile: Callable[[Point], bool] = lambda _: False
    ) -> None:
        for _ in range(steps):
            if self.converged or futile(self.best):
                return
            self.best = next(self._points)
            self._recent.append(self.best.value)
            self.steps += 1
            report(self.done)
