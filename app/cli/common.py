"""What the commands share. Heavy imports wait inside functions, so that `ascertain --help` is quick."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from app.audit.routes import Action
    from app.database import Database, Db
    from app.settings import Settings

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def emit(data: Mapping[str, object], as_json: bool, text: str) -> None:
    typer.echo(json.dumps(data, default=str) if as_json else text)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    grid = Table(*headings, box=box.SIMPLE_HEAD)
    grid.columns[0].no_wrap = True
    for row in rows:
        grid.add_row(*map(str, row))
    Console(markup=False, emoji=False, highlight=False).print(grid)


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to be told the share that is done. The bar is shown only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(doing, total=1)
        yield lambda share: bar.update(task, completed=share)


@contextmanager
def connected() -> Iterator[tuple[Database, Settings]]:
    """The configured database, as it is."""
    from app.database import Database
    from app.settings import Settings

    settings = Settings()
    store = Database(settings.database_url)
    try:
        yield store, settings
    finally:
        store.engine.dispose()


@contextmanager
def database(action: Action = "changed") -> Iterator[tuple[Db, Settings]]:
    """One transaction on the configured database, migrated first. If it writes or exports, that is audited."""
    from app.audit import recording, routes

    with connected() as (store, settings):
        store.migrate()
        with store.transaction() as db:
            recording.watch_command(db, routes.meaning_of_command(action, sys.argv[1:]))
            yield db, settings
