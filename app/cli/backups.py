"""The commands that back the database up and restore it."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from app.cli.common import AsJson, connected, emit
from app.errors import InvalidError

File = Annotated[Path, typer.Argument(metavar="FILE", show_default=False)]


def backup(file: File, as_json: AsJson = False) -> None:
    """Write everything to one file, even while serving."""
    from app.backups import saving

    with connected() as (store, _):
        rows = saving.back_up(store, file)
        try:
            saving.record(store)
        except InvalidError as error:
            typer.echo(f"The backup is whole, but is not on the audit trail. {error}", err=True)
        _say(rows, as_json, f"Backed up {store.engine.url} to {file}")


def restore(file: File, as_json: AsJson = False) -> None:
    """Load a backup into a new database."""
    from app.backups import restoring

    with connected() as (store, _):
        _say(restoring.restore(store, file), as_json, f"Restored {file} into {store.engine.url}")


def _say(rows: Counter[str], as_json: bool, done: str) -> None:
    from app.wording import counted

    held = f"{counted(rows['instruments'], 'instrument')} and {counted(rows['sessions'], 'session')}"
    emit({"rows": rows}, as_json, f"{done}: {held}.")
