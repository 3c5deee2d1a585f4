"""Taking a backup, while others write."""

from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from alembic.migration import MigrationContext
from sqlalchemy import Connection

from app.audit.recording import record_everywhere
from app.audit.routes import meaning_of_command
from app.backups import archive
from app.columns import now
from app.database import Database
from app.errors import InvalidError

_ROWS_AT_ONCE = 20
"""Few, because a row may hold an upload."""


def back_up(database: Database, path: Path) -> Counter[str]:
    """Gives the number of rows of each table. It migrates nothing, so it is safe to run before an upgrade."""
    counts = Counter[str]()
    with database.explaining("read"), database.snapshot() as connection:
        revision = MigrationContext.configure(connection).get_current_revision()
        if revision is None:
            raise InvalidError(f"The database {database.engine.url} holds no data. Check ASCERTAIN_DATABASE_URL.")
        header = archive.Header(ascertain_backup=1, release=version("ascertain"), revision=revision, made_at=now())
        archive.write(path, header, _lines(connection, counts))
    return counts


def record(database: Database) -> None:
    """Apart from the backup, which is needed most when the database can no longer be written."""
    with database.explaining("write to"), database.engine.begin() as connection:
        record_everywhere(connection, meaning_of_command("exported", ["backup"]))


def _lines(connection: Connection, counts: Counter[str]) -> Iterator[object]:
    for name, table in archive.tables_in(connection).items():
        yield {"table": name, "columns": table.c.keys()}
        rows = table.select().order_by(*table.primary_key).execution_options(yield_per=_ROWS_AT_ONCE)
        for row in connection.execute(rows):
            counts[name] += 1
            yield tuple(row)
