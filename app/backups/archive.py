"""The file: JSON Lines under gzip, whose checksum shows damage.

The first line is the `Header`. Each table follows as an object with its name and columns, and then a list for each
row. Parents come before their children. Times are ISO 8601 and bytes are base64.
"""

import errno
import gzip
import json
import os
import tempfile
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError
from sqlalchemy import JSON, Column, Connection, DateTime, LargeBinary, MetaData, Table

from app.columns import Moment
from app.errors import InvalidError

VERSIONS = "alembic_version"
_LONGEST_HEADER = 1000


class Header(BaseModel):
    ascertain_backup: Literal[1]
    release: str
    revision: str
    made_at: datetime


def tables_in(connection: Connection) -> dict[str, Table]:
    """As the database has them, which may be as another release declared them. Parents come first."""
    found = MetaData()
    found.reflect(connection)
    for table in found.tables.values():
        for column in table.c:
            if isinstance(column.type, DateTime):
                column.type = Moment()
            elif isinstance(column.type, JSON):
                column.type = JSON(none_as_null=True)
    return {table.name: table for table in found.sorted_tables if table.name != VERSIONS}


def decoder_of(column: Column[Any]) -> Callable[[str], object] | None:
    if isinstance(column.type, Moment):
        return datetime.fromisoformat
    return b64decode if isinstance(column.type, LargeBinary) else None


def _encoded(value: datetime | bytes) -> str:
    return value.isoformat() if isinstance(value, datetime) else b64encode(value).decode()


def write(path: Path, header: Header, lines: Iterable[object]) -> None:
    """The file appears whole or not at all, and only its owner can read it. It replaces nothing but a backup."""
    encode = json.JSONEncoder(separators=(",", ":"), default=_encoded).encode
    try:
        if path.exists() and (not path.is_file() or (path.stat().st_size and not header_of(path))):
            raise InvalidError(f"{path} exists and is not a backup. Choose another name.")
        with tempfile.TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
            partial = Path(folder) / "partial"
            partial.touch(0o600)
            with partial.open("wb") as file:
                with gzip.GzipFile("", "wb", 3, file) as packed:
                    packed.write(f"{header.model_dump_json()}\n".encode())
                    packed.writelines(f"{encode(line)}\n".encode() for line in lines)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        _keep_names(path.parent)
    except OSError as error:
        raise InvalidError(f"Cannot write {path}: {error.strerror}.") from error


def _keep_names(folder: Path) -> None:
    """A power cut can undo a renaming until its folder is synced. Windows and some shares have no way to ask."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EINVAL, errno.ENOTSUP):
            raise


def header_of(path: Path) -> Header | None:
    """None if the file is no backup."""
    try:
        with gzip.open(path) as packed:
            return Header.model_validate_json(packed.readline(_LONGEST_HEADER))
    except (gzip.BadGzipFile, EOFError, zlib.error, ValidationError):
        return None
    except OSError as error:
        raise InvalidError(f"Cannot read {path}: {error.strerror}.") from error


def read(path: Path) -> Iterator[tuple[Any, int]]:
    """Each line after the header, with its size. Damage may show only after the last."""
    try:
        with gzip.open(path) as packed:
            packed.readline()
            for line in packed:
                yield json.loads(line), len(line)
    except (OSError, EOFError, zlib.error, ValueError, RecursionError) as error:
        raise damaged(path) from error


def damaged(path: Path) -> InvalidError:
    return InvalidError(f"{path} is damaged or cut short. Nothing was restored.")
