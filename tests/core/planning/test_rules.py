import numpy as np
import pytest
from hypothesis import given, settings

from benchmarks import planning
from core.losses import ZeroOne
from core.planning import rules
from core.planning.problem import Problem
from core.planning.risk import bayes_risk
from core.planning.rollout import by_information
from core.progress import Progress, seeds_for
from core.stopping import Stopping
from core.strategy import Strategy
from tests import samples
from tests.core.planning.exhaustive import least_risk, outcomes_of, problems

SEED = seeds_for(0)


def test_lookahead_closes_half_of_the_gap_to_the_optimum():
    results = [planning.risks(planning.random_problem(seed)) for seed in (1, 2, 3)]
    assert 0.5 <= planning.gap_closed(results) <= 1 + 1e-9


@settings(max_examples=30)
@given(problems())
def test_lookahead_is_no_worse_than_the_rule_that_it_plays_out(case):
    problem = Problem(case[0].model, case[0].loss, case[0].max_items)
    stop = Stopping(min_items=0, max_items=problem.max_items, cost=True)
    strategy = Strategy(rules.lookahead(problem), stop, problem.loss)
    assert bayes_risk(problem, strategy).high <= by_information(problem, lambda: True)[0] + 1e-6


@settings(max_examples=30)
@given(problems())
def test_optimal_stays_optimal_off_its_plan(case):
    problem, instrument = case
    rule = rules.Optimal(problem)
    for outcome in (None, 1):
        progress = Progress.start(problem.model).after((0, outcome))
        if progress.given < problem.max_items:
            advice = Strategy(rule, Stopping(min_items=0, cost=True)).ask(progress, SEED)
            risk, item = problem.loss.risk(progress.belief)[0], advice.items[0, 0]
            if not advice.reasons[0]:
                following = outcomes_of(problem.model, progress, item)
                risk = problem.item_costs[item] + sum(p * least_risk(problem, instrument, on) for p, on in following)
            assert risk == pytest.approx(least_risk(problem, instrument, progress), abs=1e-8)


@pytest.mark.parametrize("make", [rules.Optimal, rules.lookahead])
def test_scores_depend_neither_on_the_order_of_responses_nor_on_earlier_calls(make):
    problem = planning.random_problem(1)
    start, told = Progress.start(problem.model), [(0, 1), (1, 0), (2, 1)]
    used = make(problem)
    for length in range(3):
        used(start.after(*told[: length + 1]), SEED)
    batch = Progress.start(problem.model, 2).tell(np.array([[2, 1, 0], [0, 0, 0]]), np.array([[1.0, 0, 1], [1, 1, 1]]))
    assert used(batch, seeds_for(0, 2))[0].tolist() == make(problem)(start.after(*told), SEED)[0].tolist()


@pytest.mark.parametrize("make", [rules.Optimal, rules.lookahead])
def test_a_plan_that_must_go_on_gives_the_most_telling_item(make):
    document = samples.skills("a", "aa")
    document["items"][0] |= {"guess": 0.45, "slip": 0.45}
    instrument = samples.instrument(document)
    problem = Problem(instrument.model, ZeroOne(0))
    advice = Strategy(make(problem), Stopping(cost=True)).ask(Progress.start(problem.model), SEED)
    assert (advice.items[0, 0], advice.reasons[0]) == (1, 0)


def test_a_replay_gives_a_repeatable_item_once():
    problem = planning.random_problem(3)
    start = Progress.start(problem.model)
    once = Progress(start.belief.limited_to(start.belief.candidates().open), start.items, start.outcomes)
    assert set(problem.nodes_of(once).left[0]) == {1}
    rule = rules.Optimal(problem)
    assert 0 < rule(once, SEED).max() < rule(start, SEED).max()
