"""Instrument documents: the JSON that describes an instrument."""

import json
from functools import partial
from typing import Annotated, Any, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from app.errors import InvalidError
from app.instruments.kinds.network_document import NetworkDocument
from app.instruments.kinds.pooling_document import PoolingDocument
from app.instruments.kinds.poset_documents import PosetDocument, SkillsDocument
from app.wording import faults

T = TypeVar("T")

Document = Annotated[SkillsDocument | PosetDocument | NetworkDocument | PoolingDocument, Field(discriminator="kind")]
_DOCUMENT: TypeAdapter[Document] = TypeAdapter(Document)


def validated(shape: TypeAdapter[T], data: object) -> T:
    try:
        return shape.validate_python(data)
    except ValidationError as error:
        raise InvalidError(faults(error.errors(), data)) from None


def parse(data: object) -> Document:
    return validated(_DOCUMENT, data)


def as_json(document: Document) -> dict[str, Any]:
    """Only what the author wrote: whether a stopping rule was given is part of its meaning."""
    return {"format": document.format, "kind": document.kind} | document.model_dump(mode="json", exclude_unset=True)


def as_text(document: Document) -> str:
    """With a line for each item, skill, condition and specimen."""
    dump = partial(json.dumps, ensure_ascii=False)
    fields = [
        f" {dump(name)}: "
        + ("[\n  " + ",\n  ".join(map(dump, value)) + "]" if isinstance(value, list) else dump(value))
        for name, value in as_json(document).items()
    ]
    return "{\n" + ",\n".join(fields) + "\n}\n"


def json_schema() -> dict[str, Any]:
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Ascertain instrument"}
    return head | _DOCUMENT.json_schema()
