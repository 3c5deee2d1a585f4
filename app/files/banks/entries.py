"""A question as a bank states it, whatever the format."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, NamedTuple

from app.errors import InvalidError
from app.questions.numbers import parse_number

BLANK = "_____"

Syntax = Literal["html", "auto", "markdown", "plain"]
"""`auto` is Moodle's: HTML in which line breaks count."""

_SCIENTIFIC = re.compile(r"[+-]?(?:\d{1,40}(?:\.\d{0,40})?|\.\d{1,40})(?:[eE][+-]?\d{1,2})?")


@dataclass(frozen=True)
class Text:
    source: str
    syntax: Syntax = "html"
    files: Mapping[str, str] = field(default_factory=dict)
    """Embedded beside the text: base64 by path."""


class Option(NamedTuple):
    text: Text
    credit: Fraction
    """The share of the marks, where 1 is all of them."""


class Phrase(NamedTuple):
    text: str
    credit: Fraction


class Interval(NamedTuple):
    low: Fraction
    high: Fraction
    credit: Fraction


@dataclass(frozen=True)
class Choices:
    options: Sequence[Option]
    several: bool = False


@dataclass(frozen=True)
class Phrases:
    phrases: Sequence[Phrase]
    case_sensitive: bool = False


@dataclass(frozen=True)
class Intervals:
    intervals: Sequence[Interval]
    has_unit: bool = False


Answers = Choices | Phrases | Intervals


class Stated(NamedTuple):
    text: Text
    answers: Answers
    has_feedback: bool = False


class Entry(NamedTuple):
    name: str
    read: Callable[[], Stated]
    """Raises InvalidError with the reason why this one question is left out."""
    category: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()


def unsupported(kind: str) -> InvalidError:
    return InvalidError(f"Questions of the type “{kind}” are not supported.")


def number(text: str) -> Fraction:
    text = text.strip()
    try:
        return Fraction(text) if _SCIENTIFIC.fullmatch(text) else parse_number(text).value
    except ValueError:
        raise InvalidError(f"“{text[:40]}” cannot be read as a number.") from None


def around(value: Fraction, tolerance: Fraction, credit: Fraction) -> Interval:
    return Interval(value - abs(tolerance), value + abs(tolerance), credit)


def true_or_false(key: bool) -> Choices:
    return Choices([Option(Text("True"), Fraction(key)), Option(Text("False"), Fraction(not key))])
