"""Searching a list of people, and showing it a page at a time."""

import unicodedata
from collections.abc import Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

from app.paging import Window


class Known(Protocol):
    @property
    def name(self) -> str | None: ...
    @property
    def external_id(self) -> str | None: ...


class Named(Known, Protocol):
    @property
    def id(self) -> str: ...


K = TypeVar("K", bound=Known)
N = TypeVar("N", bound=Named)


class Matches(NamedTuple, Generic[N]):
    """`first` counts from 0, among the `total` who match `search`."""

    rows: Sequence[N]
    first: int
    size: int
    total: int
    search: str


def matching(people: Sequence[K], search: str) -> Sequence[K]:
    """Every word must be part of the name or the id, whatever its case and accents."""
    if not (words := bare(search).split()):
        return people
    texts = (bare(f"{person.name or ''} {person.external_id or ''}") for person in people)
    return [person for person, text in zip(people, texts, strict=True) if all(word in text for word in words)]


def leaf(people: Sequence[N], search: str = "", first: int = 0, size: int = 50) -> Matches[N]:
    people = matching(people, search)
    first = first if first < len(people) else 0
    return Matches(people[first : first + size], first, size, len(people), search)


def after(people: Sequence[N], window: Window, search: str = "") -> tuple[Sequence[N], str | None]:
    """A page for the API of people in the order of their ids, and the cursor of the next."""
    found = leaf([person for person in people if person.id > (window.cursor or "")], search, size=window.limit)
    return found.rows, found.rows[-1].id if found.total > window.limit else None


def bare(text: str) -> str:
    """The form in which names are searched: without case, accents or commas."""
    text = text.replace(",", " ")
    if text.isascii():
        return text.lower()
    return "".join(sign for sign in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(sign))
