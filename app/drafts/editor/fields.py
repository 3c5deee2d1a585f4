"""From a document's values to a form's text, and back."""

import math
from collections.abc import Iterable

from starlette.datastructures import FormData

from app.drafts.service import Json
from app.errors import InvalidError

Fields = dict[str, str | list[str]]
"""What the controls of a form hold, by name."""


def spelt(number: float | None) -> str:
    """With every digit, so that saving a form does not round what it showed."""
    return "" if number is None else repr(number).removesuffix(".0")


def ticked(flag: bool) -> str:
    return "true" if flag else ""


def put(entry: Json, /, **values: object) -> None:
    """An empty value is left out of the document, where it takes its default."""
    for name, value in values.items():
        if value is None or value is False or value in ("", [], {}):
            entry.pop(name, None)
        else:
            entry[name] = value


def tidy(text: str) -> str:
    """Browsers send a line break as two characters."""
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


class Typed:
    """A form as it was posted."""

    def __init__(self, form: FormData) -> None:
        self._texts: dict[str, list[str]] = {}
        for name, value in form.multi_items():
            if isinstance(value, str):
                self._texts.setdefault(name, []).append(tidy(value))

    def set(self, name: str, texts: Iterable[str]) -> None:
        self._texts[name] = list(texts)

    def all(self, name: str) -> list[str]:
        return self._texts.get(name, [])

    def text(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self.text(name).split("\n") if line.strip()]

    def flag(self, name: str) -> bool:
        return bool(self.text(name))

    def number(self, name: str, what: str, most: float = math.inf) -> float | None:
        return number_in(self.text(name), name, what, most)

    def like(self, fields: Fields) -> Fields:
        return {name: self.all(name) if isinstance(value, list) else self.text(name) for name, value in fields.items()}


def number_in(text: str, field: str, what: str, most: float = math.inf) -> float | None:
    """A comma is a decimal point only after a lone 0, as 1,500 could be either."""
    if not text:
        return None
    try:
        number = float(text.replace(",", ".") if text.startswith("0,") else text)
    except ValueError:
        number = math.nan
    if not (math.isfinite(number) and 0 <= number <= most):
        span = f"from 0 to {most:g}" if math.isfinite(most) else "of at least 0"
        raise InvalidError(f"{what} must be a number {span}, such as 0.2, and not “{text[:40]}”.", field)
    return number
