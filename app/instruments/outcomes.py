"""The outcomes of an item of any kind: which are possible, how they are typed, coded for the engine and worded."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from app.errors import InvalidError, listing
from app.instruments.kinds.base import Item
from app.instruments.kinds.responses import UNKNOWN, Categories, Score, written

Outcome = int | float | str | None
"""1 or 0, a category or a score; None for unknown."""

_BINARY = {"1": 1, "right": 1, "present": 1, "0": 0, "wrong": 0, "absent": 0}
_NUMBER = re.compile(r"[-+]?([0-9]{1,30}([.,][0-9]{0,30})?|[.,][0-9]{1,30})(e[-+]?[0-9]{1,2})?")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")


class Category(NamedTuple):
    value: int | float | str
    label: str = ""

    @property
    def text(self) -> str:
        """As it is typed, and sent by a form."""
        return written(self.value)

    @property
    def worded(self) -> str:
        if not self.label:
            return self.text
        return self.label if isinstance(self.value, str) else f"{self.text}: {self.label}"


def categories_of(item: Item) -> list[Category]:
    """In the engine's order: those of its `response`, or its own `values`. Empty for any other item."""
    response = getattr(item, "response", None)
    if isinstance(response, Categories):
        return list(map(Category, response.values, response.labels or [""] * len(response.values)))
    return [Category(value) for value in getattr(item, "values", None) or ()]


def score_of(item: Item) -> Score | None:
    response = getattr(item, "response", None)
    return response if isinstance(response, Score) else None


def is_binary(item: Item) -> bool:
    return not (getattr(item, "response", None) or getattr(item, "values", None))


def checked(item: Item, outcome: Outcome) -> Outcome:
    """The outcome as the instrument spells it. An impossible one is refused."""
    if outcome is None:
        return None
    if categories := categories_of(item):
        found = _named(categories, outcome)
        if found is not None:
            return found.value
    elif not isinstance(outcome, str):
        score = score_of(item)
        if not score and outcome in (0, 1):
            return int(outcome)
        if score and score.min <= outcome <= score.max and not (score.whole and outcome % 1):
            return outcome if outcome % 1 else int(outcome)
    raise _impossible(item, outcome)


def parsed(item: Item, text: str) -> Outcome:
    """The outcome that someone typed: in any letter case, by its label, or with a decimal comma."""
    text = text.strip()
    if found := _named(categories_of(item), text):
        return found.value
    if text.casefold() in UNKNOWN:
        return None
    if is_binary(item) and text.casefold() in _BINARY:
        return _BINARY[text.casefold()]
    score, number = score_of(item), _number(text)
    if score and _THOUSANDS.fullmatch(text) and score.min <= int(text.replace(",", "")) <= score.max:
        raise InvalidError(
            f"{text} could be read in two ways. Write {text.replace(',', '')} or {text.replace(',', '.')}."
        )
    return checked(item, text if number is None else number)


def coded(item: Item, outcome: Outcome) -> float | None:
    """A checked outcome as the engine takes it: 1 or 0, the category's place from 0, or the score."""
    if outcome is None:
        return None
    categories = categories_of(item)
    return float([category.value for category in categories].index(outcome) if categories else outcome)


def decoded(item: Item, code: float) -> Outcome:
    """The reverse of `coded`, with NaN for unknown."""
    if code != code:
        return None
    if categories := categories_of(item):
        return categories[int(code)].value
    return float(code) if code % 1 else int(code)


def worded(item: Item, outcome: Outcome, binary: Sequence[str] = ("Wrong", "Right")) -> str:
    """For people. `binary` has the words for 0 and 1."""
    if outcome is None:
        return "Unknown"
    if score := score_of(item):
        return f"{written(outcome)} {score.unit}".strip()
    if found := _named(categories_of(item), outcome):
        return found.worded
    return binary[outcome == 1]


def spelt(outcome: Outcome) -> str:
    """As `parsed` reads it back."""
    return "" if outcome is None else written(outcome)


def possible(item: Item) -> str:
    """What the item takes, to end a sentence."""
    if score := score_of(item):
        return f"a {'whole ' * score.whole}number from {score.extent}"
    categories = categories_of(item)
    return f"one of {listing([category.text for category in categories], 12)}" if categories else "1 or 0"


def _named(categories: Sequence[Category], outcome: float | str) -> Category | None:
    """A value goes before a label."""
    text = outcome.strip().casefold() if isinstance(outcome, str) else None
    number = outcome if text is None else _number(text)
    matches = [category for category in categories if category.value == outcome]
    matches += [category for category in categories if category.text.casefold() == text]
    matches += [category for category in categories if number is not None and _number(category.text) == number]
    matches += [category for category in categories if category.label and category.label.casefold() == text]
    return matches[0] if matches else None


def _number(text: str) -> float | None:
    text = text.replace("\N{MINUS SIGN}", "-").lower()
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _impossible(item: Item, outcome: float | str) -> InvalidError:
    shown = repr(outcome[:40]) if isinstance(outcome, str) else written(outcome) if abs(outcome) < 1e30 else "given"
    return InvalidError(f"The outcome {shown} is not possible for {item.id}, which takes {possible(item)}.")
