"""What the text of one cell means.

Each reader takes stripped text and raises `CellError` with the cause; `Table.read` adds the place.
"""

import math
import re
import unicodedata
from decimal import Decimal

MARGIN = 0.0001

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", ".", "-", "–", "\N{EM DASH}"}
_YES = {"true", "yes", "y", "x", "✓", "✔"}
_NO = {"false", "no", "n"}
_NUMBER = re.compile(r"[+-]?(\d{1,30}([.,]\d{0,60})?|[.,]\d{1,60})([eE][+-]?\d{1,3})?")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_FRACTION = re.compile(r"(\d{1,15})\s*[/⁄]\s*(\d{1,15})")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?-[A-Za-z]{3}|[A-Za-z]{3}-\d\d")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
"""The full-width letters, digits and signs of East Asian keyboards."""
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))


class CellError(ValueError):
    """The cause of a fault in a cell, as a sentence without its place."""


def quoted(text: str) -> str:
    """A cell's text, short enough for a message."""
    return f'"{text}"' if len(text) <= 40 else f'"{text[:40]}…"'


def label(text: str) -> str:
    """A name as it looks: accents composed, single spaces, nothing invisible."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())


def key(text: str) -> str:
    """What names are matched by: `Item 1`, `item_1.` and `ITEM1` agree, but `q1_1` and `q11` do not."""
    words = label(text).translate(_NARROW).casefold().replace("_", " ").split()
    return re.sub(r"(?<!\d) | (?!\d)|(?<=\w)\.$", "", " ".join(words))


def is_missing(text: str) -> bool:
    return text.casefold() in _MISSING


def is_ticked(text: str) -> bool:
    return text.casefold() in _YES or _decimal(text) == 1


def is_flag(text: str) -> bool:
    return is_missing(text) or text.casefold() in _YES | _NO or _decimal(text) in (0, 1)


def is_date(text: str) -> bool:
    return bool(_DATE.match(text))


def flag(text: str) -> bool | None:
    """1 or 0 in the usual spellings (1.0, TRUE, yes, x), or None if missing."""
    if is_missing(text):
        return None
    if is_ticked(text):
        return True
    if text.casefold() in _NO or _decimal(text) == 0:
        return False
    raise CellError(f"{quoted(text)} is not 1, 0 or empty.")


def may_group_thousands(text: str) -> bool:
    return bool(_THOUSANDS.fullmatch(text))


def has_decimal_comma(text: str) -> bool:
    return "," in text and _decimal(text) is not None and not may_group_thousands(text)


def number(text: str, *, decimal_commas: bool = False) -> float | None:
    """A number with a decimal point or comma, or None if missing.

    The mark that may be grouping thousands is refused: that of 1.200 among `decimal_commas`, else of 1,200.
    """
    if is_missing(text):
        return None
    text = text.translate(_NARROW).replace("\N{MINUS SIGN}", "-")
    grouping, point = (".", ",") if decimal_commas else (",", ".")
    if grouping in text and may_group_thousands(text):
        readings = f"{text.replace(grouping, '')} or {text.replace(grouping, point)}"
        raise CellError(f"{quoted(text)} could mean two numbers. Write {readings}.")
    if (value := _decimal(text)) is None or not math.isfinite(value):
        raise CellError(f"{quoted(text)} is not a number. Write it without units or spaces, like 1250.5.")
    return float(value)


def probability(text: str, *, as_written: bool = False) -> float:
    """A probability written as 0.8, 0,8, 80% or 24/30.

    Exactly 0 and 1 move inwards by `MARGIN` unless `as_written`: in a table they usually mean "never seen"
    and "always seen", and taken literally they would let one response rule a state out for good.
    """
    if is_missing(text):
        raise CellError("the probability is missing. Write one such as 0.2 or 20%.")
    if is_date(text):
        raise CellError(f"{quoted(text)} is a date, perhaps made from a fraction. Write it as a decimal.")
    if fraction := _FRACTION.fullmatch(text):
        value = Decimal(fraction[1]) / Decimal(fraction[2]) if int(fraction[2]) else None
    elif (value := _decimal(text.removesuffix("%").rstrip())) and text.endswith("%"):
        value /= 100
    if value is None or not 0 <= value <= 1:
        raise CellError(f"{quoted(text)} is not a probability from 0 to 1, such as 0.2, 20% or 6/30.")
    chance = abs(float(value))
    return chance if as_written else {0.0: MARGIN, 1.0: 1 - MARGIN}.get(chance, chance)


def _decimal(text: str) -> Decimal | None:
    text = text.translate(_NARROW)
    return Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None
