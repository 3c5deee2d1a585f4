"""The engine against the definitions."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import selection
from core.poset.selection import RULES, pwkl
from core.poset.transform import superset_sums
from core.progress import Progress, seeds_for
from tests import brute_force, samples


def told(document, responses):
    progress = Progress.start(samples.model(document))
    for response in responses:
        progress = progress.after(response)
    return progress


@settings(max_examples=200)
@given(brute_force.cases())
def test_posterior_of_merged_states_and_marginals(case):
    belief, expected = told(*case).belief, brute_force.posterior(*case)
    groups = brute_force.merged(case[0], expected)
    found = [estimate.probability for estimate in belief.likeliest(1000)[0]]
    assert found == pytest.approx(sorted(groups.values(), reverse=True), abs=1e-9)
    marginals = [sum(p for state, p in expected.items() if feature in state) for feature in belief.model.features]
    assert belief.marginals()[0] == pytest.approx(marginals, abs=1e-9)


@given(brute_force.cases())
def test_the_decision_claims_only_what_all_the_likeliest_states_share(case):
    groups = brute_force.merged(case[0], brute_force.posterior(*case))
    top = max(groups.values())
    likeliest = [state for group, chance in groups.items() if chance >= top * (1 - 1e-9) for state in group]
    [decision] = told(*case).belief.decisions()
    assert decision.probability == pytest.approx(sum(map(brute_force.posterior(*case).get, likeliest)), abs=1e-9)
    assert set(decision.label.holds) == frozenset.intersection(*likeliest)
    assert set(decision.label.undetermined) == frozenset.union(*likeliest) - set(decision.label.holds)


@given(brute_force.cases())
def test_information_is_the_expected_fall_in_entropy_and_gdi_the_variance(case):
    document, responses = case
    now, progress = brute_force.posterior(*case), told(*case)
    information, gdi = (rule(progress, seeds_for(0))[0] for rule in (selection.information, RULES["gdi"]))
    for place, item in enumerate(document["items"]):
        mean = sum(p * brute_force.success(item, state) for state, p in now.items())
        after = [
            brute_force.entropy(brute_force.posterior(document, [*responses, (place, x)]).values()) for x in (0, 1)
        ]
        fall = brute_force.entropy(now.values()) - (1 - mean) * after[0] - mean * after[1]
        assert information[place] == pytest.approx(fall, abs=1e-9)
        assert gdi[place] == pytest.approx(
            sum(p * (brute_force.success(item, s) - mean) ** 2 for s, p in now.items()), abs=1e-9
        )


@given(brute_force.cases())
def test_pwkl_weighs_divergence_from_a_likeliest_state(case):
    document, now = case[0], brute_force.posterior(*case)
    groups = brute_force.merged(document, now)

    def divergence(item, leader):
        p = brute_force.success(item, leader)
        others = ((weight, brute_force.success(item, state)) for state, weight in now.items())
        return sum(w * (p * math.log(p / q) + (1 - p) * math.log((1 - p) / (1 - q))) for w, q in others)

    leaders = [min(group) for group, chance in groups.items() if chance >= max(groups.values()) * (1 - 1e-9)]
    found = pwkl(told(*case), seeds_for(0))[0]
    assert any(
        found == pytest.approx([divergence(item, leader) for item in document["items"]], abs=1e-8) for leader in leaders
    )


@given(brute_force.cases(), st.integers(2, 4))
def test_a_batch_told_all_at_once_agrees_with_each_subject_alone(case, subjects):
    document, responses = case
    items = np.array([np.roll([item for item, _ in responses], shift) for shift in range(subjects)], np.intp)
    outcomes = np.array([[outcome for _, outcome in responses]] * subjects, float)
    batch = samples.model(document).prior(subjects).tell(items, outcomes)
    for subject in range(subjects):
        alone = told(document, zip(items[subject], outcomes[subject], strict=True)).belief
        assert batch.marginals()[subject] == pytest.approx(alone.marginals()[0], abs=1e-9)
        assert (batch.candidates().open[subject] == alone.candidates().open[0]).all()


@given(st.integers(0, 9), st.integers(0, 99))
def test_superset_sums(bits, seed):
    weights, subsets = np.random.default_rng(seed).random((2, 1 << bits)), np.arange(1 << bits)
    expected = [weights[:, subsets & subset == subset].sum(axis=1) for subset in subsets]
    assert superset_sums(weights) == pytest.approx(np.transpose(expected))


def test_twenty_skills_are_exact():
    """Ten pairs of skills that share no item are ten small instruments."""
    pairs = [(f"a{number}", f"b{number}") for number in range(10)]
    needs = [need for a, b in pairs for need in ([a], [a, b], [b])]
    outcomes = np.random.default_rng(1).integers(0, 2, 30).tolist()
    progress = told(samples.skills([name for pair in pairs for name in pair], needs), enumerate(outcomes))
    small = samples.skills("ab", ["a", "ab", "b"])
    for pair in range(10):
        responses = list(enumerate(outcomes[3 * pair : 3 * pair + 3]))
        expected = brute_force.posterior(small, responses)
        marginals = [sum(p for state, p in expected.items() if skill in state) for skill in "ab"]
        assert progress.belief.marginals()[0, 2 * pair : 2 * pair + 2] == pytest.approx(marginals, abs=1e-9)
        success = progress.belief.expect(selection.success)[0, 3 * pair + 1]
        assert success == pytest.approx(0.1 + 0.8 * expected[frozenset("ab")], abs=1e-9)
