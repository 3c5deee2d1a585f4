import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import InvalidError
from app.instruments import outcomes
from app.instruments.checks import check
from app.instruments.review import review
from app.sessions.marking import mark
from tests import samples
from tests.core.poset.test_responses import categories, document, normal, score

BATTERY = samples.FRACTIONS.parent / "battery.json"
RATING = {"type": "categories", "values": [1, 2.5, "Full"], "labels": ["Poor", "Fair", "Good"]}


def item(written):
    return samples.instrument(document(written)).item("q0")


BINARY, RATED = item({}), item({"response": RATING})
TIMED, COUNTED = item(score(least=-5, most=2000, unit="s")), item(score(least=0, most=30, whole=True))


@pytest.mark.parametrize(
    ("of", "text", "outcome", "code", "words"),
    [
        (BINARY, "RIGHT", 1, 1, "Right"),
        (BINARY, "null", None, None, "Unknown"),
        (RATED, "1", 1, 0, "1: Poor"),
        (RATED, "2,50", 2.5, 1, "2.5: Fair"),
        (RATED, " full", "Full", 2, "Good"),
        (RATED, "fair", 2.5, 1, "2.5: Fair"),
        (TIMED, "\N{MINUS SIGN}1,5", -1.5, -1.5, "-1.5 s"),
        (COUNTED, "0", 0, 0, "0"),
        (COUNTED, "30.0", 30, 30, "30"),
    ],
)
def test_typed_outcomes_are_read_coded_and_worded(of, text, outcome, code, words):
    assert outcomes.parsed(of, text) == outcome
    assert (outcomes.coded(of, outcome), outcomes.worded(of, outcome)) == (code, words)


@pytest.mark.parametrize(
    ("of", "text", "message"),
    [
        (BINARY, "2", "1 or 0"),
        (RATED, "0", "one of 1, 2.5 and Full"),
        (TIMED, "2000.1", "a number from -5 to 2000 s"),
        (TIMED, "nan", "a number from"),
        (TIMED, "1,250", "Write 1250 or 1.250"),
        (COUNTED, "2.5", "a whole number from 0 to 30"),
    ],
)
def test_an_impossible_outcome_is_refused_with_what_is_possible(of, text, message):
    with pytest.raises(InvalidError, match=message):
        outcomes.parsed(of, text)


@given(st.floats(-5, 2000).map(lambda number: round(number, 6)))
def test_a_score_reads_back_as_it_is_spelt(number):
    assert outcomes.parsed(TIMED, outcomes.spelt(number)) == number


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (score(least=3, most=3), "max must be above"),
        (score(most=2.5, whole=True), "must be whole"),
        (score(normal(0, 0), normal(1, 1)), "sd"),
        (score() | {"guess": 0.1}, "no guess or slip"),
        (score(normal(0, 1), normal(1, 1)) | {"model": "gdina"}, "each of 0 and 1"),
        (categories([0.5, 0.2], [0.1, 0.9]), "add up to 1"),
        ({"response": {"type": "categories", "values": ["a", "A"]}}, "Duplicate category"),
    ],
)
def test_a_faulty_response_is_refused(written, message):
    with pytest.raises(InvalidError, match=message):
        item(written)


@pytest.mark.parametrize(
    ("written", "warning"),
    [
        (score(normal(0, 2), normal(0, 2)), "alike with and without"),
        (score(normal(0, 2), normal(5, 2), better="lower"), "the direction"),
        (categories([0.1, 0.9], [0.9, 0.1]) | {"model": "dino"}, "order of the values"),
        (categories([1, 0], [0.2, 0.8]), "category of probability 0"),
        (score(normal(0, 2), normal(50, 10)), "raw and normed"),
    ],
)
def test_the_check_names_a_doubtful_response(written, warning):
    [found] = [one for one in check(samples.instrument(document(written))).warnings if one.endswith(": q0.")]
    assert warning in found


def test_defaults_favour_the_better_end_and_are_uncalibrated():
    needs = [{"skills": ["b"], "model": "dino"}, {"skills": ["c"], "model": "gdina"}]
    instrument = samples.instrument(
        document({"response": RATING}, score(better="lower") | needs[0], score() | needs[1])
    )
    found = review(instrument)
    assert (found.warnings, found.weak, instrument.calibrated) == ([], [], False)


def test_of_categories_coded_1_to_5_the_top_one_scores(command):
    drawn = [command.json("next", BATTERY, f"clock_drawing={value}")["marginals"]["executive"] for value in (1, 4, 5)]
    assert drawn[0] < 0.7 < drawn[1] < drawn[2]
    assert "one of 1, 2, 3, 4 and 5" in command("next", BATTERY, "clock_drawing=0", status=1).err


def test_the_battery_has_no_weakness(command):
    assert command.json("check", BATTERY)["warnings"] == []


CHOICES = [{"id": name, "text": name} for name in "abcde"]


@pytest.mark.parametrize(
    ("question", "values", "marks"),
    [
        ({"type": "multiple", "key": ["a", "b"]}, [0, 1, 2], {"ab": 2, "a": 1, "abc": 1, "ac": 0, "abcde": 0}),
        ({"type": "choice", "key": "a"}, [*"edcba"], {"a": "a", "d": "d"}),
        ({"type": "choice", "key": "a"}, [1, 2, 3, 4, 5], {"a": 5, "d": 1}),
    ],
)
def test_an_answer_earns_partial_credit(question, values, marks):
    asked = {"text": "Which?", "choices": CHOICES} | question
    graded = item({"question": asked, "response": {"type": "categories", "values": values}})
    assert {answer: mark(graded, graded.question, [*answer]) for answer in marks} == marks
    assert mark(graded, graded.question, None) == values[0]


def test_a_result_names_only_the_highest_level_reached(command, tmp_path):
    written = document(*({"skills": [f"a:{level}"], "guess": 0.01, "slip": 0.01} for level in ("low", "high")))
    path = tmp_path / "levels.json"
    path.write_text(json.dumps(written | {"skills": [{"id": "a", "levels": ["low", "high"]}]}))
    printed = command("next", path, "q0=1", "q1=1").out
    assert "2 of 2 skill levels" in printed
    assert ": a (high)\n" in printed
