import json
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given, settings

from app.instruments.documents import parse
from app.instruments.instrument import Instrument
from benchmarks.planning import random_problem
from core.losses import ZeroOne
from core.planning import rules
from core.planning.problem import Problem
from core.planning.risk import bayes_risk
from core.planning.rollout import by_information
from core.planning.search import Search
from core.planning.solution import Solution, solve
from core.progress import Progress, seeds_for
from core.selection import information
from core.stopping import Stopping
from core.strategy import Strategy
from tests.core.planning.exhaustive import least_risk, problems


def diamond(epsilon):
    document = json.loads((files("app.examples") / "diamond.json").read_text("utf-8"))
    document["states"][2]["prior"] = epsilon
    return Problem(Instrument(parse(document)).model, ZeroOne())


@pytest.mark.parametrize(("epsilon", "risk", "first"), [(1e-6, 0.0928580944, "e1"), (1e-3, 0.0935320360, "eB")])
def test_example_1_of_ferguson_and_tatsuoka(epsilon, risk, first):
    problem = diamond(epsilon)
    found = solve(problem)
    assert found.proven
    assert (found.lower_bound, found.risk) == pytest.approx((risk, risk), abs=1e-9)
    assert problem.model.item_name(found.first) == first


def test_the_optimum_is_not_ordered():
    """Success at the top is followed by the experiment for B, which is below it."""
    problem = diamond(1e-6)
    tree = solve(problem).tree(5, 2)
    failure, success = tree.branches
    assert [problem.model.item_name(step.item) for step in (tree, success)] == ["e1", "eB"]
    assert (failure.item, failure.decision.label.names) == (None, ("A",))


@pytest.mark.parametrize(("epsilon", "risk"), [(1e-6, 0.0928580944), (1e-3, 0.0938077795)])
def test_the_risk_of_their_alternating_strategy(epsilon, risk):
    def alternating(progress, _):
        scores = np.zeros((len(progress.items), 3))
        going = (progress.outcomes == (np.arange(progress.given) % 2 == 0)).all(axis=1)
        scores[going, 1 if progress.given % 2 else 2] = 1
        return scores

    found = bayes_risk(diamond(epsilon), Strategy(alternating, Stopping()))
    assert found == pytest.approx((risk,) * 3, abs=1e-9)


@settings(max_examples=120)
@given(problems())
def test_the_solution_is_that_of_exhaustive_search(case):
    problem, instrument = case
    least, found = least_risk(problem, instrument), solve(problem)
    assert found.proven
    assert (found.lower_bound, found.risk) == pytest.approx((least, least), abs=1e-8)
    assert problem.risks(problem.root, problem.max_items)[0][0] <= least + 1e-12
    hurried = solve(problem, lambda _: False)
    assert hurried.lower_bound - 1e-12 <= least <= hurried.risk + 1e-12
    stop = Stopping(min_items=0, max_items=problem.max_items, cost=True)
    followed = Strategy(rules.Optimal(problem), stop, problem.loss)
    if not instrument.bank_rules.enemies:
        assert bayes_risk(problem, followed) == pytest.approx((least,) * 3, abs=1e-8)


@settings(max_examples=30)
@given(problems())
def test_optimal_stopping_is_that_of_exhaustive_search(case):
    problem, instrument = case
    problem = Problem(problem.model, problem.loss, problem.max_items)
    strategy = Strategy(information, Stopping())

    def choose(progress):
        advice = strategy.ask(progress, seeds_for(0))
        return [] if advice.reasons[0] else advice.items[0].tolist()

    least = least_risk(problem, instrument, choose=choose)
    assert bayes_risk(problem, strategy, optimal_stopping=True)[:2] == pytest.approx((least, least), abs=1e-9)


@pytest.mark.parametrize("seed", [1, 4])
def test_both_bounds_hold_wherever_the_search_is_left(seed):
    problem = random_problem(seed)
    least, search = solve(problem).risk, Search(problem, problem.root, problem.max_items)
    gaps = []
    for limit in 4 ** np.arange(8, 13):
        search.run(lambda work, limit=limit: work < limit)
        assert search.low - 1e-9 <= least <= search.high + 1e-9
        gaps.append(search.high - search.low)
    assert gaps[0] > 0.01
    assert gaps == sorted(gaps, reverse=True)


def test_an_unfinished_solution_has_the_risk_that_it_states():
    problem = random_problem(4)
    played = by_information(problem, lambda: True)
    assert played[0] == pytest.approx(
        bayes_risk(problem, Strategy(information, Stopping()), optimal_stopping=True).high
    )
    for found in solve(problem, lambda work: work < 200_000), Solution(problem, played[1], played[0], 0, False):
        assert not found.proven
        assert risk_along(problem, found.tree(10**6, 99), Progress.start(problem.model)) == pytest.approx(found.risk)


def risk_along(problem, step, progress):
    if step.item is None:
        return step.reach * problem.loss.risk(progress.belief)[0]
    outcomes = problem.enumeration.outcomes
    following = (risk_along(problem, one, progress.after((step.item, outcomes[one.row]))) for one in step.branches)
    return step.reach * problem.item_costs[step.item] + sum(following)


def test_a_tree_that_is_cut_is_bounded_and_estimated():
    problem, strategy = random_problem(4), Strategy(information, Stopping(probability=0.95))
    whole, cut = bayes_risk(problem, strategy), bayes_risk(problem, strategy, width=64)
    assert cut.low < whole.low == whole.high < cut.high
    assert cut.estimate == pytest.approx(whole.high, rel=0.1)
    broken_off = bayes_risk(problem, strategy, going=lambda seen: seen < 10)
    assert broken_off.low < whole.high < broken_off.high
    assert broken_off.estimate is None
