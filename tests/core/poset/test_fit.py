"""Fit statistics on simulated adaptive tests, and against sums over every path of one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.poset import fit
from core.progress import Progress
from core.selection import information
from core.simulation import replay
from core.stopping import Stopping
from core.strategy import Strategy
from tests import samples

MODEL = samples.model(samples.skills("abcd", ["a", "b", "c", "d", "ab", "cd"] * 5, guess=0.15))
SCORED = np.ones(30, bool)
STRATEGY = Strategy(information, Stopping(probability=0.95))


def outcomes_of(subjects, seed):
    generator = np.random.default_rng(seed)
    states = generator.choice(len(MODEL.merged.prior), subjects, p=MODEL.merged.prior)
    outcomes = MODEL.respond(states.repeat(30), np.tile(np.arange(30), subjects), generator.random(30 * subjects))
    return outcomes.reshape(subjects, 30)


def fitted(outcomes, scored=SCORED):
    runs = [trial.run for trial in replay(MODEL, STRATEGY, outcomes, 0, detail=True)]
    subjects = np.arange(len(runs)).repeat([len(run.items) for run in runs])
    items = np.concatenate([run.items for run in runs])
    responses = fit.Responses(subjects, items, outcomes[subjects, items])
    return responses, fit.fit_of(MODEL, responses, len(runs), scored)


@pytest.fixture(scope="module")
def sound():
    return fitted(outcomes_of(4000, 1))


def test_false_alarms_stay_within_the_bound_and_random_answers_are_often_caught(sound):
    assert 0 < (sound[1].odds >= fit.ODD).mean() < 1 / fit.ODD
    _, found = fitted(np.random.default_rng(2).integers(2, size=(500, 30)).astype(float))
    assert (found.odds >= fit.ODD).mean() > 0.2


def test_residuals_are_centred_although_the_raw_shares_differ(sound):
    responses, found = sound
    residuals, used = found.credit - found.expected, np.bincount(responses.items) > 200
    sums, squares = (np.bincount(responses.items, term)[used] for term in (residuals, residuals**2))
    assert abs(sums / np.sqrt(squares)).max() < 3.3
    assert np.ptp(np.bincount(responses.items, found.credit)[used] / np.bincount(responses.items)[used]) > 0.2


@pytest.mark.parametrize(("turned", "shares"), [(False, (0.9, 0.15)), (True, (0.1, 0.85))])
def test_the_shares_with_and_without_the_skills_are_recovered(turned, shares):
    outcomes = outcomes_of(3000, 3)
    outcomes[:, 0] = outcomes[:, 0] != turned
    responses, found = fitted(outcomes)
    has = fit.with_skills(found.has, responses.items, 2 * responses.items + responses.outcomes.astype(int))
    own = responses.items == 0
    estimates = [np.average(found.credit[own], weights=side[own]) for side in (has, 1 - has)]
    assert estimates == pytest.approx(shares, abs=0.05)


@given(st.floats(0.02, 0.4), st.floats(0.02, 0.4), st.floats(0.5, 0.99))
def test_the_odds_have_mean_one_over_all_paths_of_an_adaptive_test(guess, slip, threshold):
    model = samples.model(samples.skills("ab", ["a", "b", "ab", "a"], guess, slip))
    strategy, mean = Strategy(information, Stopping(probability=threshold)), 0
    paths = [Progress.start(model)]
    for path in paths:
        advice = strategy.ask(path, np.zeros(1, np.uint64))
        if not advice.reasons[0]:
            paths += [path.after((advice.items[0, 0], outcome)) for outcome in (0, 1)]
            continue
        chance = np.exp(model.bank.log_likelihood(path.items, path.outcomes))[0] @ model.merged.prior
        responses = fit.Responses(np.zeros(path.given, int), path.items[0], path.outcomes[0])
        mean += chance * fit.fit_of(model, responses, 1, np.ones(4, bool)).odds[0]
    assert mean == pytest.approx(1)
