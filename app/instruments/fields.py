"""What the documents of every kind are made of."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Annotated

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    StringConstraints,
    model_validator,
)
from pydantic_core import CoreSchema

from app.errors import listing

_MOST_STRAYS = 5
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def _one_line(text: str) -> str:
    if _CONTROL.search(text):
        raise ValueError("Use one line of text, with no control characters")
    return text


Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200), AfterValidator(_one_line)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), AfterValidator(_one_line)]
Prose = Annotated[str, Field(max_length=5000)]
Probability = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0)]


def _stop_at_first_fault(schema: object) -> None:
    """In every list and mapping whose length has no limit."""
    if isinstance(schema, dict):
        if schema.get("type") in ("list", "dict") and "max_length" not in schema:
            schema["fail_fast"] = True
        schema = [part for name, part in schema.items() if name != "default"]
    for part in schema if isinstance(schema, list | tuple) else ():
        _stop_at_first_fault(part)


class Part(BaseModel):
    """A misspelt field is refused rather than ignored."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    # Each fault takes memory, and a few megabytes of JSON can hold millions. These two keep their number down.
    @classmethod
    def __get_pydantic_core_schema__(cls, source: type[BaseModel], handler: GetCoreSchemaHandler) -> CoreSchema:
        _stop_at_first_fault(schema := handler(source))
        return schema

    @model_validator(mode="before")
    @classmethod
    def _has_few_strays(cls, data: object) -> object:
        if isinstance(data, dict) and len(data) > len(fields := cls.__pydantic_fields__) + _MOST_STRAYS:
            strays = islice((str(name)[:200] for name in data if name not in fields), _MOST_STRAYS)
            raise ValueError(f"Unknown fields: {', '.join(strays)} and more")
        return data


def must_differ(names: Iterable[str], what: str) -> None:
    if repeated := [name for name, count in Counter(iter(names)).items() if count > 1]:
        raise ValueError(f"Duplicate {what}: {listing(repeated)}")


def must_exist(names: Collection[str], known: Collection[str], what: str, owner: str) -> None:
    must_differ(names, f"{what} in {owner}")
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"Unknown {what} in {owner}: {listing(unknown)}")
