"""Restoring a backup in one transaction: build the schema that it names, load it, and migrate from there."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from alembic.util import CommandError
from sqlalchemy import Connection, Table, inspect

from app.audit.recording import record_everywhere
from app.audit.routes import meaning_of_command
from app.backups import archive
from app.database import Database, upgrade
from app.errors import InvalidError

_BYTES_AT_ONCE = 1 << 20

Row = dict[str, Any]


def restore(database: Database, path: Path) -> Counter[str]:
    """Gives the number of rows of each table."""
    header = archive.header_of(path)
    if header is None:
        raise InvalidError(f"{path} is not a backup made by `ascertain backup`. Nothing was restored.")
    with database.explaining("restore into"), database.changing_schema() as connection:
        if inspect(connection).get_table_names():
            raise InvalidError(
                f"The database {database.engine.url} is in use already, and was left as it is. "
                "Set ASCERTAIN_DATABASE_URL to a new one, and restore before the first start."
            )
        try:
            upgrade(connection, header.revision)
        except CommandError as error:
            raise InvalidError(f"{path} is from a later release, {header.release}. Upgrade Ascertain.") from error
        counts = _load(connection, path)
        upgrade(connection, "head")
        record_everywhere(connection, meaning_of_command("changed", ["restore"]))
    return counts


def _load(connection: Connection, path: Path) -> Counter[str]:
    counts, postponed = Counter[str](), []
    for table, rows in _batches(archive.tables_in(connection), path):
        # A row may name another of its own table that comes after it.
        for name in [key.parent.name for key in table.foreign_keys if key.references(table)]:
            for row in rows:
                if row[name] is not None:
                    itself = [column == row[column.name] for column in table.primary_key]
                    postponed.append(table.update().where(*itself).values({name: row[name]}))
                    row[name] = None
        connection.execute(table.insert(), rows)
        counts[table.name] += len(rows)
    for statement in postponed:
        connection.execute(statement)
    return counts


def _batches(tables: dict[str, Table], path: Path) -> Iterator[tuple[Table, list[Row]]]:
    """Tables that the revision does not have are another program's, and are passed over."""
    for _ in archive.read(path):  # Damage is then named as such, and not by whatever constraint it breaks.
        pass
    table, names, decoders, rows, size = None, [], {}, list[Row](), 0
    try:
        for line, length in archive.read(path):
            if table is not None and rows and (isinstance(line, dict) or size > _BYTES_AT_ONCE):
                yield table, rows
                rows, size = [], 0
            if isinstance(line, dict):
                table, names = tables.pop(line["table"], None), line["columns"]
                if table is not None:
                    if set(names) != set(table.c.keys()):
                        raise archive.damaged(path)
                    decoders = {column.name: decode for column in table.c if (decode := archive.decoder_of(column))}
            elif table is not None:
                row = dict(zip(names, line, strict=True))
                rows.append(row | {name: decoders[name](row[name]) for name in decoders if row[name] is not None})
                size += length
    except (KeyError, TypeError, ValueError) as error:
        raise archive.damaged(path) from error
    if tables:
        raise archive.damaged(path)
    if table is not None and rows:
        yield table, rows
