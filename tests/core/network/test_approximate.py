"""Sampling, belief propagation and max-product."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.network_samples import random_network
from core.network import propagation
from tests.brute_force import chances
from tests.core.network.reference import Reference, network, told

POSITIVES = [(finding, 1) for finding in range(25)]


@st.composite
def trees(draw):
    """Each finding joins one earlier condition to new ones."""
    size, findings = 1, []
    for new in draw(st.lists(st.integers(0, 2), min_size=1, max_size=4)):
        parents = [draw(st.integers(0, size - 1)), *range(size, size + new)]
        findings.append((draw(chances), {parent: draw(chances) for parent in parents}))
        size += new
    responses = [(place, draw(st.sampled_from([1, 1, 0]))) for place in range(len(findings))]
    return network([draw(chances) for _ in range(size)], findings), responses


@given(trees())
def test_belief_propagation_is_exact_on_trees(case):
    belief = told(*case, "bp").belief
    assert belief.posterior.quality.converged
    assert belief.marginals()[0] == pytest.approx(Reference(*case).marginals(), abs=1e-6)


@given(trees())
def test_max_product_gives_normalised_max_marginals_on_trees(case):
    belief, expected = told(*case, "max_product").belief, Reference(*case)
    on, off = (
        np.array([max(p for state, p in expected.combinations().items() if (c in state) == x) for c in expected.names])
        for x in (True, False)
    )
    assert belief.posterior.quality.converged
    assert belief.marginals()[0] == pytest.approx(on / (on + off), abs=1e-6)


@pytest.mark.parametrize("inference", ["bp", "max_product"])
def test_messages_that_have_not_settled_are_reported(inference, monkeypatch):
    monkeypatch.setattr(propagation, "_ITERATIONS", 2)
    belief = told(network([0.01, 0.01], [(0.01, {0: 0.8, 1: 0.7})] * 6), POSITIVES[:6], inference).belief
    assert (belief.exact, belief.posterior.quality.converged) == (False, False)


@pytest.mark.parametrize("inference", ["bp", "max_product"])
@pytest.mark.parametrize("seed", range(3))
def test_messages_settle_on_fully_connected_networks(inference, seed):
    document = random_network(12, 25, 12, (0.01, 0.6), (0.1, 0.1), 0.02, seed)
    belief = told(document, [(finding, int(finding < 15)) for finding in range(25)], inference).belief
    assert belief.posterior.quality.converged


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("parents", "links", "priors", "leak"),
    [
        (3, (0.6, 0.95), (0.1, 0.1), 0.02),
        (4, (0.9, 0.999), (0.001, 0.01), 1e-4),
        (6, (0.05, 0.3), (0.01, 0.1), 0.01),
        (16, (0.05, 0.95), (0.001, 0.01), 0.001),
    ],
)
def test_sampling_is_near_exact_with_25_positives(parents, links, priors, leak, seed):
    document = random_network(16, 25, parents, links, priors, leak, seed)
    sampled, exact = (told(document, POSITIVES, inference).belief for inference in ("sampling", "exact"))
    assert (sampled.exact, sampled.posterior.quality.converged, exact.exact) == (False, True, True)
    assert sampled.marginals() == pytest.approx(exact.marginals(), abs=0.02)
    assert sampled.decisions()[0].probability == pytest.approx(exact.decisions()[0].probability, abs=0.03)


def test_sampling_is_taken_beyond_exact_reach_and_repeats_itself():
    document = random_network(40, 25, 30, (0.1, 0.9), (0.02, 0.02), 0.01)
    belief, again = (told(document, POSITIVES).belief for _ in range(2))
    assert not belief.exact
    assert belief.marginals().sum() > 1
    assert (belief.marginals() == again.marginals()).all()
