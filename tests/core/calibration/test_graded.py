"""Categories and scores in the likelihood, against the engine's own distributions."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from core.calibration.estimation import maximise
from core.calibration.likelihood import Likelihood
from core.poset.densities import Normal
from core.poset.items import dina, graded
from core.poset.responses import Grades, Scores
from core.poset.space import all_profiles

HAS = all_profiles({"a": [], "b": [], "c": ["a"]}).has


def problem(seed, form, held=(), people=60):
    """One binary item, then categories, a rising score and a falling whole one under each gate. Ends are often hit."""
    generator, items = np.random.default_rng(seed), [dina("q", (0,), 0.2, 0.1)]
    for gate, levels in [("all", 2), ("any", 2), ("pattern", 4)]:
        means = np.linspace(4, 16, levels)[:: -1 if gate == "any" else 1]
        for response in [
            Grades(tuple((20 - mean, 5, mean) for mean in means)),
            Scores(0, 20, tuple(Normal(mean, 4) for mean in means)),
            Scores(0, 20, tuple(Normal(20 - mean, 3) for mean in means), whole=True, rising=False),
        ]:
            items.append(graded("", tuple(generator.choice(3, 2, replace=False).tolist()), gate, response))
    states = generator.integers(HAS.shape[1], size=people)
    drawn = [item.response.draw(item.levels(HAS)[states], generator.random(people)) for item in items[1:]]
    outcomes = np.transpose([generator.random(people) < 0.2 + 0.7 * HAS[0, states], *drawn])
    outcomes[generator.random(outcomes.shape) < 0.15] = np.nan
    return Likelihood(HAS, np.ones(HAS.shape[1]), items, np.isin(np.arange(10), held), outcomes, form), outcomes


@settings(max_examples=20, deadline=None)
@given(st.integers(0, 999), st.sampled_from(["normal", "smooth"]), st.lists(st.integers(0, 9), max_size=3))
def test_the_likelihood_is_the_engines_summed_over_all_profiles(seed, form, held):
    likelihood, outcomes = problem(seed, form, held)
    generator = np.random.default_rng(seed)
    place = likelihood.place_of(generator.uniform(0.1, 0.9, len(likelihood.free)), generator.random(likelihood.states))
    place += generator.normal(0, 0.1, len(place))
    (success, prior), shapes = likelihood.at(place), likelihood.shapes_at(place)
    joint = np.tile(likelihood.spread(prior), (len(outcomes), 1))
    for at, item in enumerate(likelihood.items):
        rows = ~np.isnan(outcomes[:, at])
        if at:
            chances = np.exp(likelihood.graded[at].response(shapes[at - 1]).log_likelihood(outcomes[rows, at]))
        else:
            chances = np.where(outcomes[rows, :1] == 1, success[:2], 1 - success[:2])
        joint[rows] *= chances[:, item.levels(HAS)]
    found = likelihood.tally(success, prior, likelihood.logs(shapes)).counts.loglik
    assert found == pytest.approx(np.log(joint.sum(axis=1)).sum())


@pytest.mark.parametrize("form", ["normal", "smooth"])
def test_em_never_goes_down(form):
    likelihood, _ = problem(0, form, people=300)
    place, values = likelihood.place_of(likelihood.previous, np.ones(likelihood.states)), []
    for _ in range(30):
        value, place = likelihood.step(place)
        values.append(value)
    assert np.diff(values).min() > -1e-6
    assert values[-1] > values[0] + 100


@pytest.mark.parametrize("whole", [False, True])
def test_a_normal_under_a_ceiling_is_the_one_that_a_general_optimiser_finds(whole):
    true = Scores(0, 10, (Normal(9, 2.5),), whole)
    scores = true.draw(np.zeros(500, np.intp), np.random.default_rng(0).random(500))
    likelihood = Likelihood(HAS, np.ones(6), [graded("", (), "pattern", true)], np.array([False]), scores[:, None])
    maximum = maximise(likelihood, monotone=False)
    best = minimize(lambda x: -replace(true, densities=(Normal(*x),)).log_likelihood(scores).sum(), [9, 2.5])
    assert maximum.loglik == pytest.approx(-best.fun, abs=0.002)
    assert likelihood.graded[0].parameters(maximum.shapes[0])[0] == pytest.approx(best.x, abs=0.01)
