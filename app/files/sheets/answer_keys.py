"""Which choices a key names: by letter, by number or by their text."""

import re
from collections.abc import Iterable, Mapping
from string import ascii_uppercase

from app.files import cells, literals
from app.questions.numbers import parse_number

Readings = dict[str, tuple[int, ...]]
"""For each way of reading a key that makes sense of it, the places of the right choices."""

_FROM_ZERO = "number from 0"


def readings(key: str, choices: Mapping[int, str]) -> Readings:
    bare = re.sub(r"(?i)\b(choice|option|answer|and)\b|[().&]", " ", key) if not re.search(r"\d\.\d", key) else key
    marks = list(filter(None, re.split(r"[\s,;|]+", bare)))
    letters = list(marks[0]) if len(marks) == 1 and marks[0].isupper() else [mark.upper() for mark in marks]
    found = {
        "letter": _places(letters, {ascii_uppercase[place]: place for place in choices}),
        "number": _places(marks, {str(place + 1): place for place in choices}),
        "text": _by_text([key], choices) or _by_text(literals.entries(key, commas=True), choices),
    }
    if len(letters) > len(marks) and found["text"]:  # The blood group AB is a choice, not the first two of them.
        del found["letter"]
    if marks == ["0"] and not found["text"]:
        found[_FROM_ZERO] = (0,)
    return {way: places for way, places in found.items() if places}


def habits(rows: Iterable[Readings]) -> set[str]:
    """The ways in which a table writes those keys that can be read in only one."""
    return {way for found in rows if len(found) == 1 for way in found}


def right_places(key: str, found: Readings, usual: set[str]) -> tuple[int, ...]:
    """Among the choices 3, 1 and 2, the key 2 may be the second or the third. The other rows may tell."""
    if not found:
        raise cells.CellError(f"The key {cells.quoted(key)} is not the letter, the number or the text of a choice.")
    likely = {way: places for way, places in found.items() if way in usual} or found
    if _FROM_ZERO in usual and ("number" in likely or _FROM_ZERO in likely):
        raise cells.CellError("Some keys are 0, so it is unclear where their numbers start. Write letters.")
    # Among the choices B, C and A, a table that has not shown its habit may mean either.
    if len(set(likely.values())) == 1 or ("letter" in likely and "letter" in usual):
        return next(iter(likely.values()))
    ways = " of one choice and the ".join(list(likely)[:2])
    raise cells.CellError(f'The key {cells.quoted(key)} is the {ways} of another. Write it like "option B".')


def _places(marks: list[str], known: Mapping[str, int]) -> tuple[int, ...]:
    return tuple(known[mark] for mark in marks) if all(mark in known for mark in marks) else ()


def _by_text(texts: list[str], choices: Mapping[int, str]) -> tuple[int, ...]:
    """Letter case counts only where it tells two choices apart."""
    for form in (cells.label, lambda text: cells.label(text).casefold(), _as_number):
        matches = [[place for place, choice in choices.items() if form(choice) == form(text)] for text in texts]
        if all(len(places) == 1 for places in matches):
            return tuple(places[0] for places in matches)
    return ()


def _as_number(text: str) -> object:
    """So that the key 3 is seen to fit the choices 3.0 and $3."""
    try:
        return parse_number(text.strip("$€£% ")).value
    except ValueError:
        return text
