"""Every key and skill tag of the fractions example, worked out afresh from the question's wording."""

import json
import math
import re
from collections import Counter
from fractions import Fraction
from importlib.resources import files
from typing import NamedTuple

import pytest
from pydantic import TypeAdapter

from app.questions.markup import formula_errors
from app.questions.schema import Question
from app.questions.scoring import score

DOCUMENT = json.loads(files("app.examples").joinpath("fractions.json").read_text(encoding="utf-8"))
ITEMS = DOCUMENT["items"]
PREREQUISITES = {skill["id"]: set(skill["prerequisites"]) for skill in DOCUMENT["skills"]}
QUESTION = TypeAdapter(Question)

CONVERT = "convert_whole_to_fraction"
SEPARATE = "separate_whole_from_fraction"
SIMPLIFY_FIRST = "simplify_before_subtracting"
COMMON = "find_common_denominator"
BORROW = "borrow_from_whole"
COLUMN = "column_borrow"
SUBTRACT = "subtract_numerators"
REDUCE = "reduce_to_simplest_form"

PART_NAMES = {4: "quarters", 5: "fifths", 6: "sixths"}

every_item = pytest.mark.parametrize("item", ITEMS, ids=lambda item: item["id"])


class Term(NamedTuple):
    """A whole number, a fraction or a mixed number, as it is written."""

    whole: int
    top: int
    bottom: int

    @property
    def part(self):
        return Fraction(self.top, self.bottom)

    @property
    def lowest(self):
        return self.part.denominator == self.bottom


def term(latex):
    whole, top, bottom = re.fullmatch(r"(\d+)?(?:\\frac\{(\d+)\}\{(\d+)\})?", latex).groups()
    return Term(int(whole or 0), int(top or 0), int(bottom or 1))


def value(latex):
    if " + " in latex:
        return sum(map(value, latex.split(" + ")))
    if " - " in latex:
        left, right = latex.split(" - ")
        return value(left) - value(right)
    return math.prod(factor.whole + factor.part for factor in map(term, latex.split(r" \times ")))


def subtraction_skills(latex, *, simplest=False, simplify_first=False):
    """The skills used in subtracting the wholes and the fractions separately."""
    left, right = map(term, latex.split(" - "))
    if not right.top:
        return {SEPARATE}
    bottoms = {side.part.denominator if simplify_first else side.bottom for side in (left, right) if side.top}
    bottom = math.lcm(*bottoms)
    top, taken = int(left.part * bottom), int(right.part * bottom)
    convert = not left.top and not right.whole
    borrow = not convert and top < taken
    top += bottom * (left.whole if convert else borrow)
    needs = {
        SUBTRACT: True,
        CONVERT: convert or borrow,
        SEPARATE: not convert and bool(left.whole or right.whole),
        BORROW: borrow,
        COMMON: len(bottoms) > 1,
        COLUMN: top % 10 < taken % 10,
        SIMPLIFY_FIRST: simplify_first,
        REDUCE: simplify_first or (simplest and math.gcd(top - taken, bottom) > 1),
    }
    return {skill for skill, needed in needs.items() if needed}


def rewriting_skills(latex, rewritten):
    """The skills used in seeing that one expression equals another."""
    if " - " in latex:
        return {COMMON} if " - " in rewritten else subtraction_skills(latex)
    if not term(latex).top:
        return {CONVERT}
    if " + " in rewritten:
        return {SEPARATE}
    assert term(rewritten).whole == term(latex).whole - 1
    return {CONVERT, SEPARATE, BORROW}


def common_denominator(*fractions):
    return math.lcm(*(term(fraction).bottom for fraction in fractions))


def only(candidates):
    (found,) = candidates
    return found


