"""The fields of a roster, in templates/groups/parts.html, and the like, as any page that has them reads them."""

from collections.abc import Iterable
from typing import Annotated, TypeVar

from fastapi import Query
from pydantic import BaseModel, ValidationError
from starlette.datastructures import UploadFile

from app.groups import rosters
from app.web.pages import Page
from app.wording import beside_its_field

M = TypeVar("M", bound=BaseModel)

Search = Annotated[str, Query(max_length=200)]
First = Annotated[int, Query(ge=0)]


def posted_roster(page: Page) -> rosters.Given:
    file, sent = page.form.get("file"), None
    if isinstance(file, UploadFile) and file.filename:
        sent = file.filename, file.file.read()
    return rosters.read(sent, str(page.form.get("people", "")), ids_only="ids_only" in page.form)


def posted(page: Page, shape: type[M], fields: Iterable[str], **more: object) -> M:
    """An empty field has its default, and a fault is shown beside its field."""
    typed = {name: str(page.form.get(name, "")).strip() or shape.model_fields[name].default for name in fields}
    try:
        return shape.model_validate(typed | more)
    except ValidationError as error:
        raise beside_its_field(error.errors()) from None
