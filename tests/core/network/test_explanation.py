"""Evidence for and against, and unexplained findings."""

import pytest

from core.network.explanation import grounds, unexplained
from tests.core.network.reference import network, told


@pytest.mark.parametrize(("more", "foreign"), [({}, []), ({"exclusive": True}, [5])])
def test_grounds_come_weightiest_first(more, foreign):
    findings = [
        (0.2, {0: 0.9}),
        (0.01, {0: 0.5}),
        (0.01, {0: 0.3}),
        (0.01, {0: 0.8}),
        (0.01, {0: 0.01}),
        (0.01, {1: 0.9}),
    ]
    document = network([0.1, 0.1], findings, factors=[{"id": "old"}], **more)
    belief = told(document, enumerate([1, 1, 0, 0, 0, 1, 1])).belief
    assert grounds(belief, 0) == ([1, 0], [*foreign, 3, 2])


def test_an_implied_finding_is_not_listed_again():
    document = network([0.1], [(0.01, {}), (0.01, {0: 0.9})])
    document["items"][1]["implies"] = ["f0"]
    assert grounds(told(document, [(0, 1), (1, 1)]).belief, 0).supporting == [1]


@pytest.mark.parametrize("more", [{}, {"exclusive": True}])
def test_a_classic_case_with_three_unrelated_findings(more):
    findings = [(0.01, {0: 0.8})] * 5 + [(0.01, {other: 0.5}) for other in (1, 2, 3)]
    belief = told(network([0.01] * 4, findings, **more), [(finding, 1) for finding in range(8)]).belief
    assert belief.marginals()[0].argmax() == 0
    assert unexplained(belief) == [5, 6, 7]


def test_a_second_likely_condition_explains_its_findings():
    document = network([0.1, 0.1], [(0.01, {0: 0.9}), (0.01, {0: 0.9}), (0.01, {1: 0.9})])
    assert unexplained(told(document, [(0, 1), (1, 1), (2, 1)]).belief) == []
    assert unexplained(told(document).belief) == []
