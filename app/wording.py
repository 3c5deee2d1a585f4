"""Numbers and faults as people read them, on pages and in the terminal."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from app.errors import InvalidError, listing


def percent(probability: float) -> str:
    """A percentage that never rounds something uncertain to 0% or 100%."""
    if probability >= 0.995:
        return ">99%"
    if probability <= 0.005:
        return "<1%"
    return f"{probability:.0%}"


def fine_percent(probability: float) -> str:
    """With a decimal where it is small, for comparing with a threshold."""
    if probability < 0.001:
        return "<0.1%"
    return f"{probability:.1%}" if probability < 0.0995 else percent(probability)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def place_of(location: Sequence[int | str], data: object) -> str:
    """Pydantic's path to a fault as a person would look for it in `data`: `items[q7].guess`."""
    place = ""
    if location and isinstance(data, dict) and location[0] == data.get("kind"):
        location = location[1:]  # A document's kind comes first, and may be the name of a field too.
    for depth, step in enumerate(location, 1):
        if isinstance(data, list) and isinstance(step, int):
            data = data[step]
            place += f"[{data.get('id', step) if isinstance(data, dict) else step}]"
        elif isinstance(data, dict) and (step in data or depth == len(location)):
            data = data.get(step)
            place += f".{step}"
        # Any other step is the name of a union's member, which is not in the data.
    return place.lstrip(".")


def faults(errors: Sequence[Mapping[str, Any]], data: object) -> str:
    """Pydantic's errors about `data` as one message that gives the place and the cause of each."""
    found = []
    for error in errors:
        place, cause = place_of(error["loc"], data), error["msg"].removeprefix("Value error, ")
        found.append(f"{place}: {cause}" if place else cause)
    return listing(dict.fromkeys(found), most=5)


def beside_its_field(errors: Sequence[Mapping[str, Any]]) -> InvalidError:
    """The first of pydantic's errors about a form."""
    first = errors[0]
    cause = first["msg"].removeprefix("Value error, ").replace("Input should", "This should")
    field = str(first["loc"][0]) if first["loc"] else None
    return InvalidError("Fill this in." if first["type"] == "missing" else f"{cause}.", field)


def spoken(name: str) -> str:
    """`borrow_from_whole` reads better as "Borrow from whole"; any other id stays as it is."""
    return name.replace("_", " ").capitalize() if re.fullmatch(r"[a-z]+(_[a-z]+)+", name) else name
