import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.poset.selection import RULES, class_u
from core.progress import Progress, seeds_for
from core.stopping import Reason, Stopping
from core.strategy import Strategy
from tests import brute_force, samples

every_rule = pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
CLASS_U = [RULES["halving"], RULES["information"], class_u(lambda m: m * (1 - m) * (0.2 + m))]


def run(model, rule, stop, outcome=1, seed=0):
    progress, given = Progress.start(model), []
    while not (advice := Strategy(rule, stop).ask(progress, seeds_for(seed))).reasons[0]:
        given.append(int(advice.items[0, 0]))
        progress = progress.after((given[-1], outcome))
    return given, advice.reasons[0]


@settings(max_examples=200)
@given(
    brute_force.orders(7),
    st.data(),
    st.sampled_from(CLASS_U),
    st.tuples(st.floats(0.1, 0.4), st.floats(0.1, 0.4)),
    st.lists(st.booleans(), min_size=2, max_size=7),
)
def test_theorem_1_class_u_has_ordered_experiment_selection(order, data, rule, errors, outcomes):
    """With one f and g, repeatable items and a positive prior: never down after a success, nor up after a failure."""
    document = {
        "kind": "poset",
        "title": "Random",
        "states": [{"id": name, "covers": order[name], "prior": data.draw(st.floats(0.05, 1))} for name in order],
        "items": [
            {"id": name, "state": name, "guess": errors[0], "slip": errors[1], "repeatable": True} for name in order
        ],
    }
    down = list(brute_force.states(document))
    progress, strategy = Progress.start(samples.model(document)), Strategy(rule, Stopping())
    item = strategy.ask(progress, seeds_for(0)).items[0, 0]
    for outcome in outcomes:
        progress = progress.after((item, outcome))
        following = strategy.ask(progress, seeds_for(0)).items[0, 0]
        assert not (down[following] < down[item] if outcome else down[item] < down[following])
        item = following


def test_halving_takes_the_item_nearest_to_half_the_mass():
    model = samples.model(samples.skills("abc", ["abc", "ab", "a"]))
    assert RULES["halving"](Progress.start(model), seeds_for(0))[0] == pytest.approx([1 / 8, 1 / 4, 1 / 2])


@every_rule
def test_no_item_is_given_twice_and_a_used_up_bank_says_so(rule):
    given, reason = run(samples.model(samples.two_skills()), rule, Stopping())
    assert (sorted(given), reason) == (list(range(8)), Reason.EXHAUSTED)


@every_rule
def test_a_test_that_can_tell_nothing_stops_at_once(rule):
    model = samples.model(samples.skills("ab", ["a", "b"], guess=0.1, slip=0.9))
    assert run(model, rule, Stopping(0.95, min_items=2)) == ([], Reason.UNINFORMATIVE)


@every_rule
def test_an_item_that_tells_nothing_is_passed_over(rule):
    assert run(samples.model(samples.skills("a", ["", "a", ""])), rule, Stopping()) == ([1], Reason.UNINFORMATIVE)


@pytest.mark.parametrize("name", sorted(set(RULES) - {"random"}))
def test_ties_go_by_item_order(name):
    model = samples.model(samples.skills("abc", ["c", "a", "b", "a"]))
    advice = Strategy(RULES[name], Stopping()).ask(Progress.start(model), seeds_for(0), count=5)
    assert advice.items[0, :4].tolist() == [0, 1, 2, 3]
    assert advice.scores[0, 4] == -np.inf


def test_random_order_depends_on_the_seed_alone_and_is_even():
    model = samples.model(samples.two_skills())
    orders = [run(model, RULES["random"], Stopping(), seed=seed)[0] for seed in (1, 1, 2)]
    assert orders[0] == orders[1] != orders[2]
    firsts = Strategy(RULES["random"], Stopping()).ask(Progress.start(model, 8000), seeds_for(0, 8000)).items
    assert np.bincount(firsts[:, 0]) == pytest.approx([1000] * 8, rel=0.12)


def test_fixed_order_goes_round_repeatable_items():
    model = samples.model(samples.skills("ab", ["a", "b"], repeatable=True))
    assert run(model, RULES["fixed"], Stopping(max_items=5)) == ([0, 1, 0, 1, 0], Reason.MAX_ITEMS)


@pytest.mark.parametrize(
    ("stop", "length", "reason"),
    [
        (Stopping(0.95), 2, Reason.PROBABILITY),  # One right answer gives 0.9, and two give 81/82.
        (Stopping(0.9), 1, Reason.PROBABILITY),
        (Stopping(0.4), 1, Reason.PROBABILITY),  # The prior alone does not conclude.
        (Stopping(0.95, min_items=30), 30, Reason.PROBABILITY),
        (Stopping(0.95, max_items=1), 1, Reason.MAX_ITEMS),
    ],
)
def test_stopping(stop, length, reason):
    given, why = run(samples.model(samples.skills("a", ["a"], repeatable=True)), RULES["information"], stop)
    assert (len(given), why) == (length, reason)


def test_an_unknown_outcome_is_no_evidence_and_retires_even_a_repeatable_item():
    model = samples.model(samples.skills("a", ["a", "a"], repeatable=True))
    assert run(model, RULES["information"], Stopping(0.4), outcome=None) == ([0, 1], Reason.EXHAUSTED)
