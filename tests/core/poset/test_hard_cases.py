"""Inputs that break a careless engine."""

import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import InvalidError
from core.conflicts import conflicting
from core.progress import Progress, seeds_for
from core.selection import information
from core.simulation import simulate
from core.stopping import Reason, Stopping
from core.strategy import Strategy
from tests import samples

DEFAULT = Strategy(information, Stopping(0.95))
FORTY = [f"s{number}" for number in range(40)]


def test_one_skill():
    belief = Progress.start(samples.model(samples.skills("a", ["a"], guess=0.2))).after((0, 1)).belief
    assert belief.marginals()[0] == pytest.approx([0.9 / 1.1])


@pytest.mark.parametrize("items", [[], [{"id": "q", "state": "only", "guess": 0.1, "slip": 0.1}]])
def test_a_poset_with_one_state_is_done_at_once(items):
    model = samples.model({"kind": "poset", "title": "One", "states": [{"id": "only"}], "items": items})
    [trial] = simulate(model, DEFAULT, 1, seed=0)
    assert (trial.run.length, trial.run.decision.label.names, trial.run.decision.probability) == (0, ("only",), 1)


def test_forty_free_skills_are_refused_before_anything_is_allocated():
    tracemalloc.start()
    with pytest.raises(InvalidError, match="limit is 20 skills"):
        samples.model(samples.skills(FORTY, [FORTY[:1]]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_000_000


def test_too_many_profiles_are_refused_where_no_level_is_wide():
    chains = {name: FORTY[max(0, place - 10) : max(0, place - 9)] for place, name in enumerate(FORTY)}
    with pytest.raises(InvalidError, match="limit is 20 skills"):
        samples.model(samples.skills(chains, [FORTY[:1]]))


def test_forty_skills_in_a_chain():
    chain = {FORTY[0]: []} | {later: [earlier] for earlier, later in pairwise(FORTY)}
    model = samples.model(samples.skills(chain, [[name] for name in FORTY], repeatable=True))
    trials = list(simulate(model, DEFAULT, 300, seed=0))
    assert len(model.merged.prior) == 41
    assert np.mean([trial.run.decision.label == trial.reference for trial in trials]) > 0.92


def test_skills_always_asked_together_end_undetermined():
    progress = Progress.start(samples.model(samples.skills("ab", ["ab"] * 9))).after((0, 0), (1, 0))
    [decision] = progress.belief.decisions()
    assert DEFAULT.ask(progress, seeds_for(0)).reasons[0] == Reason.PROBABILITY
    assert (decision.label.holds, decision.label.undetermined) == ((), ("a", "b"))


def test_a_state_comes_back_from_beyond_the_smallest_float():
    progress = Progress.start(samples.model(samples.skills("a", ["a"], repeatable=True)))
    for outcome in [0] * 749 + [1] * 751:
        progress = progress.after((0, outcome))
        if progress.given == 749:
            assert progress.belief.log_odds.min() < -400 * np.log(10)
    assert progress.belief.marginals()[0] == pytest.approx([81 / 82], abs=1e-9)


@given(st.lists(st.floats(0.05, 0.95), min_size=4, max_size=4), st.lists(st.sets(st.sampled_from("abcd")), max_size=8))
def test_only_wrong_answers_raise_no_skill_above_its_prior(priors, needs):
    document = samples.skills("abcd", needs)
    for skill, prior in zip(document["skills"], priors, strict=True):
        skill["prior"] = prior
    belief = Progress.start(samples.model(document)).after(*((item, 0) for item in range(len(needs)))).belief
    assert (belief.marginals()[0] <= np.array(priors) + 1e-12).all()


def test_a_prior_just_short_of_one_is_accepted():
    prior = [{"state": [], "probability": 0.5}, {"state": ["a"], "probability": 0.5 - 1e-16}]
    assert samples.model(samples.skills("a", ["a"]) | {"prior": prior}).prior().marginals()[0] == pytest.approx([0.5])


def test_an_impossible_response_is_set_aside_and_its_conflict_named():
    model = samples.model(samples.skills("abc", ["a", "c", "b", "ab", "c"], guess=0, slip=0))
    responses = [(0, 1), (1, 1), (2, 1), (3, 0), (4, 1)]
    belief = Progress.start(model).after(*responses).belief
    assert (belief.conflicts.tolist(), belief.marginals().tolist()) == ([1], [[1, 1, 1]])
    assert conflicting(model, responses) == [0, 2, 3]
    assert conflicting(model, responses[:3]) == []
