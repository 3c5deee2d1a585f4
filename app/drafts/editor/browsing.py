"""Searching a long list of a draft, and showing a page of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Query

from app.instruments.kinds.base import Feature, Item

E = TypeVar("E", bound=Feature | Item)

PAGE = 25


@dataclass(frozen=True)
class Found(Generic[E]):
    rows: list[E]
    first: int
    total: int
    query: str
    size: int = PAGE


@dataclass(frozen=True)
class Search:
    q: str = ""
    first: Annotated[int, Query(ge=0)] = 0

    def among(self, entries: Iterable[E]) -> Found[E]:
        """Those that have every word of the query. A place past the end gives the last page."""
        words = self.q.casefold().split()
        found = [entry for entry in entries if not words or all(map(_text(entry).__contains__, words))]
        first = min(self.first, max(len(found) - 1, 0) // PAGE * PAGE)
        return Found(found[first : first + PAGE], first, len(found), self.q)


Searching = Annotated[Search, Depends()]


def _text(entry: Feature | Item) -> str:
    wording = entry.question.text if isinstance(entry, Item) and entry.question else ""
    return " ".join([entry.id, getattr(entry, "name", ""), wording, *getattr(entry, "synonyms", ())]).casefold()
