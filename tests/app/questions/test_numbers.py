from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.questions.numbers import parse_number

quick = settings(derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("value", "simplest", "forms"),
    [
        ("12", True, ["12", " 12 ", "+12", "12.", "\uff11\uff12", "١٢", "\u200e12"]),
        ("0", True, ["0", "-0"]),
        ("0", False, ["0/5", "0.0"]),
        ("4", False, ["4/1", "8/2", "4.0", "3 2/2", "4 0/3"]),
        ("1/2", True, ["1/2", "1 / 2", "½", "1⁄2", "¹⁄₂", "1\uff0f2"]),
        ("1/2", False, ["2/4", "0.5", ".5", "0,5", "0,500", "0 . 5", "0 1/2"]),
        ("3/2", True, ["3/2", "1 1/2", "1\xa0 1 /2", "1½", "1 ½", "1¹⁄₂"]),
        ("3/2", False, ["1.5", "1,5", "1,50", "1.500", "1,5000", "6/4", "1 2/4"]),
        ("-3/2", True, ["-3/2", "-1 1/2", "−1½", "– 1 1/2"]),
        ("-1/2", True, ["-½", "−1/2"]),
        ("5/2", False, ["1 3/2"]),
        ("11/2", True, ["11/2", "11⁄2"]),
        ("1234.567", False, ["1234,567"]),
        ("203/200", True, ["1 3/200"]),
    ],
)
def test_reads(value, simplest, forms):
    assert {form: parse_number(form) for form in forms} == dict.fromkeys(forms, (Fraction(value), simplest))


@pytest.mark.parametrize(
    ("advice", "texts"),
    [
        ("more than one way", ["1,500", "-12,345", "1 500", "1,000,000", "1.000.000", "1,500.25"]),
        ("cannot be 0", ["1/0", "0/0", "2 1/00"]),
        ("too long", ["9" * 101, "1/" * 1_000_000]),
        ("one number", ["", "-", ".", "half", "3 cm", "50%", "nan", "inf", "1e999999999", "1_000", "\0"]),
        ("one number", ["1 2", "1, 2", "1-1/2", "1 -1/2", "--1", "1/2/3", "1.5/2", "2²", "½3", "1.½", "3/½"]),
    ],
)
def test_refuses_with_advice(advice, texts):
    for text in texts:
        with pytest.raises(ValueError, match=advice):
            parse_number(text)


@quick
@given(st.fractions(-1000, 1000, max_denominator=1000), st.integers(2, 50))
def test_every_form_of_a_value_reads_as_that_value(value, factor):
    assert parse_number(str(value)) == (value, True)
    assert parse_number(f"{value.numerator * factor}/{value.denominator * factor}") == (value, False)
    whole, part = divmod(abs(value), 1)
    if whole and part:
        assert parse_number(f"{'-' if value < 0 else ''}{whole} {part}") == (value, True)


@quick
@given(st.text("0123456789 /.,-+½²⁄") | st.text())
def test_any_text_is_read_or_refused(text):
    with suppress(ValueError):
        assert isinstance(parse_number(text).value, Fraction)
