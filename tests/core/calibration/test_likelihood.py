"""The likelihood and its ascents, against sums over every person and profile."""

from itertools import islice, pairwise
from unittest.mock import patch

import numpy as np
import pytest
from scipy.optimize import minimize

from core.calibration import estimation
from core.calibration.ascent import quasi_newton, squarem
from core.calibration.likelihood import Likelihood
from core.calibration.monotone import covering_pairs, isotonic
from core.calibration.sample import Sample
from core.poset.items import Item
from core.poset.space import all_profiles

seeds = pytest.mark.parametrize("seed", range(12))


def problem(seed):
    """Items of every gate under a hierarchy, some thin and one held, with a third of the responses missing."""
    generator = np.random.default_rng(seed)
    space = all_profiles({"a": [], "b": ["a"] if seed % 2 else [], "c": [], "d": []})
    items = []
    for number in range(7):
        features = tuple(generator.choice(4, generator.integers(1, 4), replace=False).tolist())
        gate = ("all", "any", "pattern")[number % 3]
        success = generator.uniform(0.1, 0.9, 1 << len(features) if gate == "pattern" else 2)
        items.append(Item(f"q{number}", features, gate, tuple(success)))
    outcomes = generator.choice([0, 1, np.nan], (45, 7))
    likelihood = Likelihood(space.has, np.ones(space.has.shape[1]), items, np.arange(7) == 0, outcomes)
    place = likelihood.place_of(generator.uniform(0.1, 0.9, len(likelihood.free)), generator.random(likelihood.states))
    return likelihood, outcomes, place


@seeds
def test_the_likelihood_is_that_of_the_unmerged_profiles(seed):
    likelihood, outcomes, place = problem(seed)
    success, prior = likelihood.at(place)
    expected = 0
    for row in outcomes:
        joint = likelihood.spread(prior)
        for item, span, outcome in zip(likelihood.items, likelihood.spans, row, strict=True):
            chances = success[span][item.levels(likelihood.has)]
            joint = joint * {1: chances, 0: 1 - chances}.get(outcome, 1)
        expected += np.log(joint.sum())
    assert likelihood.tally(success, prior).counts.loglik == pytest.approx(expected)


@seeds
def test_the_gradient_is_that_of_the_objective(seed):
    likelihood, _, place = problem(seed)
    nudge = np.random.default_rng(seed).normal(size=len(place)) * 1e-6
    rise = likelihood.slope(place + nudge).value - likelihood.slope(place - nudge).value
    assert rise == pytest.approx(2 * likelihood.slope(place).gradient @ nudge, rel=1e-4)


@seeds
@pytest.mark.parametrize("monotone", [False, True])
def test_no_ascent_ever_goes_down(seed, monotone):
    likelihood, _, start = problem(seed)

    def step(place):
        return likelihood.step(place, monotone)

    def plain(place):
        while True:
            place = step(place).place
            yield step(place)

    for points in [plain(start), squarem(step, start), *[quasi_newton(likelihood.slope, start)] * (not monotone)]:
        values = [point.value for point in islice(points, 12)]
        assert all(later >= earlier - 1e-6 for earlier, later in pairwise(values))
        assert values[-1] > values[0]


@seeds
def test_leaving_the_ascents_that_near_a_known_maximum_saves_steps_and_loses_nothing(seed):
    generator, space = np.random.default_rng(seed), all_profiles({"a": [], "b": [], "c": []})
    items = [Item(f"q{number}", tuple({number % 3, number // 4}), "all", (0.25, 0.8)) for number in range(12)]
    chances = np.array([np.take(item.success, item.levels(space.has)) for item in items]).T
    outcomes = (generator.random((80, 12)) < chances[generator.integers(8, size=80)]).astype(float)
    likelihood = Likelihood(space.has, np.ones(8), items, np.zeros(12, bool), outcomes)
    steps, every_step = [], []
    found = estimation.maximise(likelihood, False, steps.append)
    with patch.object(estimation, "_NEAR", 0):
        expected = estimation.maximise(likelihood, False, every_step.append)
    assert found.converged
    assert found.loglik == pytest.approx(expected.loglik, abs=0.02)
    assert len(steps) < len(every_step)


@seeds
def test_isotonic_regression_is_the_constrained_optimum(seed):
    generator = np.random.default_rng(seed)
    rates, weights, (lower, upper) = generator.random(8), generator.uniform(0.1, 5, 8), covering_pairs(8)
    rising = {"type": "ineq", "fun": lambda fitted: fitted[upper] - fitted[lower]}
    best = minimize(lambda fitted: weights @ (fitted - rates) ** 2, np.zeros(8), constraints=rising, tol=1e-12)
    assert isotonic(rates, weights) == pytest.approx(best.x, abs=1e-4)


def test_single_precision_agrees_with_double():
    generator = np.random.default_rng(0)
    outcomes, prior = generator.integers(0, 2, (3000, 40)).astype(float), generator.dirichlet(np.ones(256))
    success = generator.choice([0.15, 0.8], (40, 256))
    sample = Sample(outcomes, 256)
    joint = np.exp(outcomes @ np.log(success) + (1 - outcomes) @ np.log1p(-success)) @ prior
    assert sample.precision is np.float32
    assert sample.expect(success, prior).loglik == pytest.approx(np.log(joint).sum(), abs=1e-3)


def test_a_long_test_does_not_underflow():
    counts = Sample(np.ones((1, 1500)), 2).expect(np.tile([0.1, 0.2], (1500, 1)), np.array([0.5, 0.5]))
    assert counts.loglik == pytest.approx(1500 * np.log(0.2) + np.log(0.5))
