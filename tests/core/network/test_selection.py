"""Selection and stopping."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.network_samples import random_network
from core.network import multiple
from core.network.selection import RULES, about
from core.progress import seeds_for
from core.selection import information
from core.simulation import simulate
from core.stopping import Reason, Stopping
from core.strategy import Strategy
from tests import samples
from tests.brute_force import entropy
from tests.core.network.reference import Reference, cases, network, told, valued_cases, with_certainties

SEEDS = seeds_for(0)
DEFAULT = Strategy(information, Stopping(0.95, information=0.001))
small = cases(most=5) | cases(with_certainties, most=5) | cases(exclusive=True) | valued_cases(with_certainties)


@given(small)
def test_information_and_the_reports_metrics(case):
    progress, expected = told(*case), Reference(*case)
    scores = {name: rule(progress, SEEDS)[0] for name, rule in RULES.items()}
    now, top = entropy(expected.posterior.values()), max(expected.posterior.values())
    for place in range(len(expected.items)):
        gain, after = expected.information(place), expected.after(place)
        assert scores["information"][place] == scores["mean_entropy"][place] == pytest.approx(gain, abs=1e-9)
        if gain > 1e-5:
            worst = max(entropy(then.values()) for _, then in after)
            tops = [max(then.values()) / top for _, then in after]
            assert math.log(scores["worst_entropy"][place]) == pytest.approx(now - worst, abs=1e-7)
            assert scores["worst_probability"][place] == pytest.approx(min(tops))
            assert scores["mean_probability"][place] == pytest.approx(np.dot([p for p, _ in after], tops))
        elif len(after) == 1:
            assert max(abs(score[place]) for score in scores.values()) < 1e-9


@given(small, st.data())
def test_the_target_rule_is_the_information_about_one_condition(case, data):
    expected = Reference(*case)
    target = data.draw(st.integers(0, len(expected.names) - 1))
    wanted = [expected.information(place, about=f"c{target}") for place in range(len(expected.items))]
    assert about(target)(told(*case), SEEDS)[0, : len(wanted)] == pytest.approx(wanted, abs=1e-9)


def exact_and_drawn(monkeypatch, rule, *case):
    exact = rule(told(*case), SEEDS)[0]
    monkeypatch.setattr(multiple, "_SMALL", 0)
    progress = told(*case)
    assert progress.belief.posterior.quality.scores_from_draws
    return exact, rule(progress, SEEDS)[0]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("rule", [information, about(0)])
def test_scores_from_draws_are_near_the_exact_ones(rule, seed, monkeypatch):
    document = random_network(12, 60, 3, (0.6, 0.95), (0.02, 0.1), 0.02, seed)
    exact, drawn = exact_and_drawn(monkeypatch, rule, document, [(0, 1), (1, 1), (2, 0), (3, 1), (4, 0)])
    assert drawn == pytest.approx(exact, abs=0.05)
    assert np.std(drawn - exact) < 0.015
    assert exact[drawn.argmax()] > 0.9 * exact.max()


@pytest.mark.parametrize("rule", [information, about(0)])
@pytest.mark.parametrize("link", [0, 0.5])
def test_a_condition_too_rare_to_be_drawn_is_still_scored(rule, link, monkeypatch):
    document = network([1e-5, 0.3], [(0.1, {0: link, 1: 0.8}), (0.01, {0: 0.9})])
    exact, drawn = exact_and_drawn(monkeypatch, rule, document, [(0, 1)])
    assert drawn[1] == pytest.approx(exact[1], rel=0.02)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("limit", [14, 0], ids=["exact scores", "scores from draws"])
def test_irrelevant_queries_are_never_offered_on_zero_one_networks(rule, limit, monkeypatch):
    monkeypatch.setattr(multiple, "_SMALL", limit)
    for seed in range(5):
        document = random_network(6, 14, 2, (1, 1), (0.001, 0.4), 0, seed)
        truth = {f"c{place}" for place in np.random.default_rng(seed).choice(6, 2)}
        progress, responses = told(document), []
        while not (advice := Strategy(RULES[rule], Stopping()).ask(progress, SEEDS)).reasons[0]:
            item = int(advice.items[0, 0])
            assert len(Reference(document, responses).after(item)) == 2
            responses.append((item, int(bool(truth & document["items"][item]["links"].keys()))))
            progress = progress.after(responses[-1])
        final = Reference(document, responses)
        assert all(len(final.after(item)) == 1 for item in range(14))


def test_what_the_hierarchy_implies_is_not_offered():
    document = network([0.2], [(0.05, {0: 0.5})] * 4)
    document["items"][1]["implies"], document["items"][2]["implies"] = ["f0"], ["f1"]
    for response in [(2, 1), (0, 0)]:
        assert told(document, [response]).belief.candidates().open[0].tolist() == [False, False, False, True]


def watched(others):
    """c0 is plain from f0; c1 can't be missed, and only f2 tests it; the others have a telling finding each."""
    findings = [(1e-4, {0: 0.9}), (0.01, {0: 0.9}), (0.3, {1: 0.95})]
    findings += [(0.001, {0: 0.3, 2 + other: 0.99}) for other in range(others)]
    document = network([0.3, 0.01] + [0.001] * others, [*findings, (0.001, {2: 0.99})])
    document["conditions"][1]["cant_miss"] = 0.002
    return document


