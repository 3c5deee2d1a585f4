"""Which choices a key names: by letter, by number or by their text."""

import re
from collections.abc import Iterable, Mapping
from string import ascii_uppercase

from app.files import cells, literals

Readings = dict[str, tuple[int, ...]]
"""For each way of reading a key that makes sense of it, the places of the right choices."""


def readings(key: str, choices: Mapping[int, str]) -> Readings:
    bare = re.sub(r"(?i)\b(choice|option|answer|and)\b|[().&]", " ", key) if not re.search(r"\d\.\d", key) else key
    marks = list(filter(None, re.split(r"[\s,;|]+", bare)))
    letters = list(marks[0]) if len(marks) == 1 and marks[0].isupper() else [mark.upper() for mark in marks]
    found = {
        "letter": _places(letters, {ascii_uppercase[place]: place for place in choices}),
        "number": _places(marks, {str(place + 1): place for place in choices}),
        "text": _by_text([key], choices) or _by_text(literals.entries(key, commas=True), choices),
    }
    return {way: places for way, places in found.items() if places}


def habits(rows: Iterable[Readings]) -> set[str]:
    """The ways in which a table writes those keys that can be read in only one."""
    return {way for found in rows if len(found) == 1 for way in found}


def right_places(key: str, found: Readings, usual: set[str]) -> tuple[int, ...]:
    """Among the choices 3, 1 and 2, the key 2 may be the second or the third. The other rows may tell."""
    if not found:
        raise cells.CellError(f"The key {cells.quoted(key)} is not the letter, the number or the text of a choice.")
    likely = {way: places for way, places in found.items() if way in usual} or found
    if len(set(likely.values())) == 1 or "letter" in likely:
        return next(iter(likely.values()))
    raise cells.CellError(
        f"The key {cells.quoted(key)} is the number of one choice and the text of another. Write the letter."
    )


def _places(marks: list[str], known: Mapping[str, int]) -> tuple[int, ...]:
    return tuple(known[mark] for mark in marks) if all(mark in known for mark in marks) else ()


def _by_text(texts: list[str], choices: Mapping[int, str]) -> tuple[int, ...]:
    """Letter case counts only where it tells two choices apart."""
    for form in (cells.label, lambda text: cells.label(text).casefold()):
        matches = [[place for place, choice in choices.items() if form(choice) == form(text)] for text in texts]
        if all(len(places) == 1 for places in matches):
            return tuple(places[0] for places in matches)
    return ()
