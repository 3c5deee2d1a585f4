"""The shape of a list in the API, and the filters that several lists have."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Annotated, Generic, Literal, TypeVar

from fastapi import Query
from pydantic import AfterValidator, AwareDatetime, BaseModel, Field

R = TypeVar("R")
T = TypeVar("T")


class Listing(BaseModel, Generic[T]):
    """One page of a list."""

    items: list[T]
    next_cursor: str | None = Field(description="Send it as `cursor` for the next page. Null on the last.")


def listing_of(batch: tuple[Sequence[R], str | None], view: Callable[[R], T]) -> Listing[T]:
    rows, cursor = batch
    return Listing(items=[*map(view, rows)], next_cursor=cursor)


def _in_utc(moment: datetime) -> datetime:
    """SQLite compares times as text, without their zones."""
    try:
        return moment.astimezone(UTC)
    except OverflowError:
        raise ValueError("Give a time between the years 1 and 9999") from None


Since = Annotated[
    Annotated[AwareDatetime, AfterValidator(_in_utc)] | None,
    Query(description="Only from this time on, such as `2027-03-01T09:00:00Z`."),
]
OfKind = Annotated[
    Literal["skills", "poset", "network", "pooling"] | None, Query(description="Only for this kind of instrument.")
]
OfInstrument = Annotated[str | None, Query(description="Only for the instrument with this id.")]
