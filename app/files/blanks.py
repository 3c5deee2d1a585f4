"""Template workbooks to fill in."""

from collections.abc import Callable, Mapping
from functools import partial

from app.files.export import as_workbook

TEMPLATES: Mapping[str, Callable[[], bytes]] = {
    name: partial(as_workbook, {}) for name in ("skills", "questions", "network", "structure")
}
