import json
from math import nan

import pytest
from numpy.testing import assert_array_equal

from app.errors import InvalidError
from app.files import cases

ITEMS = ["fever", "cough", "rash", "age-old"]
ALIASES = {"Pyrexia": "fever", "Cough": "rash", "SOB": "cough", "Sob": "rash", "gone": "nowhere"}


def read(*lines, missing_absent=False):
    text = "\r\n".join(line if isinstance(line, str) else json.dumps(line, ensure_ascii=False) for line in lines)
    return cases.read_cases("c.jsonl", text.encode(), ITEMS, ALIASES, ["flu", "cold"], missing_absent=missing_absent)


@pytest.mark.parametrize(("missing_absent", "unlisted"), [(False, nan), (True, 0)])
def test_cases(missing_absent, unlisted):
    recorded = read(
        {"id": 17, "conditions": ["Flu"], "present": ["fever"], "absent": ["rash"], "note": "a\u2028b"},
        "",
        {"conditions": [], "present": ["fever"], "absent": ["rash"], "presenting": ["cough", "rash"]},
        {"Conditions": "cold", "present": "cough", "absent": None, "presenting": [], "context": ["age-old"]},
        missing_absent=missing_absent,
    )
    assert recorded.subjects == ["17", "2", "3"]
    assert_array_equal(recorded.outcomes, [[1, unlisted, 0, unlisted], [1, 1, 0, unlisted], [unlisted, 1, unlisted, 1]])
    assert_array_equal(recorded.presenting, [[1, 0, 1, 0], [0, 1, 1, 0], [0, 0, 0, 1]])
    assert recorded.truth == [("flu",), (), ("cold",)]
    assert recorded.warnings == []


@pytest.mark.parametrize(
    ("written", "item"), [(" FEVER", "fever"), ("pyrexia", "fever"), ("Cough", "cough"), ("Sob", "rash")]
)
def test_ids_match_before_aliases(written, item):
    recorded = read({"present": [written]}, missing_absent=True)
    assert recorded.outcomes.tolist() == [[each == item for each in ITEMS]]
    assert recorded.truth is None


def test_unknown_and_ambiguous_names_are_counted():
    recorded = read({"conditions": ["Gout"], "present": ["fever", "gone"]}, {"conditions": ["flu"], "absent": ["sob"]})
    assert recorded.truth == [("Gout",), ("flu",)]
    assert recorded.warnings == [
        'Findings that the instrument lacks, ignored (2): "gone" and "sob".',
        'True conditions that the instrument lacks (1): "Gout".',
    ]


def test_a_partial_truth_is_not_used():
    recorded = read({"conditions": ["flu"], "present": ["fever"]}, {"present": ["rash"]})
    assert recorded.truth is None
    assert "missing from line 2" in recorded.warnings[0]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ({"present": ["fever"], "absent": ["Pyrexia"]}, 'c.jsonl, line 3: "fever" cannot be both present and absent'),
        ({"present": {"fever": True}}, 'line 3: "present" should be a list of names'),
        ([{"present": ["fever"]}], "line 3: a line should hold one case"),
        ('{"present": [', "line 3, column 14: the JSON cannot be read"),
        ('{"present": [], "present": []}', "line 3, .* given twice"),
        ({"present": ["itch"]}, 'none of the findings, "itch"'),
        ({"symptoms": ["fever"]}, "no case lists a finding"),
    ],
)
def test_faults_are_placed(line, message):
    with pytest.raises(InvalidError, match=message):
        read({}, " ", line)


def test_the_size_is_limited(monkeypatch):
    monkeypatch.setattr(cases, "MAX_OUTCOMES", 8)
    case = {"present": ["fever"]}
    assert len(read(case, case).subjects) == 2
    with pytest.raises(InvalidError, match="limit of 2 for 4 findings"):
        read(case, case, case)
