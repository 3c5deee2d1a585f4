import math
import tracemalloc
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import ModelError
from core.losses import PerFeature
from core.planning import rules
from core.planning.problem import Problem
from core.planning.solution import solve
from core.pooling import rounds
from core.pooling.batch import Batch
from core.pooling.calls import Call, Thresholds
from core.pooling.model import Assay, PoolBelief, PoolModel
from core.pooling.rounds import Procedure
from core.pooling.simulation import dorfman, simulate
from core.poset.selection import RULES
from core.progress import Progress
from tests.brute_force import entropy

ASSAY = Assay(0.95, 0.99, 16)


def batch_of(priors, assay=ASSAY):
    return Batch(tuple(f"s{place}" for place in range(len(priors))), np.array(priors), assay)


def positive(assay, state, pool):
    r, n = sum(state[place] for place in pool), len(pool)
    return assay.sensitivity * r / (r + assay.dilution * (n - r)) if r else 1 - assay.specificity


def posterior(priors, assay, results):
    weights = {
        state: math.prod(prior if on else 1 - prior for prior, on in zip(priors, state, strict=True))
        * math.prod(abs(1 - x - positive(assay, state, pool)) for pool, x in results if x is not None)
        for state in product((0, 1), repeat=len(priors))
    }
    return {state: weight / sum(weights.values()) for state, weight in weights.items()}


@st.composite
def cases(draw):
    priors = draw(st.lists(st.floats(1e-4, 0.9), min_size=1, max_size=6))
    assay = Assay(draw(st.floats(0.6, 0.999)), draw(st.floats(0.6, 0.999)), 16, draw(st.sampled_from([0, 0.005, 0.3])))
    pools = st.sets(st.integers(0, len(priors) - 1), min_size=1).map(sorted).map(tuple)
    return priors, assay, draw(st.lists(st.tuples(pools, st.sampled_from([0, 1, None])), max_size=6))


def run(batch, procedure, outcome_of):
    results, rounds = [], []
    while pools := [pool for pool, _ in batch.ask(procedure, results, len(rounds), 0)]:
        results += [(pool, outcome_of(pool)) for pool in pools]
        rounds.append(pools)
    return rounds, batch.known(results).calls(procedure.thresholds)


@given(cases())
def test_posteriors_are_those_of_brute_force(case):
    priors, assay, results = case
    batch, truth = batch_of(priors, assay), posterior(*case)
    assert batch.known(results).marginals == pytest.approx(np.array([*truth.values()]) @ [*truth], abs=1e-9)
    likeliest = batch.likeliest(results, 2)
    assert [chance for _, chance in likeliest] == pytest.approx(sorted(truth.values())[:-3:-1], abs=1e-9)
    assert truth[tuple(int(place in likeliest[0][0]) for place in range(len(priors)))] == pytest.approx(likeliest[0][1])
    calls = np.array([Call.POSITIVE] + [Call.UNRESOLVED] * (len(priors) - 1))
    assert batch.chance_of(results, calls) == pytest.approx(sum(p for state, p in truth.items() if state[0]), abs=1e-9)


@given(cases())
def test_every_pool_is_scored_as_by_brute_force(case):
    priors, assay, results = case
    batch, truth = batch_of(priors, assay), posterior(*case)
    model = PoolModel.independent(batch.specimens, batch.priors, assay)
    belief = Progress.start(model).after(*((batch.coded(pool)[1], outcome) for pool, outcome in results)).belief
    for code, information in list(enumerate(belief.information()[0]))[1:]:
        pool = [place for place in range(len(priors)) if code >> place & 1]
        chances = [(weight, positive(assay, state, pool)) for state, weight in truth.items()]
        mean = sum(weight * p for weight, p in chances)
        noise = sum(weight * entropy([p, 1 - p]) for weight, p in chances)
        assert information == pytest.approx(entropy([mean, 1 - mean]) - noise, abs=1e-9)


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from([0, 0.005, 0.05, 0.4, 1]), min_size=1, max_size=24).filter(lambda p: not 9 < len(p) < 21),
    st.tuples(st.integers(1, 6), st.integers(1, 6), st.integers(1, 5), st.integers(1, 30), st.booleans()),
    st.randoms(use_true_random=False),
)
def test_limits_are_kept_and_nobody_is_called_untested(priors, limits, random):
    size, most_rounds, aliquots, a_round, confirm = limits
    batch, told = batch_of(priors, ASSAY._replace(max_pool=size)), []

    def outcome_of(pool):
        told.append((pool, random.choice([0, 0, 0, 1, None])))
        return told[-1][1]

    rounds, calls = run(
        batch, Procedure(RULES["information"], Thresholds(confirm=confirm), most_rounds, aliquots, a_round), outcome_of
    )
    assert 1 <= len(rounds) <= most_rounds
    assert max(map(len, rounds)) <= a_round
    assert max(len(pool) for pool, _ in told) <= size
    assert np.bincount(np.concatenate([pool for pool, _ in told])).max() <= aliquots
    for place, call in enumerate(calls):
        assert call == Call.UNRESOLVED or any(place in pool and outcome is not None for pool, outcome in told)
        assert call != Call.POSITIVE or any(place in pool and outcome == 1 for pool, outcome in told)
        assert not (confirm and call == Call.POSITIVE) or ((place,), 1) in told