@pytest.mark.parametrize("others", [1, 20], ids=["exact scores", "scores from draws"])
def test_a_cant_miss_condition_blocks_the_stop_and_then_directs_selection(others):
    document, strategy = watched(others), Strategy(information, Stopping(0.95))
    progress = told(document, [(0, 1)])
    advice = strategy.ask(progress, SEEDS)
    assert progress.belief.confidence()[0] > 0.95
    assert (advice.reasons[0], advice.items[0, 0]) == (Reason.NONE, 2)
    assert strategy.ask(progress.after((2, 0)), SEEDS).reasons[0] == Reason.PROBABILITY
    cannot_do = progress.after((2, None))
    assert strategy.ask(cannot_do, SEEDS).reasons[0] == Reason.PROBABILITY
    assert cannot_do.belief.marginals()[0, 1] > 0.002


@pytest.mark.parametrize("prior", [0.01, 0.2, 0.85])
@pytest.mark.parametrize("outcome", [0, 1])
def test_the_noise_of_draws_does_not_pass_for_a_way_to_move_a_cant_miss_condition(prior, outcome):
    document = random_network(60, 400, 6, (0.3, 0.9), (0.1, 0.1), 0.01)
    document["conditions"] += [{"id": "grave", "prior": prior, "cant_miss": 0.001}, {"id": "mild", "prior": 0.5}]
    document["items"].append({"id": "sign", "leak": 0.3, "links": {"grave": 0.5, "mild": 0.5}})
    belief = told(document, [(0, 1), (1, 1), (400, outcome)]).belief
    assert not belief.pressing(np.array([0]))[belief.candidates().open].any()


@pytest.mark.parametrize("more", [{}, {"exclusive": True, "unlisted": 0.99}])
def test_none_of_these_ends_a_case_only_when_nothing_informs(more):
    document = network([0.005, 0.005], [(0.01, {0: 0.9}), (0.01, {1: 0.9}), (0.01, {}), (0.01, {})], **more)
    progress = told(document, [(2, 0)])
    assert progress.belief.posterior.none[0] > 0.98
    assert DEFAULT.ask(progress, SEEDS).reasons[0] == Reason.NONE
    progress = progress.after((0, 0), (1, 0))
    assert DEFAULT.ask(progress, SEEDS).reasons[0] == Reason.UNINFORMATIVE
    assert progress.belief.decisions()[0].label.holds == ()


@pytest.mark.parametrize(("conditions", "more"), [(6, {}), (16, {}), (8, {"exclusive": True, "unlisted": 0.2})])
def test_simulated_decisions_are_right_as_often_as_they_claim(conditions, more):
    model = samples.model(random_network(conditions, 20, 3, (0.4, 0.9), (0.05, 0.15), 0.05) | more)
    trials = list(simulate(model, Strategy(information, Stopping(0.9, max_items=6)), 1000, seed=0))
    claimed = np.array([trial.run.decision.probability for trial in trials])
    right = np.array([trial.run.decision.label == trial.reference for trial in trials])
    for half in np.array_split(claimed.argsort(), 2):
        assert abs((right - claimed)[half].sum()) < 3.5 * math.sqrt((claimed * (1 - claimed))[half].sum())
