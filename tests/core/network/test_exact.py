"""Exact inference against the definitions."""

from collections import Counter
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.network_samples import random_network
from core.logs import log_of
from core.network import chain, exact, multiple, search
from core.network.groups import DRAWS, Group, all_subsets
from core.progress import seeds_for
from tests import samples
from tests.core.network.reference import Reference, cases, network, told, with_certainties


def by_halves(group, generator):
    with patch.object(exact, "_STORED_CELLS", 0):
        return exact.by_findings(group, generator)


def by_chain(group, generator):
    return chain.solve(group, generator) or exact.by_conditions(group, generator)


METHODS = [exact.by_findings, by_halves, exact.by_conditions, by_chain]
every_method, every_way = (pytest.mark.parametrize("method", some) for some in (METHODS, [*METHODS, None]))


@contextmanager
def solving_by(method):
    """With None, all of the combinations are weighed at once, as on any small network."""
    with patch.object(exact, "solve", method), patch.object(multiple, "_SMALL", 0 if method else 14):
        yield


def assert_agrees(document, responses):
    belief, expected = told(document, responses).belief, Reference(document, responses)
    combinations = expected.combinations()
    ranked = sorted(combinations.values(), reverse=True)
    assert belief.exact
    assert belief.conflicts[0] == expected.conflicts
    assert belief.marginals()[0] == pytest.approx(expected.marginals(), abs=1e-9)
    assert belief.posterior.none[0] == pytest.approx(combinations[frozenset()], abs=1e-9)
    for count in (1, 5, 20):
        [found] = belief.likeliest(count)
        assert [p for _, p in found] == pytest.approx([p for p in ranked[:count] if p > 0], rel=1e-6, abs=1e-15)
        assert [p for _, p in found] == pytest.approx([combinations[frozenset(on.holds)] for on, _ in found], abs=1e-9)
    if combinations[frozenset()] < ranked[0] * 0.999:
        assert belief.confidence()[0] == pytest.approx(ranked[0], abs=1e-9)
    elif ranked[1] < ranked[0] * 0.999:
        assert belief.confidence()[0] == 0


@every_way
@given(case=cases() | cases(with_certainties) | cases(hierarchy=True) | cases(with_certainties, hierarchy=True))
@settings(max_examples=120)
def test_any_number_of_conditions(method, case):
    with solving_by(method):
        assert_agrees(*case)


@given(cases(exclusive=True) | cases(with_certainties, exclusive=True) | cases(exclusive=True, hierarchy=True))
@settings(max_examples=120)
def test_exactly_one_condition(case):
    assert_agrees(*case)


@every_way
@pytest.mark.parametrize("seed", range(3))
def test_priors_and_leaks_of_a_millionth_keep_their_digits(method, seed):
    with solving_by(method):
        assert_agrees(random_network(7, 13, 3, (0.1, 0.9), (1e-6, 1e-6), 1e-6, seed), [(f, 1) for f in range(13)])


def random_group(members, findings, seed):
    generator = np.random.default_rng(seed)
    links = generator.uniform(0.1, 0.99, (members, findings)) * (generator.random((members, findings)) < 0.3)
    links[np.arange(members + findings) % members, np.arange(members + findings) % findings] = 0.8
    priors = 10 ** generator.uniform(-6, -0.2, members)
    return Group(np.arange(members), np.log(priors), np.log1p(-priors), links, np.full(findings, 1e-3))


@pytest.mark.parametrize("seed", range(30))
def test_the_search_finds_likely_sets_that_were_never_drawn(seed):
    solution = exact.by_findings(random_group(14, 9, seed), np.random.default_rng(0))
    everything = np.sort(solution.log_probability(all_subsets(14)))[::-1]
    assert np.exp(everything).sum() == pytest.approx(1, abs=1e-9)
    assert search.likeliest(solution, 8)[1] == pytest.approx(everything[:8], abs=1e-9)


@every_method
@pytest.mark.parametrize(("seed", "findings"), [(0, 8), (1, 6), (2, 4), (3, 1)])
def test_a_groups_draws_follow_its_posterior(method, seed, findings):
    group, generator = random_group(6, findings, seed), np.random.default_rng(0)
    draws = np.vstack([method(group, generator).draws for _ in range(10)])
    expected = np.exp(exact.by_conditions(group, generator).log_probability(all_subsets(6))) * 10 * DRAWS
    assert (abs(np.bincount(draws @ 2 ** np.arange(6), minlength=64) - expected) < 4 * np.sqrt(expected) + 2).all()


