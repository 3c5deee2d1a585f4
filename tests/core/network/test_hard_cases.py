"""Inputs that break a careless engine."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import InvalidError
from core.conflicts import conflicting
from core.network.selection import RULES, about
from core.progress import seeds_for
from core.stopping import Reason, Stopping
from core.strategy import Strategy
from tests import samples
from tests.core.network.reference import Reference, cases, network, told, with_certainties

ONE = {"exclusive": True, "unlisted": 0}


def present(count):
    return [(finding, 1) for finding in range(count)]


def test_ten_separate_pairs():
    belief = told(network([0.001] * 10, [(0.001, {pair: 0.8}) for pair in range(10)]), present(10)).belief
    assert belief.marginals()[0] == pytest.approx([0.444753] * 10, abs=1e-6)


def test_two_conditions_sharing_six_findings_mislead_only_belief_propagation():
    case = network([0.01, 0.01], [(0.01, {0: 0.8, 1: 0.7})] * 6), present(6)
    assert told(*case).belief.marginals()[0, 0] == pytest.approx(0.693484, abs=1e-6)
    assert told(*case, "bp").belief.marginals()[0, 0] > 0.99


@pytest.mark.parametrize("inference", ["exact", "sampling", "bp"])
def test_a_finding_with_165_parents(inference):
    belief = told(network([0.01] * 165, [(0.01, dict.fromkeys(range(165), 0.5))]), present(1), inference).belief
    expected = 0.01 * (1 - 0.99 * 0.5 * 0.995**164) / (1 - 0.99 * 0.995**165)
    assert belief.marginals()[0] == pytest.approx([expected] * 165, abs=0.002 if inference == "sampling" else 1e-9)


@pytest.mark.parametrize("more", [{}, ONE])
def test_a_finding_with_no_parent_a_condition_with_no_finding_and_identical_findings(more):
    case = network([0.1, 0.2], [(0.1, {}), (0.1, {0: 0.7}), (0.1, {0: 0.7})], **more), present(3)
    assert told(*case).belief.marginals()[0] == pytest.approx(Reference(*case).marginals(), abs=1e-9)


@pytest.mark.parametrize("more", [{}, ONE])
def test_a_network_with_no_findings_is_done_at_once(more):
    progress = told(network([0.1, 0.2], [], **more))
    assert Strategy(RULES["information"], Stopping()).ask(progress, seeds_for(0)).reasons[0] == Reason.EXHAUSTED


@pytest.mark.parametrize("more", [{}, ONE])
def test_ties_go_to_the_first_item_and_none_is_given_twice(more):
    progress = told(network([0.3, 0.3], [(0.3, {0: 0.3})] * 3, **more))
    while not (advice := Strategy(RULES["information"], Stopping()).ask(progress, seeds_for(0))).reasons[0]:
        progress = progress.after((advice.items[0, 0], 0))
    assert (progress.items[0].tolist(), advice.reasons[0]) == ([0, 1, 2], Reason.EXHAUSTED)


@pytest.mark.parametrize("more", [{}, ONE])
def test_a_condition_comes_back_from_beyond_the_smallest_float(more):
    progress = told(network([0.5, 0.5], [(0.1, {0: 8 / 9})], **more)).after(*[(0, 0)] * 749)
    assert progress.belief.marginals()[0, 0] == 0
    assert progress.after(*[(0, 1)] * 751).belief.marginals()[0, 0] == pytest.approx(81 / 82, abs=1e-9)


@given(cases())
def test_absent_findings_raise_no_condition(case):
    document, _ = case
    belief = told(document, [(finding, 0) for finding in range(len(document["items"]))]).belief
    assert (belief.marginals()[0] <= np.array([each["prior"] for each in document["conditions"]]) + 1e-12).all()


@pytest.mark.parametrize("more", [{}, ONE])
def test_an_impossible_response_is_set_aside_and_its_conflict_named(more):
    document = network([0.1, 0.1], [(0, {0: 1}), (0.1, {1: 0.5}), (0, {0: 1})], **more)
    belief = told(document, responses := [(0, 1), (1, 0), (2, 0)]).belief
    assert (belief.conflicts[0], belief.marginals()[0, 0]) == (1, 1)
    assert conflicting(belief.model, responses) == [0, 2]


@pytest.mark.parametrize("count", range(2, 12))
def test_what_every_condition_causes_cannot_be_absent_by_rounding(count):
    document = network([1] * count, [(0, dict.fromkeys(range(count), 1))], exclusive=True)
    assert told(document, [(0, 0)]).belief.conflicts[0] == 1


@given(cases(with_certainties, hierarchy=True), st.sampled_from(["exact", "sampling", "bp", "max_product"]))
def test_certainties_never_give_nan(case, inference):
    progress = told(*case, inference)
    assert ((progress.belief.marginals() >= 0) & (progress.belief.marginals() <= 1)).all()
    assert 0 < progress.belief.decisions()[0].probability <= 1
    assert all(np.isfinite(rule(progress, seeds_for(0))).all() for rule in [*RULES.values(), about(0)])


def test_a_cycle_of_implied_findings_is_named():
    document = network([0.1], [(0.1, {})] * 2)
    document["items"][0]["implies"], document["items"][1]["implies"] = ["f1"], ["f0"]
    with pytest.raises(InvalidError, match="cycle: f0 → f1 → f0"):
        samples.model(document)
