"""The links, leaks and priors of a noisy-OR network, from cases whose conditions are known."""

from functools import partial
from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.calibration.ascent import Climb, Point, squarem
from core.calibration.estimation import MAX_STEPS
from core.calibration.likelihood import EDGE, FEW_RESPONSES, THIN_WEIGHT
from core.network.noisy_or import chance_of, strength

WEIGHT = 2
"""Each previous probability counts as so many cases."""
_MARGIN = 0.001
_NEW_LINK = 0.5
_FEWEST_FOR_A_LINK = 3
_SURPRISE = 3.5
"""In standard deviations: how much too often a finding must come with a condition, to be linked with it."""
_ROUNDS = 10


class Cases(NamedTuple):
    """One finding's outcomes, in groups of cases that have the same conditions."""

    conditions: Bools
    """`[groups, conditions]`."""
    known: Floats
    """`[groups]`."""
    present: Floats
    """`[groups]`."""


class Causes(NamedTuple):
    """A finding's leak, then its link with each of `linked`."""

    linked: Ints
    chances: Floats
    errors: Floats
    loglik: float
    converged: bool = True
    steps: int = 0


class Priors(NamedTuple):
    chances: Floats
    loglik: float


def fit_finding(cases: Cases, linked: Ints, previous: Floats) -> Causes:
    """By EM over which causes were at work. A condition with which it is present far too often gains a link."""
    previous = previous.clip(_MARGIN / 10, 1 - _MARGIN)
    causes = _fit(cases, linked, previous)
    for _ in range(_ROUNDS if cases.known.sum() >= FEW_RESPONSES else 0):
        expected = _presence(_design(cases, linked), causes.chances)
        excess = (cases.present - cases.known * expected) @ cases.conditions
        surprise = excess / np.sqrt((cases.known * expected * (1 - expected)) @ cases.conditions + 0.5)
        surprise[linked] = 0
        # The clearest come first, as they may explain the conditions that merely come with them.
        new = np.flatnonzero((surprise > max(_SURPRISE, surprise.max() / 2)) & (excess >= _FEWEST_FOR_A_LINK))
        if not new.size:
            break
        linked, previous = np.concatenate([linked, new]), np.concatenate([previous, np.full(len(new), _NEW_LINK)])
        causes = _fit(cases, linked, previous)
    return causes


def held_finding(cases: Cases, linked: Ints, chances: Floats) -> Causes:
    loglik = _loglik(cases, _presence(_design(cases, linked), chances.clip(EDGE, 1 - EDGE)))
    return Causes(linked, chances, np.full(len(chances), np.nan), loglik)


def fit_priors(having: Floats, people: Floats, log_factors: Floats, previous: Floats, exclusive: bool) -> Priors:
    """The priors before any factor applies, with a few cases more at the previous priors, by iterative scaling.

    Cases come in groups with the same factors: `having` and `log_factors` are `[groups, conditions]`.
    """
    lent = WEIGHT if people.sum() >= FEW_RESPONSES else THIN_WEIGHT
    previous = previous.clip(1e-6, None if exclusive else 1 - 1e-6)
    previous = previous / previous.sum() if exclusive else previous
    sizes, offsets = np.append(people, lent), np.vstack([log_factors.clip(-30, 30), np.zeros(having.shape[1])])
    target, log_odds = (having.sum(axis=0) + lent * previous) / sizes.sum(), np.zeros(having.shape[1])
    for _ in range(MAX_STEPS):
        odds = np.exp(log_odds + offsets)
        chances = odds / (odds.sum(axis=1, keepdims=True) if exclusive else 1 + odds)
        mean = sizes @ chances / sizes.sum()
        change = np.log(target / mean) + (0 if exclusive else np.log((1 - mean) / (1 - target)))
        if np.abs(change).max() < 1e-8:
            break
        log_odds += change
    loglik = np.vdot(having, np.log(chances[:-1]))
    if not exclusive:
        loglik -= np.vdot(people[:, None] - having, np.log1p(odds[:-1]))
    return Priors(chances[-1], float(loglik))


def _fit(cases: Cases, linked: Ints, previous: Floats) -> Causes:
    design, weight = _design(cases, linked), WEIGHT if cases.known.sum() >= FEW_RESPONSES else THIN_WEIGHT
    start = np.arcsin(np.sqrt(previous.clip(0.01, 0.9)))
    climb = Climb(squarem(partial(step, cases, design, previous, weight), start), 1e-4)
    climb.advance(MAX_STEPS, lambda _: None)
    chances = _chances(climb.best.place)
    presence = _presence(design, chances)
    slopes = design / (1 - chances)
    information = (slopes.T * (cases.known * (1 - presence) / presence)) @ slopes
    errors = np.sqrt(np.linalg.inv(information + np.diag(weight / (chances * (1 - chances)))).diagonal())
    return Causes(linked, chances, errors, _loglik(cases, presence), climb.converged, climb.steps)


def step(cases: Cases, design: Floats, previous: Floats, weight: float, angles: Floats) -> Point:
    """One step of EM, on angles whose squared sines are the chances, so that any extrapolation is allowed."""
    chances = _chances(angles)
    presence = _presence(design, chances)
    caused = chances * ((cases.present / presence) @ design)
    rates = (caused + weight * previous) / (cases.known @ design + weight)
    penalty = weight * float(previous @ np.log(chances) + (1 - previous) @ np.log1p(-chances))
    return Point(_loglik(cases, presence) + penalty, np.arcsin(np.sqrt(rates.clip(0, 1))))


def _chances(angles: Floats) -> Floats:
    return np.asarray(np.sin(angles) ** 2).clip(EDGE, 1 - EDGE)


def _design(cases: Cases, linked: Ints) -> Floats:
    return np.column_stack([np.ones(len(cases.known)), cases.conditions[:, linked]])


def _presence(design: Floats, chances: Floats) -> Floats:
    return chance_of(design @ strength(chances)).clip(max=1 - 1e-15)


def _loglik(cases: Cases, presence: Floats) -> float:
    return float(cases.present @ np.log(presence) + (cases.known - cases.present) @ np.log1p(-presence))
