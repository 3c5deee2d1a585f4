"""The shape of a list in the API."""

from typing import Generic, TypeVar

from pydantic import BaseModel, Field

T = TypeVar("T")


class Listing(BaseModel, Generic[T]):
    """Newest first."""

    items: list[T]
    next_cursor: str | None = Field(description="Send it as `cursor` for the next page. Null on the last.")
