"""Files on disk, and which of them a reader may want, going by their names."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PureWindowsPath

from app.errors import InvalidError
from app.files.banks.packages import IMAGE_SUFFIXES
from app.files.banks.reading import is_bank
from app.files.text import MAX_BYTES

MAX_FILES = 20_000
MAX_FOLDER_BYTES = 200_000_000

HPO_SUFFIXES = (".obo", ".hpoa")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv", ".txt", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def ends_in(name: str, *suffixes: str) -> bool:
    return name.lower().endswith(suffixes)


def is_litter(name: str) -> bool:
    """What systems and open spreadsheets leave beside people's files."""
    return PureWindowsPath(name).name.startswith((".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini"))


def content_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InvalidError(f"{path}: {error.strerror}.") from None


def files_at(path: Path) -> dict[str, bytes]:
    """A file, or the files of a folder. Those that no reader wants are named, with no content.

    Sub-folders are searched only for the parts of a question bank, which an unzipped export spreads over them.
    """
    if not path.is_dir():
        return {str(path): content_of(path)}
    found = list(islice(_walk(path), MAX_FILES + 1))
    if len(found) > MAX_FILES:
        raise InvalidError(f"{path}: the folder holds more than {MAX_FILES:,} files. Name those to read.")
    found = [file for file in found if not is_litter(file.name) and file.is_file()]
    if hpo := [file for file in found if file.parent == path and ends_in(file.name, *HPO_SUFFIXES)]:
        found = hpo  # A release comes with large tables of genes, which are no concern of ours.
    banks = {file for file in found if is_bank(file.name) and (file.parent == path or not ends_in(file.name, ".txt"))}
    files, room = {}, MAX_FOLDER_BYTES
    for file in found:
        on_top = file.parent == path
        if (
            file in banks
            or (banks and ends_in(file.name, *IMAGE_SUFFIXES))
            or (on_top and ends_in(file.name, ".json", *TABLE_SUFFIXES, *HPO_SUFFIXES))
        ):
            files[str(file)] = content = content_of(file)
            if (room := room - len(content)) < 0:
                raise InvalidError(
                    f"{path}: the files are over {MAX_FOLDER_BYTES // 1_000_000} MB. Name those to read."
                )
        else:
            files[str(file) if on_top else f"{file.parent}{os.sep}"] = b""
    if not any(files.values()):
        raise InvalidError(f"{path}: the folder holds no table, workbook, document or question bank.")
    return files


def _walk(path: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not is_litter(name))
        yield from (Path(folder, name) for name in sorted(names))
