"""Commands for one subject's data. Services are imported inside each, to keep `--help` quick."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import AsJson, database, emit, table

if TYPE_CHECKING:
    from app.privacy.finding import Found

subjects = typer.Typer(
    help="Find, export and erase what the first workspace holds about someone.", no_args_is_help=True
)

Records = Annotated[list[str], typer.Argument(metavar="RECORD...", help="As `ascertain subjects find` gives them.")]


@subjects.command()
def find(text: Annotated[str, typer.Argument(help="An id, or words of a name.")], as_json: AsJson = False) -> None:
    """List the records that may be one person's. Namesakes are among them."""
    from app.accounts import workspaces
    from app.privacy import finding

    with database("viewed") as (db, _):
        records = finding.search(db, workspaces.command_line(db), text)
    if records and not as_json:
        _show(records)
    else:
        emit({"records": [one.model_dump(mode="json") for one in records]}, as_json, "Nobody has that name or id.")


@subjects.command()
def export(records: Records, as_json: AsJson = False) -> None:
    """Print all that is held in these records."""
    from app.accounts import workspaces
    from app.privacy.export import as_text, gather

    with database("exported") as (db, _):
        held = gather(db, workspaces.command_line(db), records)
    emit(held.model_dump(mode="json"), as_json, as_text(held))


@subjects.command()
def erase(
    records: Records,
    confirm: Annotated[str | None, typer.Option(metavar="CODE", help="From the preview.")] = None,
    same_person: Annotated[bool, typer.Option("--same-person", help="You have checked that all are theirs.")] = False,
    as_json: AsJson = False,
) -> None:
    """Preview the erasure of these records. With --confirm, erase them for good."""
    from app.accounts import workspaces
    from app.privacy import erasure
    from app.wording import counted

    with database("viewed" if confirm is None else "erased") as (db, _):
        actor = workspaces.command_line(db)
        if confirm is None:
            shown = erasure.preview(db, actor, records)
        else:
            done = erasure.erase(db, actor, records, confirm, same_person=same_person)
    if confirm is not None:
        text = f"Erased {counted(done.records, 'record')}, with {counted(done.sessions, 'session')}."
        return emit(done.model_dump(), as_json, text)
    if not as_json:
        _show(shown.records)
    doubt = "" if shown.surely_one_person else " They may be of different people. If not, add --same-person too."
    text = f"Nothing is erased yet. To erase these for good, add --confirm {shown.confirmation}.{doubt}"
    return emit(shown.model_dump(mode="json"), as_json, text)


def _show(records: list[Found]) -> None:
    rows = [(one.id, one.name or "-", one.external_id or "-", one.place, len(one.sessions)) for one in records]
    table(["Record", "Name", "ID", "In", "Sessions"], rows)