@pytest.mark.parametrize("rule", ["information", "halving", "random", "fixed"])
def test_every_rule_finds_the_positive_specimen(rule):
    _, calls = run(batch_of([0.05] * 6), Procedure(RULES[rule]), lambda pool: float(4 in pool))
    assert calls.tolist() == [Call.NEGATIVE] * 4 + [Call.POSITIVE, Call.NEGATIVE]


def test_the_planner_serves_pools():
    batch = batch_of([0.1] * 3, Assay(1, 1))
    model = PoolModel.independent(batch.specimens[:2], batch.priors[:2], batch.assay)
    dear = PerFeature(model.features, np.full(2, 1000.0), np.full(2, 1000.0))
    # Both together; if positive, one alone; if that is positive too, the other.
    assert solve(Problem(model, dear)).risk == pytest.approx(1 + 0.19 + 0.1)
    model = PoolModel.independent(batch.specimens, batch.priors, batch.assay)
    planner = rules.Optimal(Problem(model, PerFeature(model.features, np.full(3, 1000.0), np.full(3, 1000.0))))
    rounds, calls = run(batch, Procedure(planner=planner), lambda pool: float(2 in pool))
    assert (rounds[0], calls.tolist()) == ([(0, 1, 2)], [Call.NEGATIVE, Call.NEGATIVE, Call.POSITIVE])


def test_an_invalid_pool_is_not_offered_again_and_says_nothing():
    batch, whole = batch_of([0.02] * 8), tuple(range(8))
    assert batch.ask(Procedure(), [], 0, 0)[0][0] == whole
    assert whole not in dict(batch.ask(Procedure(), [(whole, None)], 1, 0))
    assert batch.known([(whole, None)]).marginals == pytest.approx([0.02] * 8)


def test_a_specimen_alone_is_tried_once_more_after_an_invalid_result():
    outcomes = iter([None, 0.0, 0.0])
    rounds, calls = run(batch_of([0.02]), Procedure(pools_a_round=1), lambda _: next(outcomes))
    assert (len(rounds), calls.tolist()) == (3, [Call.NEGATIVE])
    rounds, calls = run(batch_of([0.02]), Procedure(pools_a_round=1), lambda _: None)
    assert (len(rounds), calls.tolist()) == (2, [Call.UNRESOLVED])


def test_no_assays_go_on_specimens_that_cannot_be_confirmed():
    confirming = Procedure(thresholds=Thresholds(confirm=True))
    rounds, calls = run(batch_of([0.97] * 2), confirming, lambda pool: 1.0 if pool[1:] else None)
    assert (len(rounds) <= 3, calls.tolist()) == (True, [Call.UNRESOLVED] * 2)


@pytest.mark.parametrize("prior", [0.999, 1])
def test_nobody_is_positive_on_a_prior_against_negative_results(prior):
    assert run(batch_of([prior]), Procedure(), lambda _: 0.0)[1].tolist() == [Call.NEGATIVE]
    assert run(batch_of([prior]), Procedure(), lambda _: 1.0)[1].tolist() == [Call.POSITIVE]


@pytest.mark.parametrize("dilution", [0, 0.05])
@pytest.mark.parametrize("miss", [0.025, 0.15])
def test_no_positive_is_cleared_more_often_than_miss(miss, dilution):
    priors, assay = [0.02, 0.1, 0.4], Assay(0.85, 0.95, 16, dilution)
    batch, procedure = batch_of(priors, assay), Procedure(thresholds=Thresholds(miss=miss), max_rounds=4, max_pools=7)
    states = posterior(priors, assay, [])

    def cleared(results, done, weights):
        pools = [pool for pool, _ in batch.ask(procedure, results, done, 0)]
        if not pools:
            return weights @ [*states] * (batch.known(results).calls(procedure.thresholds) == Call.NEGATIVE)
        chances = np.array([[positive(assay, state, pool) for pool in pools] for state in states])
        return sum(
            cleared(
                [*results, *zip(pools, told, strict=True)], done + 1, weights * abs(1 - chances - told).prod(axis=1)
            )
            for told in product((0.0, 1.0), repeat=len(pools))
        )

    assert 0 < max(cleared([], 0, np.array([*states.values()])) / priors) <= miss


