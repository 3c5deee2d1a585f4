"""What the documents of every kind are made of."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from app.errors import listing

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


class Part(BaseModel):
    """A misspelt field is refused rather than ignored."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def must_differ(names: Iterable[str], what: str) -> None:
    if repeated := [name for name, count in Counter(iter(names)).items() if count > 1]:
        raise ValueError(f"Duplicate {what}: {listing(repeated)}")


def must_exist(names: Collection[str], known: Collection[str], what: str, owner: str) -> None:
    must_differ(names, f"{what} in {owner}")
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"Unknown {what} in {owner}: {listing(unknown)}")
