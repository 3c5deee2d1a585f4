"""Numbers as people type them: integers, decimals, fractions and mixed numbers."""

import math
import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

MAX_LENGTH = 100

# NFKC on the whole text would read 1½ as 11/2 and 2² as 22, so only these forms are rewritten.
_SINGLE_GLYPH_OR_RAISED_FRACTION = re.compile("[¼-¾⅐-⅞]|[⁰¹²³⁴-⁹]+[/⁄][₀-₉]+")
_LOOKALIKES = str.maketrans(
    dict.fromkeys("−–\N{HYPHEN}\N{NON-BREAKING HYPHEN}\N{FULLWIDTH HYPHEN-MINUS}", "-")
    | dict.fromkeys("⁄\N{DIVISION SLASH}\N{FULLWIDTH SOLIDUS}", "/")
    | dict.fromkeys("\N{FULLWIDTH FULL STOP}\N{ARABIC DECIMAL SEPARATOR}", ".")
    | {"\N{FULLWIDTH COMMA}": ",", "\N{FULLWIDTH PLUS SIGN}": "+"}
)

_FRACTION = re.compile(r"(?:(\d+) )?(\d+)/(\d+)")
_DECIMAL = re.compile(r"(?=.*\d)(\d*)(?:[.,](\d*))?")
_MAYBE_THOUSANDS = re.compile(r"(?!0)\d{1,3}(?:(?:[, ]\d{3})+(?:[.,]\d+)?|(?:\.\d{3}){2,})")


class WrittenNumber(NamedTuple):
    """An exact value. It is `simplest` if written as an integer, or in lowest terms: 3/2 or 1 1/2."""

    value: Fraction
    simplest: bool


def parse_number(text: str) -> WrittenNumber:
    """Read one number, or raise ValueError with advice that a school student can follow.

    A point always marks decimals. So does a comma, except where it could as well separate
    thousands (1,500): that is refused.

    >>> parse_number("−1½")
    WrittenNumber(value=Fraction(-3, 2), simplest=True)
    """
    if len(text) > MAX_LENGTH:
        raise ValueError("That is too long. Enter one number.")
    plain = _tidy(text)
    value, simplest = _parse_unsigned(plain[1:].lstrip() if plain.startswith(("+", "-")) else plain)
    return WrittenNumber(-value if plain.startswith("-") else value, simplest)


def _tidy(text: str) -> str:
    text = "".join(char for char in text if unicodedata.category(char) != "Cf")
    text = _SINGLE_GLYPH_OR_RAISED_FRACTION.sub(lambda found: f" {unicodedata.normalize('NFKC', found[0])} ", text)
    return re.sub(r" ?([/.]) ?", r"\1", " ".join(text.translate(_LOOKALIKES).split()))


def _parse_unsigned(text: str) -> WrittenNumber:
    if _MAYBE_THOUSANDS.fullmatch(text):
        raise ValueError(
            "That could be read in more than one way. Write thousands with no commas or spaces, "
            "like 2500, and decimals with a point, like 2.5."
        )
    if decimal := _DECIMAL.fullmatch(text):
        units, places = decimal.groups("")
        return WrittenNumber(Fraction(int(units + places), 10 ** len(places)), simplest=not places)
    if fraction := _FRACTION.fullmatch(text):
        whole, top, bottom = (int(part) for part in fraction.groups("0"))
        if bottom == 0:
            raise ValueError("The bottom number of a fraction cannot be 0.")
        lowest = bottom > 1 and math.gcd(top, bottom) == 1
        nothing_to_regroup = fraction[1] is None or (whole > 0 and top < bottom)
        return WrittenNumber(whole + Fraction(top, bottom), lowest and nothing_to_regroup)
    raise ValueError(
        "Enter one number, with no words or units. Type a fraction like 2/9, and a mixed number like 4 2/9."
    )
