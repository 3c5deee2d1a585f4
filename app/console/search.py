"""Finding a finding by its name, a synonym, its id or one of its values."""

import heapq
import re
import unicodedata
from difflib import get_close_matches
from functools import lru_cache

from pydantic import BaseModel, Field

from app.errors import InvalidError
from app.instruments.instrument import Instrument

_MOST = 8
_SHORTEST_TYPO = 5

Entry = tuple[str, str, str | None, str | None]
"""Plain text, with the finding and the synonym or value that it is of."""


class Match(BaseModel):
    item: str
    name: str
    synonym: str | None = Field(description="The synonym that matched, if the name did not.")
    value: str | None = Field(description="The value that matched, if the name alone did not.")


def search(instrument: Instrument, query: str) -> list[Match]:
    """Every word typed must begin a word of one name. Exact matches come first, then names, then the shortest.

    If nothing matches, the nearest spelling is tried.
    """
    index, wanted = _index(instrument), " " + " ".join(_plain(query).split())
    found = _matches(instrument, index, wanted)
    if not found and len(wanted) > _SHORTEST_TYPO:
        known = {word for text, *_ in index for word in text.split() if word[0] in wanted}
        respelt = (next(iter(get_close_matches(word, known, 1, 0.8)), word) for word in wanted.split())
        found = _matches(instrument, index, " " + " ".join(respelt))
    return found


def _matches(instrument: Instrument, index: list[Entry], wanted: str) -> list[Match]:
    # Scripts that put no spaces between words are matched anywhere.
    words = [f" {word}" if word.isascii() else word for word in wanted.split()]
    if not words:
        return []
    best: dict[str, tuple[tuple[bool, bool, bool, int], str | None, str | None]] = {}
    for text, item, synonym, value in (entry for entry in index if words[0] in entry[0]):
        if all(word in text for word in words):
            rank = text != wanted, bool(synonym or value), not text.startswith(wanted), len(text)
            if item not in best or rank < best[item][0]:
                best[item] = rank, synonym, value
    found = heapq.nsmallest(_MOST, best, key=lambda item: best[item][0])
    return [
        Match(item=item, name=instrument.title_of(item), synonym=best[item][1], value=best[item][2]) for item in found
    ]


@lru_cache(maxsize=8)
def _index(instrument: Instrument) -> list[Entry]:
    if not instrument.network:
        raise InvalidError("Only a network has findings.")
    entries = [
        (finding.id, synonym, value)
        for finding in instrument.network.items
        for synonym in (None, finding.id, *finding.synonyms)
        for value in (None, *finding.values)
    ]
    names = (f"{synonym or instrument.title_of(item)} {value or ''}" for item, synonym, value in entries)
    texts = _plain("\n".join(names)).split("\n")
    return [(f" {text.strip()}", *entry) for text, entry in zip(texts, entries, strict=False)]


def _plain(lines: str) -> str:
    """Lower case with no accents, and a single space for any punctuation."""
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", lines.casefold()))
    return re.sub(r"[^\w\n]{2,}|[^\w\n ]", " ", unaccented.replace("_", " "))
