"""An instrument document as a workbook."""

from typing import Any


def as_workbook(document: dict[str, Any]) -> bytes:
    """An .xlsx file that imports back as the same document."""
    raise NotImplementedError
