"""Files to save."""

import re

from fastapi import Response


def download(content: str, title: str, suffix: str, media_type: str) -> Response:
    stem = "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:80] or "ascertain"
    headers = {"Content-Disposition": f'attachment; filename="{stem}{suffix}"'}
    return Response(content, headers=headers, media_type=media_type)
