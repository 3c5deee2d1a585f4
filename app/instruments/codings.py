"""How the readers of files take the outcomes of items with categories or a score."""

from collections.abc import Iterable
from functools import partial

from app.files.responses import Coding
from app.instruments import outcomes
from app.instruments.kinds.base import Item


def codings(items: Iterable[Item]) -> dict[str, Coding]:
    return {
        item.id: Coding(partial(_code, item), outcomes.score_of(item) is not None)
        for item in items
        if not outcomes.is_binary(item)
    }


def _code(item: Item, given: str | float) -> float | None:
    outcome = outcomes.parsed(item, given) if isinstance(given, str) else outcomes.checked(item, given)
    return outcomes.coded(item, outcome)
