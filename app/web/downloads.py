"""Files to save."""

import re
from itertools import chain
from typing import Literal

from fastapi import Response
from fastapi.responses import StreamingResponse

from app.files.workbook_writing import workbook_pieces
from app.files.writing import Table, csv_pieces

Format = Literal["csv", "xlsx"]

_MARK = "\ufeff"
"""The byte-order mark, without which Excel misreads UTF-8."""


class CsvResponse(Response):
    media_type = "text/csv"


class WorkbookResponse(Response):
    media_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def download(content: str | bytes, title: str, suffix: str, media_type: str) -> Response:
    return Response(content, headers=_saved_as(title, suffix), media_type=media_type)


def spreadsheet(csv: str, title: str) -> Response:
    return download(_MARK + csv, title, ".csv", CsvResponse.media_type)


def streamed(rows: Table, title: str, kind: Format, *, marked: bool = True) -> Response:
    """The rows are never all in memory. CSV for a program is not `marked`."""
    headers = _saved_as(title, f".{kind}")
    if kind == "xlsx":
        return StreamingResponse(workbook_pieces(rows), headers=headers, media_type=WorkbookResponse.media_type)
    pieces = chain([_MARK] if marked else [], csv_pieces(rows))
    return StreamingResponse(pieces, headers=headers, media_type=CsvResponse.media_type)


def _saved_as(title: str, suffix: str) -> dict[str, str]:
    stem = "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:80] or "ascertain"
    return {"Content-Disposition": f'attachment; filename="{stem}{suffix}"'}
