"""The Aiken format: a question, lettered choices, and a line such as `ANSWER: B`."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from app.errors import InvalidError
from app.files.banks.entries import Choices, Entry, Option, Stated, Text
from app.files.banks.formats import AIKEN_KEY

_CHOICE = re.compile(r"^[ \t]*([A-Za-z])[.)][ \t]+", re.MULTILINE)


def read_aiken(text: str) -> Iterator[Entry]:
    parts = [*AIKEN_KEY.split(text), ""]
    for question, key in zip(parts[::2], parts[1::2], strict=True):
        if question := question.strip():
            yield Entry(question.splitlines()[0], partial(_question, question, key.upper()))


def _question(question: str, key: str) -> Stated:
    first, _, rest = question.partition("\n")
    more, *choices = _CHOICE.split(rest)
    letters = [letter.upper() for letter in choices[::2]]
    if len(set(letters)) < len(letters):
        raise InvalidError("Its line ANSWER is missing or a letter is used twice, so it runs into the next question.")
    options = [
        Option(Text(text, "plain"), Fraction(letter == key))
        for letter, text in zip(letters, choices[1::2], strict=True)
    ]
    return Stated(Text(f"{first}\n{more}", "plain"), Choices(options))
