"""What is worth a teacher's look in an item's figures."""

from collections.abc import Iterator
from typing import get_args

from app.instruments.kinds.base import Item
from app.instruments.outcomes import categories_of
from app.items.figures import Fault, Flag, ItemFigures
from app.wording import percent

_FAULTS = get_args(Fault)
_MOST = 0.5
_AGREEING = 4
"""Students with the skills who must have given the same other answer."""
_ENOUGH = 10
_Z = 3
_GAP = 0.05


def of(item: Item, figures: ItemFigures, having: float) -> list[Flag]:
    """`having` is how many are expected to have the item's skills. A wrong key explains every other fault."""
    return list(_of_key(item, figures, having)) or list(_of_shares(figures))


def rank(figures: ItemFigures) -> int:
    return _FAULTS.index(figures.flags[0].fault) if figures.flags else len(_FAULTS)


def _of_key(item: Item, figures: ItemFigures, having: float) -> Iterator[Flag]:
    categories = categories_of(item)
    best = categories[-1].value if categories else 1
    for one in figures.answers:
        share = one.with_skills or 0
        popular = share > _MOST and share * having >= _AGREEING
        if popular and one.answer and one.outcome not in (best, None) and figures.z < -_Z / 2:
            detail = f"Of those with its skills, {percent(share)} gave one other answer."
            yield Flag(fault="key", title="This key may be wrong", detail=detail, answer=one.answer)


def _of_shares(figures: ItemFigures) -> Iterator[Flag]:
    if figures.given < _ENOUGH or figures.observed is None or figures.expected is None:
        return
    upper, lower = figures.with_skills, figures.without_skills
    if upper is not None and lower is not None and upper < lower and figures.given >= 3 * _ENOUGH:
        detail = "Those with its skills did no better than the others. Check which skills it needs."
        yield Flag(fault="backwards", title="Does not separate", detail=detail)
    if abs(figures.z) >= _Z and abs(figures.observed - figures.expected) >= _GAP:
        if figures.z < 0:
            detail = "It may be unclear, have another right answer, or need another skill."
            yield Flag(fault="harder", title="Harder than expected", detail=detail)
        else:
            yield Flag(fault="easier", title="Easier than expected", detail="It may be possible without its skills.")
    if any(one.answer == [] and (one.with_skills or 0) > _MOST for one in figures.answers):
        detail = "Most of those with its skills chose “I don’t know”. Check that it can be read."
        yield Flag(fault="dont_know", title="Often left unanswered", detail=detail)
