from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.belief import Label
from core.network import multiple
from tests.core.network.reference import Reference, cases, network, told, valued_cases, with_certainties

either_kind = cases(with_certainties, most=5) | cases(with_certainties, exclusive=True) | valued_cases(with_certainties)


@given(either_kind)
def test_the_enumeration_gives_the_posterior_and_the_chance_of_each_finding(case):
    belief, reference = told(*case).belief, Reference(*case)
    enumeration, [weights] = belief.model.enumeration, belief.weights()
    assert enumeration.has @ weights == pytest.approx(reference.marginals(), abs=1e-9)
    by_class = enumeration.by_class(weights)
    for number, probability in enumerate(by_class):
        has = enumeration.has[:, enumeration.classes == number]
        on = frozenset(name for name, row in zip(reference.names, has, strict=True) if row.all())
        assert probability == pytest.approx(reference.combinations()[on], abs=1e-9)
    for place in range(len(reference.items)):
        chances = sum(p * np.array(reference.chances(place, state)) for state, p in reference.posterior.items())
        rows = enumeration.item_of == place
        assert enumeration.outcomes[rows].tolist() == list(range(len(chances)))
        assert enumeration.chances[rows] @ weights == pytest.approx(chances, abs=1e-9)


@pytest.mark.parametrize("small", [14, 0], ids=["at once", "by groups"])
@given(either_kind, st.lists(st.sampled_from(["in", "out", "either"]), min_size=7, max_size=7))
def test_any_label_gets_its_probability(small, case, sides):
    reference = Reference(*case)
    holds, either = (
        tuple(n for n, s in zip(reference.names, sides, strict=False) if s == side) for side in ("in", "either")
    )
    with patch.object(multiple, "_SMALL", small):
        [estimate] = told(*case).belief.estimates_of([Label(holds, holds, either)])
    expected = sum(p for on, p in reference.combinations().items() if {*holds} <= on <= {*holds, *either})
    assert estimate.probability == pytest.approx(expected, abs=1e-9)


def test_a_label_that_leaves_many_linked_conditions_open_is_still_exact():
    links = {place: 0.2 + place / 100 for place in range(40)}
    belief = told(network([0.05] * 40, [(0.01, links), (0.02, links)]), [(0, 1), (1, 1)]).belief
    [estimate] = belief.estimates_of([Label(("c0",), ("c0",), belief.model.features[1:])])
    assert estimate.probability == pytest.approx(belief.marginals()[0, 0], rel=1e-9)
    assert belief.model.enumeration is None


def test_a_hierarchy_has_no_enumeration():
    document = network([0.1], [(0.1, {0: 0.5}), (0.05, {0: 0.3})])
    assert np.shape(told(document).belief.model.enumeration.chances) == (4, 2)
    document["items"][1]["implies"] = ["f0"]
    assert told(document).belief.model.enumeration is None
