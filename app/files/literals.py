"""Cells that hold text or a list, and a spelling for text that a cell would not keep.

Readers trim, match loosely and take `NA` for missing, and spreadsheets drop control characters. A cell such as
`exact:"NA"`, which holds JSON after the prefix, is spared all that.
"""

import json
import re
from collections.abc import Iterable

from app.files import cells

EXACT = "exact:"
LONG = "long:"
"""Starts a cell whose text is too long for it, and is on the sheet `LONG_SHEET`."""
LONG_SHEET = "Long cells"

JSON = "json:"
"""Starts a setting whose value is more than a word or a number."""

_SEPARATORS = re.compile(r"[;|\n]")
_UNSAFE = re.compile(rf"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]|_x[0-9A-Fa-f]{{4}}|^(<r>|{EXACT}|{LONG}|{JSON})")


def is_exact(text: str) -> bool:
    return text.startswith(EXACT + '"')


def prose(text: str) -> str:
    """Text of any number of lines."""
    if not is_exact(text):
        return text.replace("\r\n", "\n")
    try:
        return str(json.loads(text.removeprefix(EXACT)))
    except ValueError:
        raise cells.CellError(f'{cells.quoted(text)} should be like {EXACT}"some text".') from None


def line(text: str) -> str:
    return prose(text) if is_exact(text) else cells.label(text)


def optional_prose(text: str) -> str | None:
    return None if cells.is_missing(text) else prose(text)


def optional_line(text: str) -> str | None:
    return None if cells.is_missing(cells.label(text)) else line(text)


def entries(text: str, *, commas: bool = False) -> list[str]:
    """The entries of a list, each as if it were a cell. `commas` separate only where nothing else does."""
    parts = text.split(",") if commas and not _SEPARATORS.search(text) else _SEPARATORS.split(text)
    return list(filter(None, map(str.strip, parts)))


def names(text: str) -> list[str]:
    return [] if cells.is_missing(text) else list(map(line, entries(text, commas=True)))


def answers(text: str) -> list[str]:
    """A bar separates nothing here, as it may be part of an answer: |x|."""
    return [prose(entry) for entry in map(str.strip, re.split(r"[;\n]", text)) if entry]


def data(text: str) -> object:
    """What a cell holds as JSON."""
    try:
        return json.loads(text.removeprefix(JSON))
    except (ValueError, RecursionError):
        raise cells.CellError(f'{cells.quoted(text)} is not JSON, such as {{"cost": 2}}.') from None


def data_cell(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in text).replace("_x", r"\u005fx")


def exact(text: str, *, escaping: str = "") -> str:
    def kept(char: str) -> str:
        if char in escaping:
            return f"\\u{ord(char):04x}"
        return json.dumps(char, ensure_ascii=not char.isprintable())[1:-1]

    return f'{EXACT}"{"".join(map(kept, text))}"'.replace("_x", r"\u005fx")


def prose_cell(text: str) -> str:
    """The cell that `prose` reads as this text."""
    return text if _survives(text) else exact(text)


def line_cell(text: str) -> str:
    return text if _survives(text) and text == cells.label(text) else exact(text)


def list_cell(texts: Iterable[str]) -> str:
    return "; ".join(
        text
        if line_cell(text) == text and not re.search("[,;|]", text) and text.casefold() != "none"
        else exact(text, escaping=",;|")
        for text in texts
    )


def _survives(text: str) -> bool:
    """A decimal comma would change how the numbers in the rest of its table are read."""
    return text == text.strip() and not (
        cells.is_missing(text) or _UNSAFE.search(text) or cells.has_decimal_comma(text)
    )