def solve(question):
    """The right answer (a value, a word, or the formulas of the right choices) and the skills it needs."""
    wording = re.sub(r"\$+[^$]+\$+", "#", question["text"]).replace("\n\n", " ")
    formulas = re.findall(r"\$+([^$]+)\$+", question["text"])
    offered = [choice["text"].strip("$") for choice in question.get("choices", [])]
    match wording, *formulas:
        case "Work out #.", difference:
            return value(difference), subtraction_skills(difference)
        case "Work out #. Give your answer in its simplest form.", difference:
            return value(difference), subtraction_skills(difference, simplest=True)
        case (
            "Simplify the fractions first, then work out #. Give your answer in its simplest form.",
            difference,
        ):
            assert not any(term(side).lowest for side in difference.split(" - "))
            return value(difference), subtraction_skills(difference, simplify_first=True)
        case "Write # in its simplest form.", fraction:
            assert not term(fraction).lowest
            return value(fraction), {REDUCE}
        case "What number goes in the box? #", equation:
            left, right = equation.split(" = ")
            filled = {number: right.replace(r"\square", str(number)) for number in range(100)}
            missing = only(number for number in filled if value(filled[number]) == value(left))
            return missing, rewriting_skills(left, filled[missing])
        case "What is the lowest common denominator of # and #?", first, second:
            lowest = common_denominator(first, second)
            return [str(lowest)] if offered else lowest, {COMMON}
        case "Which of these is equal to #?" | "Select all of these that are equal to #.", given:
            equal = [choice for choice in offered if value(choice) == value(given)]
            return equal, rewriting_skills(given, equal[0])
        case "Which of these is # in its simplest form?", given:
            return [choice for choice in offered if value(choice) == value(given) and term(choice).lowest], {REDUCE}
        case ("Select all the fractions that are in their simplest form.",):
            return [choice for choice in offered if term(choice).lowest], {REDUCE}
        case "Select all the numbers that are common denominators of # and #.", first, second:
            return [choice for choice in offered if int(choice) % common_denominator(first, second) == 0], {COMMON}
        case "Which word fills the gap? # wholes are the same as # …", wholes, parts:
            return PART_NAMES[value(parts) / value(wholes)], {CONVERT}
        case "Which word fills the gap? In its simplest form, # is # …", fraction, parts:
            assert value(fraction).numerator == int(parts)
            return PART_NAMES[value(fraction).denominator], {REDUCE}
        case (
            "Which word fills the gap? To write # and # with their lowest common denominator, change both into …",
            first,
            second,
        ):
            return PART_NAMES[common_denominator(first, second)], {COMMON}
    pytest.fail(f"No checker knows the wording {wording!r}")


@every_item
def test_key_is_right(item):
    question = item["question"]
    right, _ = solve(question)
    if "choices" in question:
        answer = [choice["id"] for choice in question["choices"] if choice["text"].strip("$") in right]
    else:
        answer = [str(right)]
    if question["type"] == "number":
        assert sum(map(Fraction, question["key"].split())) == right > 0
        assert question.get("simplest", False) == ("simplest form" in question["text"])
    assert score(QUESTION.validate_python(question), answer) == 1


@every_item
def test_skills_are_those_that_the_arithmetic_needs(item):
    _, needed = solve(item["question"])
    assert set(item["skills"]) == needed
    assert all(PREREQUISITES[skill] <= needed for skill in needed)


@pytest.mark.parametrize(
    "item", [item for item in ITEMS if item["question"]["type"] == "number"], ids=lambda item: item["id"]
)
def test_copying_a_number_from_the_question_is_wrong(item):
    question = QUESTION.validate_python(item["question"])
    typed = re.sub(r"\\frac\{(\d+)\}\{(\d+)\}", r" \1/\2", question.text)
    for number in re.findall(r"(?:\d+ )?\d+/\d+|\d+", typed):
        assert score(question, [number]) == 0


def test_every_formula_parses():
    shown = [part for item in ITEMS for part in [item["question"], *item["question"].get("choices", [])]]
    assert [error for part in shown for error in formula_errors(part["text"])] == []


@pytest.mark.parametrize("skill", PREREQUISITES)
def test_six_questions_need_only_the_skill_and_its_prerequisites(skill):
    assert sum(set(item["skills"]) == {skill} | PREREQUISITES[skill] for item in ITEMS) >= 6


def test_guess_and_slip_suit_the_type():
    for item in ITEMS:
        low, high = (0.2, 0.3) if item["question"]["type"] == "choice" else (0.03, 0.1)
        assert low <= item["guess"] <= high
        assert 0.06 <= item["slip"] <= 0.18


def test_bank_is_large_and_varied():
    assert len({item["question"]["text"] for item in ITEMS}) == len(ITEMS) >= 96
    assert {item["question"]["type"] for item in ITEMS} == {"number", "choice", "multiple", "text"}


def test_ids_hint_at_nothing():
    assert [item["id"] for item in ITEMS] == [f"q{number:03}" for number in range(1, len(ITEMS) + 1)]
    keys = Counter(item["question"]["key"] for item in ITEMS if item["question"]["type"] == "choice")
    assert max(keys.values()) - min(keys[name] for name in "abcd") <= 1
