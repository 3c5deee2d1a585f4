"""What was understood of some files. Nothing is stored."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field

from app.accounts.actor import Actor
from app.errors import InvalidError
from app.instruments.checks import Check, check
from app.instruments.documents import as_json
from app.instruments.instrument import Instrument
from app.instruments.reading import import_files


class Omission(BaseModel):
    name: str
    why: str


class Preview(Check):
    document: dict[str, Any] = Field(description="Send it to `POST /drafts` or `POST /instruments` to keep it.")
    calibrated: bool
    understood: list[str] = Field(description="What each file or sheet was taken for.")
    notes: list[str] = Field(description="What was assumed or changed.")
    left_out: list[Omission]
    responses: str | None = Field(description="The name of a file among them that holds recorded responses.")


def preview(actor: Actor, sent: Sequence[tuple[str, bytes]], title: str, exclusive: bool) -> tuple[Instrument, Preview]:
    actor.must_examine()
    files = dict(sent)
    if not files:
        raise InvalidError("Choose a file, or paste a table.")
    if len(files) < len(sent):
        raise InvalidError("Two of the files have the same name. Rename one.")
    source = sent[0][0] if len(sent) == 1 else "Imported instrument"
    instrument, imported = import_files(source, files, title=title.strip(), exclusive=exclusive)
    return instrument, Preview(
        **dict(check(instrument)),
        document=as_json(instrument.document),
        calibrated=instrument.calibrated,
        understood=imported.understood,
        notes=imported.notes,
        left_out=[Omission(name=name, why=why) for name, why in imported.left_out],
        responses=imported.responses,
    )
