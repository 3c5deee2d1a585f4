"""Question banks from learning platforms, as an instrument of the kind `skills`."""

from collections.abc import Mapping

from app.files.banks.formats import SUFFIXES, text_format
from app.files.imported import Imported
from app.files.text import decode


def is_bank(name: str) -> bool:
    """By the suffix alone. A .txt file may also be a table: see `looks_like_bank`."""
    return name.lower().endswith(SUFFIXES)


def looks_like_bank(name: str, content: bytes) -> bool:
    if name.lower().endswith(".txt"):
        return text_format(name, decode(name, content), or_table=True) is not None
    return is_bank(name)


def read_banks(files: Mapping[str, bytes], title: str) -> Imported:
    """One instrument from `files`, by relative path: banks, their images, and zip packages of both."""
    from app.files.banks.assembly import assemble  # Here, so that reading a table loads no HTML or XML parser.

    return assemble(files, title)
