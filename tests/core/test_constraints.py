import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import InvalidError
from app.instruments.strategies import StrategyChoice
from core import simulation
from core.progress import Progress
from tests import samples

RIVAL_SCANS = {
    "kind": "network",
    "title": "Scans",
    "conditions": [{"id": "mass", "prior": 0.1, "factors": {"smoker": 3}}],
    "factors": [{"id": "smoker"}],
    "items": [
        {"id": "plain", "leak": 0.1, "links": {"mass": 0.7}},
        {"id": "contrast", "leak": 0.1, "links": {"mass": 0.9}, "excludes": ["plain"]},
    ],
}


def bank():
    document, generator = samples.skills("abc", ["a", "b", "c", "ab", "bc"] * 16), np.random.default_rng(0)
    for item in document["items"]:
        item["guess"], item["slip"] = generator.uniform(0.05, 0.25, 2).tolist()
    return document


def given_items(document, subjects=40, stop=None, **constraints):
    instrument = samples.instrument(document)
    choice = StrategyChoice(select="information", stop=stop or {"probability": 0.95}, constraints=constraints)
    engine = instrument.engine(instrument.strategy_with(choice))
    return [trial.run.items.tolist() for trial in simulation.simulate(instrument.model, engine, subjects, 99, True)]


def exposure(tests):
    return np.bincount(np.concatenate(tests)).max() / len(tests)


@given(st.lists(st.integers(0, 19), unique=True, max_size=3), st.integers(0, 4), st.floats(0, 0.9))
def test_constraints_hold_together(start, per_skill, variety):
    document = bank()
    for place in range(20, 80):
        document["items"][place]["excludes"] = [f"q{place - 20}"]
    for items in given_items(document, 5, start=[f"q{j}" for j in start], per_skill=per_skill, variety=variety):
        assert items[: len(start)] == start
        assert not {item - 20 for item in items} & set(items)
        assert len(set(items)) == len(items)
        for skill in "abc":
            assert sum(skill in document["items"][item]["skills"] for item in items) >= per_skill


def test_a_minimum_for_each_skill_yields_to_the_bank_and_to_the_length():
    assert {len(items) for items in given_items(samples.two_skills(), per_skill=9)} == {8}
    assert {len(items) for items in given_items(bank(), stop={"max_items": 4}, per_skill=9)} == {4}


@pytest.mark.parametrize("limit", [0.2, 0.4])
def test_exposure_stays_near_its_limit(limit):
    assert exposure(given_items(bank())) == 1
    assert limit - 0.03 < exposure(given_items(bank(), 3000, exposure=limit)) < limit + 0.05


def test_a_bank_too_small_for_its_limit_still_gives_whole_tests():
    free, held = (given_items(samples.two_skills(), 300, **limit) for limit in ({}, {"exposure": 0.1}))
    assert np.mean([*map(len, held)]) == pytest.approx(np.mean([*map(len, free)]), abs=0.4)


def test_variety_spreads_the_first_item_and_a_retake_avoids_what_was_seen():
    assert len({items[0] for items in given_items(bank(), variety=0.5)}) > 3
    first = given_items(bank(), 1)[0]
    assert not set(first) & set(given_items(bank(), 1, seen=[f"q{item}" for item in first])[0])


@pytest.mark.parametrize(
    ("fields", "start", "message"),
    [
        ({"excludes": ["q99"]}, [], "q0 excludes q99"),
        ({"excludes": ["q1"]}, ["q1", "q0"], "exclude each other"),
        ({"pilot": True}, ["q0"], "pilot item q0"),
        ({}, ["zz"], "names zz"),
    ],
)
def test_constraints_that_cannot_hold_are_refused(fields, start, message):
    document = samples.two_skills()
    document["items"][0] |= fields
    with pytest.raises(InvalidError, match=message):
        given_items(document, start=start)


def test_a_factor_can_be_told_where_findings_exclude_each_other():
    instrument = samples.instrument(RIVAL_SCANS)
    constraints = instrument.engine(instrument.strategy).constraints
    told = Progress.start(instrument.model).after((instrument.model.item_code("smoker"), 1))
    assert constraints.allowed(told).tolist() == [[True, True, False]]
    assert constraints.allowed(told.after((0, 1))).tolist() == [[False, False, False]]
