"""Files to save."""

import re

from fastapi import Response


class CsvResponse(Response):
    media_type = "text/csv"


class WorkbookResponse(Response):
    media_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def download(content: str | bytes, title: str, suffix: str, media_type: str) -> Response:
    stem = "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:80] or "ascertain"
    headers = {"Content-Disposition": f'attachment; filename="{stem}{suffix}"'}
    return Response(content, headers=headers, media_type=media_type)


def spreadsheet(csv: str, title: str) -> Response:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    return download(f"\ufeff{csv}", title, ".csv", CsvResponse.media_type)
