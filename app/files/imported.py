"""What a reader made of the files that someone brought."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class LeftOut(NamedTuple):
    name: str
    """Of a question, a column or a file, as its author knows it."""
    why: str


@dataclass(frozen=True)
class Imported:
    document: dict[str, Any]
    """Not yet validated."""
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What was assumed or changed on the way."""
    responses: str | None = None
    """The name of a file among them that holds recorded responses to these items."""
    understood: list[str] = field(default_factory=list)
    """What each table was taken for."""
