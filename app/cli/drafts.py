"""Commands for the drafts of the first workspace. Services are imported inside each, to keep `--help` quick."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import AsJson, database, emit, table
from app.cli.inputs import takes_instrument
from app.errors import InvalidError

if TYPE_CHECKING:
    from app.drafts.tables import Draft
    from app.instruments.instrument import Instrument

drafts = typer.Typer(help="Keep, change and publish the drafts of the first workspace.", no_args_is_help=True)

DraftId = Annotated[str, typer.Argument(metavar="ID", help="As `ascertain drafts list` gives it.")]


@drafts.command("list")
def list_drafts(as_json: AsJson = False) -> None:
    """List the drafts, newest first."""
    from app.accounts import workspaces
    from app.drafts import service
    from app.paging import Window

    with database() as (db, _):
        rows = service.listed(db, workspaces.command_line(db), Window(limit=2**31)).rows
    if rows and not as_json:
        cells = [(row.id, row.title, row.revision, row.changed_by) for row in rows]
        table(["Id", "Title", "Revision", "Saved by"], cells)
    else:
        empty = "There are no drafts yet. Make one with `ascertain drafts create INSTRUMENT`."
        emit({"drafts": list(map(_facts, rows))}, as_json, empty)


@drafts.command("create")
@takes_instrument
def create_draft(
    instrument: "Instrument",
    follows: Annotated[
        str | None, typer.Option(metavar="ID", help="The published instrument whose next version it will be.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a draft from a file, to go on with in the editor."""
    from app.accounts import workspaces
    from app.drafts import service
    from app.instruments import documents

    with database() as (db, settings):
        draft = service.create(db, workspaces.command_line(db), documents.as_json(instrument.document), follows)
    emit(_facts(draft), as_json, f"Made the draft {draft.id}: {settings.public_url}/drafts/{draft.id}")


@drafts.command("export")
def export_draft(
    draft_id: DraftId,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE", help="A .json document or an .xlsx workbook.")],
    as_json: AsJson = False,
) -> None:
    """Write a draft to a file, and print its revision for `update`."""
    from app.accounts import workspaces
    from app.drafts import service
    from app.files.export import as_workbook
    from app.instruments import documents

    suffix = out.suffix.lower()
    if suffix not in (".json", ".xlsx"):
        raise InvalidError(f"{out}: name a file that ends in .json or .xlsx.")
    with database() as (db, _):
        draft = service.find(db, workspaces.command_line(db), draft_id)
        document = service.instrument_of(db, draft).document
    content = documents.as_text(document).encode() if suffix == ".json" else as_workbook(documents.as_json(document))
    try:
        out.write_bytes(content)
    except OSError as error:
        raise InvalidError(f"{out}: {error.strerror}.") from None
    emit(_facts(draft) | {"out": out}, as_json, f"Wrote revision {draft.revision} to {out}.")


@drafts.command("update")
@takes_instrument
def update_draft(
    draft_id: DraftId,
    instrument: "Instrument",
    revision: Annotated[int, typer.Option(metavar="N", help="The revision that the file was made from.")],
    as_json: AsJson = False,
) -> None:
    """Replace a draft with a file, unless someone has saved it since."""
    from app.accounts import workspaces
    from app.drafts import service
    from app.instruments import documents

    document = documents.as_json(instrument.document)
    with database() as (db, _):
        draft = service.replace(db, workspaces.command_line(db), draft_id, document, revision)
    emit(_facts(draft), as_json, f"The draft is at revision {draft.revision}.")


@drafts.command("publish")
def publish_draft(
    draft_id: DraftId,
    revision: Annotated[int | None, typer.Option(metavar="N", help="Only if it is still at this revision.")] = None,
    as_json: AsJson = False,
) -> None:
    """Turn a draft into a version that never changes."""
    from app.accounts import workspaces
    from app.drafts import service

    with database() as (db, _):
        published = service.publish(db, workspaces.command_line(db), draft_id, revision)
    warnings = published.check["warnings"]
    lines = [f"Published version {published.version} of {published.title} as {published.id}."]
    facts = {"id": published.id, "version": published.version, "warnings": warnings}
    emit(facts, as_json, "\n".join(lines + [f"Warning: {warning}" for warning in warnings]))


def _facts(draft: "Draft") -> dict[str, object]:
    names = "id", "title", "kind", "revision", "previous_id", "changed_at", "changed_by"
    return {name: getattr(draft, name) for name in names}