@pytest.mark.parametrize("findings", range(1, 7))
def test_a_chain_of_many_members_keeps_its_digits_and_its_draws_hold_them_as_often_as_they_should(findings):
    group, generator = random_group(300, findings, findings), np.random.default_rng(0)
    found, expected = chain.solve(group, generator), exact.by_findings(group, generator)
    assert found.log_total == pytest.approx(expected.log_total, abs=1e-11)
    assert found.marginals == pytest.approx(expected.marginals, rel=1e-11, abs=0)
    counts = expected.marginals * DRAWS
    assert (abs(found.draws.sum(axis=0) - counts) < 4 * np.sqrt(counts) + 2).all()


def test_a_chain_draws_nothing_impossible():
    """The first member is certain and the second ruled out. One of the others must explain the second finding."""
    priors, links = np.array([1, 0, 1e-9, 1e-9]), np.array([[0.5, 0], [1, 1], [0.3, 1], [0, 1]])
    group = Group(np.arange(4), log_of(priors), log_of(1 - priors), links, np.zeros(2))
    assert np.unique(chain.solve(group, np.random.default_rng(0)).draws, axis=0).tolist() == [
        [1, 0, 0, 1],
        [1, 0, 1, 0],
    ]


def test_evidence_that_underflows_in_a_chain_is_still_solved():
    group = Group(np.arange(2), np.full(2, -400.0), np.zeros(2), np.eye(2), np.zeros(2))
    assert exact.solve(group, np.random.default_rng(0)).log_total == pytest.approx(-800)


@pytest.mark.parametrize("more", [{}, {"exclusive": True, "unlisted": 0.3}])
def test_a_beliefs_draws_follow_its_posterior(more):
    findings = [(0.05, {0: 0.8, 1: 0.6}), (0.1, {2: 0.7}), (0.1, {3: 0.5, 0: 0.3})]
    case = network([0.2, 0.3, 0.1, 0.4], findings, **more), [(0, 1), (1, 1), (2, 0)]
    belief = told(*case).belief
    counts = Counter(frozenset(label.holds) for label in belief.model.labels(belief.draw(seeds_for(0, 3000))[0]))
    for combination, p in Reference(*case).combinations().items():
        assert counts[combination] / 3000 == pytest.approx(p, abs=0.05)


def test_a_long_chain_of_present_findings_is_exact():
    """Sixty findings, each shared by two neighbours, against the product of transfer matrices."""
    document = network([0.1] * 61, [(0.02, {place: 0.8, place + 1: 0.6}) for place in range(60)])
    belief, prior = told(document, [(place, 1) for place in range(60)]).belief, np.array([0.9, 0.1])
    first = prior * np.linalg.matrix_power((1 - 0.98 * np.outer([1, 0.2], [1, 0.4])) * prior, 60).sum(axis=1)
    assert belief.exact
    assert belief.marginals()[0, 0] == pytest.approx(first[1] / first.sum(), abs=1e-9)


@given(cases(with_certainties, hierarchy=True) | cases(with_certainties, exclusive=True), st.integers(2, 4))
def test_a_batch_told_all_at_once_agrees_with_each_subject_alone(case, subjects):
    document, responses = case
    items = np.array([np.roll([item for item, _ in responses], shift) for shift in range(subjects)], np.intp)
    outcomes = np.array([[outcome for _, outcome in responses]] * subjects, float)
    batch = samples.model(document).prior(subjects).tell(items, outcomes)
    for subject in range(subjects):
        alone = told(document, zip(items[subject], outcomes[subject], strict=True)).belief
        if not alone.conflicts[0]:
            assert batch.marginals()[subject] == pytest.approx(alone.marginals()[0], abs=1e-9)
            assert (batch.candidates().open[subject] == alone.candidates().open[0]).all()


def test_twins_that_tie_are_undetermined():
    document = network([0.01, 0.01, 0.01], [(0.001, {0: 0.9, 1: 0.9}), (0.001, {2: 0.9})])
    [(label, _)] = told(document, [(0, 1), (1, 1)]).belief.decisions()
    assert (label.holds, label.undetermined) == (("c2",), ("c0", "c1"))