@pytest.mark.parametrize(
    ("prior", "assay", "most"),
    [
        (0.3, ASSAY, 8),
        (0.1, ASSAY._replace(dilution=0.005), 8),
        (0.02, ASSAY._replace(max_pool=3), 6),
        (0.05, ASSAY, 16),
    ],
)
def test_a_round_of_many_pools_is_planned_in_groups_and_leaves_nobody_out(prior, assay, most, monkeypatch):
    weighed, about = [], PoolBelief.about
    monkeypatch.setattr(PoolBelief, "about", lambda belief, kept: weighed.append(kept.sum()) or about(belief, kept))
    pools = batch_of([prior] * 20, assay).ask(Procedure(max_rounds=1), [], 0, 0)
    assert {place for pool, _ in pools for place in pool} == set(range(20))
    assert max(weighed) <= most


def test_many_unlike_blocks_are_planned_in_halves_where_a_positive_is_likely():
    def largest(priors):
        return max(len(pool) for pool, _ in batch_of(priors).ask(Procedure(), [], 0, 0))

    assert largest(np.linspace(0.04, 0.05, 208)) == 8 < largest([0.04] * 208)
    assert largest(np.linspace(0.01, 0.02, 208)) == 16


def test_many_unlike_blocks_with_dilution_share_plans_but_not_probabilities(monkeypatch):
    plans, plan = [], rounds.plan
    monkeypatch.setattr(rounds, "plan", lambda *given: plans.append(1) or plan(*given))
    priors = np.linspace(0.0101, 0.0139, 208)
    batch = batch_of(priors, ASSAY._replace(dilution=0.02))
    pools = [pool for pool, _ in batch.ask(Procedure(max_rounds=1), [], 0, 0)]
    assert (len(plans), set().union(*pools)) == (1, set(range(208)))
    assert batch.known([]).marginals == pytest.approx(priors)


def test_twenty_specimens_are_planned_in_bounded_memory():
    tracemalloc.start()
    try:
        batch_of([0.01] * 20, Assay(0.95, 0.99)).ask(Procedure(max_rounds=1), [], 0, 0)
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (kept < 80e6, peak < 350e6) == (True, True)


def test_a_result_that_a_perfect_assay_cannot_give_is_set_aside():
    known = batch_of([0.1] * 2, Assay(1, 1)).known([((0, 1), 0), ((0,), 1)])
    assert (known.conflicts, known.marginals.tolist()) == (1, [0, 0])


def test_blocks_gather_like_risks_and_share_no_pool():
    batch = batch_of([0.01, 0.2] * 12)
    assert [block.tolist() for block in batch.blocks] == [[*range(0, 24, 2)], [*range(1, 24, 2)]]
    assert batch.known([((1,), 1)]).marginals[:3] == pytest.approx([0.01, 0.19 / 0.198, 0.01])
    with pytest.raises(ModelError, match="s0 and s1 cannot share"):
        batch.known([((0, 1), 0)])


@pytest.mark.parametrize(("prevalence", "assays"), [(0.01, 0.199), (0.02, 0.275), (0.05, 0.423), (0.1, 0.583)])
def test_dorfman_is_as_bingroup2_has_it(prevalence, assays):
    assert dorfman(ASSAY, prevalence).assays == pytest.approx(assays, abs=5e-4)


@pytest.mark.parametrize(
    ("size", "prevalence", "procedure", "assays", "sensitivity"),
    [
        (16, 0.02, Procedure(), 0.275, 0.99),
        (16, 0.005, Procedure(), 0.275, 0.99),
        (16, 0.02, Procedure(thresholds=Thresholds(miss=0.15)), 0.19, 0.93),
        (96, 0.02, Procedure(max_rounds=5), 0.275, 0.95),
    ],
)
def test_fewer_assays_than_dorfman_and_fewer_misses(size, prevalence, procedure, assays, sensitivity):
    runs = list(simulate(batch_of([prevalence] * size), procedure, math.ceil(50_000 / size), 0))
    calls, truth = np.array([one.calls for one in runs]), np.array([one.truth for one in runs])
    assert sum(one.pools for one in runs) / truth.size < assays
    assert (calls[truth] != Call.NEGATIVE).mean() >= sensitivity
    assert (calls[~truth] != Call.POSITIVE).mean() >= 0.999
    assert (calls == Call.UNRESOLVED).mean() <= 0.025
