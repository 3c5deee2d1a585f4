"""Findings with several values. The rules and the enumeration meet them in their own tests."""

import numpy as np
import pytest
from hypothesis import given

from core.network.explanation import grounds, unexplained
from core.network.selection import RULES
from core.progress import seeds_for
from core.simulation import replay, simulate
from core.stopping import Stopping
from core.strategy import Strategy
from tests import samples
from tests.core.network.reference import Reference, abdomen, told, valued_cases, with_certainties


@given(valued_cases(with_certainties))
def test_the_posterior_and_the_conflicts(case):
    belief, expected = told(*case).belief, Reference(*case)
    assert belief.marginals()[0] == pytest.approx(expected.marginals(), abs=1e-9)
    assert belief.conflicts[0] == expected.conflicts


@given(valued_cases(with_certainties))
def test_outcomes_are_drawn_at_their_chances(case):
    model, expected, shares = told(case[0]).belief.model, Reference(case[0]), (np.arange(200) + 0.5) / 200
    for alike in (False, True):
        states = np.tile([True, *[False] * (len(expected.names) - 1), alike], (200, 1))
        for place in range(len(expected.items)):
            chances = expected.chances(place, ({"c0"}, alike))
            drawn = model.respond(states, np.full(200, place), shares).astype(int)
            assert np.bincount(drawn, minlength=len(chances)) / 200 == pytest.approx(chances, abs=0.006)


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_offers_a_finding_whose_mean_tells_nothing(rule):
    spread = {"virus": {"low": 0.45, "high": 0.45}}
    item = {"id": "f", "values": ["low", "usual", "high"], "distributions": spread, "default": {"usual": 0.9}}
    assert RULES[rule](told(abdomen(items=[item])), seeds_for(0))[0, 0] > 1e-6


def test_stated_probabilities_come_true():
    trials = list(simulate(samples.model(abdomen()), Strategy(RULES["information"], Stopping(0.9)), 4000, seed=0))
    right = np.mean([trial.run.decision.label == trial.reference for trial in trials])
    assert right == pytest.approx(np.mean([trial.run.decision.probability for trial in trials]), abs=0.015)


def test_a_presenting_value_is_told():
    recorded, strategy = np.array([[2.0, np.nan, np.nan]]), Strategy(RULES["information"], Stopping())
    [trial] = replay(samples.model(abdomen()), strategy, recorded, 0, ~np.isnan(recorded))
    assert (trial.run.length, trial.run.decision.label.holds) == (0, ("appendicitis",))


def test_a_value_is_pressed_for_a_cant_miss_condition():
    assert told(abdomen(), [(1, 1)]).belief.pressing(np.array([0]))[0].argmax() == 0


def test_grounds_and_the_unexplained():
    belief = told(abdomen(), [(0, 2), (1, 1), (2, 9)]).belief
    assert grounds(belief, 1) == ([0, 1], [2])
    assert grounds(belief, 2) == ([2], [1, 0])
    assert unexplained(told(abdomen(), [(0, 3), (1, 1), (2, 0)]).belief) == [0]
    assert unexplained(told(abdomen(), [(0, 2), (1, 1), (2, 0)]).belief) == []
