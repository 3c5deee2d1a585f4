"""Protection that applies to every request: the headers of each reply, and the size and shape of each body."""

from collections.abc import Sequence
from typing import Literal

from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.files.shapes import excess
from app.web.problems import refusal

MAX_BODY_MB = 20
MAX_UPLOAD_MB = 80
"""For the routes that take files: the HPO's two come to 44 MB."""

_TOO_LARGE = "The request is larger than {} MB."
_UPLOADS = ("/import", "/calibrations", "/studies", "/api/v1/imports", "/api/v1/calibrations", "/api/v1/studies")

_POLICY = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'"
# Swagger UI starts from an inline script and styles itself inline. The page holds no user's text.
_FOR_DOCS = "; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"


def allow(request: Request, directive: Literal["form-action", "frame-ancestors"], origins: Sequence[str]) -> None:
    """Name the other sites that this one reply may post a form to, or be framed by."""
    request.state.allowed[directive] = " ".join(origins)


def _policy(allowed: dict[str, str]) -> str:
    posts = f"'self' {allowed.get('form-action', '')}".strip()
    framers = allowed.get("frame-ancestors") or "'none'"
    return f"{_POLICY}; form-action {posts}; frame-ancestors {framers}"


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        path = scope["path"]
        allowed: dict[str, str] = {}
        scope.setdefault("state", {})["allowed"] = allowed

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = _policy(allowed) + (_FOR_DOCS if path == "/docs" else "")
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Referrer-Policy"] = "same-origin"
                if scope["app"].state.settings.is_secure:
                    headers["Strict-Transport-Security"] = "max-age=31536000"
                # Back must not bring up a page that the last person at this computer saw.
                headers["Cache-Control"] = "no-cache" if path.startswith("/static") else "no-store"
            await send(message)

        request, limit = Request(scope), MAX_UPLOAD_MB if path.startswith(_UPLOADS) else MAX_BODY_MB
        if int(request.headers.get("content-length", 0)) > limit << 20:
            return await refusal(request, 413, _TOO_LARGE.format(limit))(scope, receive, send_guarded)
        is_json = "json" in request.headers.get("content-type", "").partition(";")[0].lower()
        return await self.app(scope, _within(limit, receive, is_json=is_json), send_guarded)


def _within(megabytes: int, receive: Receive, *, is_json: bool) -> Receive:
    """Stops a body that did not declare its size, and JSON that would be too much to parse."""
    size, pieces = 0, list[bytes]()

    async def checked() -> Message:
        nonlocal size
        message = await receive()
        size += len(piece := message.get("body", b""))
        if size > megabytes << 20:
            raise HTTPException(413, _TOO_LARGE.format(megabytes))
        if is_json:
            pieces.append(piece)
            if not message.get("more_body"):
                cause = excess(b"".join(pieces))
                pieces.clear()
                if cause:
                    raise HTTPException(422, f"The body {cause}.")
        return message

    return checked
