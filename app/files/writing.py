"""Tables written for spreadsheets."""

import csv
import io
from collections.abc import Iterable, Iterator

Table = Iterable[Iterable[object]]

_PIECE = 1 << 16
_FORMULAS = ("=", "+", "-", "@", "\t", "\r")


def csv_text(rows: Table) -> str:
    return "".join(csv_pieces(rows))


def csv_pieces(rows: Table) -> Iterator[str]:
    """Text that starts like a formula gets an apostrophe, or a spreadsheet would run it."""
    text = io.StringIO()
    writer = csv.writer(text)
    for row in rows:
        writer.writerow([f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULAS) else cell for cell in row])
        if text.tell() > _PIECE:
            yield text.getvalue()
            text.seek(0)
            text.truncate()
    yield text.getvalue()
