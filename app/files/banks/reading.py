"""Question banks from learning platforms, as an instrument of the kind `skills`."""

from collections.abc import Mapping

from app.errors import InvalidError
from app.files.imported import Imported

SUFFIXES = (".xml", ".qti", ".gift", ".txt", ".zip", ".imscc")


def is_bank(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def looks_like_bank(name: str, content: bytes) -> bool:
    return is_bank(name) and (not name.lower().endswith(".txt") or b"{" in content)


def read_banks(files: Mapping[str, bytes], title: str) -> Imported:
    raise InvalidError("Question banks cannot be read yet.")
