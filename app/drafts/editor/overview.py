"""A draft's first page: its title, its description and what it holds."""

from fastapi import Response

from app.drafts.editor.fields import Typed, put, ticked
from app.drafts.editor.saving import Editor, Part
from app.drafts.service import Json
from app.errors import AscertainError, InvalidError
from app.instruments import service as instruments
from app.instruments.checks import check
from app.instruments.instrument import Instrument


def parts(instrument: Instrument) -> list[Part]:
    """Each field is a part of its own."""
    document = instrument.document
    found = [
        Part("title", "the title", {"title": document.title}, _retitle),
        Part("description", "the description", {"description": document.description}, _describe),
        _flag("uncalibrated", "whether it is calibrated", document.uncalibrated),
    ]
    if instrument.network:
        found.append(_flag("exclusive", "how many conditions a subject has", instrument.network.exclusive))
    return found


def show(editor: Editor, error: AscertainError | None = None) -> Response:
    db, previous_id, instrument = editor.db, editor.draft.previous_id, editor.instrument
    previous = instruments.find(db, editor.actor, previous_id) if previous_id else None
    latest = previous and instruments.latest(db, previous)
    return editor.show("overview", parts(instrument), error, check=check(instrument), previous=previous, latest=latest)


def _retitle(document: Json, typed: Typed) -> None:
    if not typed.text("title"):
        raise InvalidError("Give it a title.", "title")
    document["title"] = typed.text("title")


def _describe(document: Json, typed: Typed) -> None:
    put(document, description=typed.text("description"))


def _flag(name: str, label: str, value: bool) -> Part:
    return Part(name, label, {name: ticked(value)}, lambda document, typed: put(document, **{name: typed.flag(name)}))
