"""Limits on the rate of requests, counted in each process's memory.

A request counts against the credential that it carries, before any work is done. It counts against its address only
if it carries none, or once that has proved false: so nobody can lock out the others behind their school's address.
"""

import math
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Literal

from fastapi import Request, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.addresses import network_of
from app.web import cookies
from app.web.problems import API, refusal
from app.wording import counted

Kind = Literal["key", "sign-in", "link", "address"]

A_MINUTE: dict[Kind, int] = {"key": 300_000, "sign-in": 6_000, "link": 1_200, "address": 30_000}
REMEMBERED = 50_000

_MINUTE = 60
_LINKS = ("/t/", "/a/", "/lti/sit/")
_OPEN = ("/sign-", "/join", "/lti/", "/healthz", "/docs", "/openapi.json", f"{API}/instrument.schema.json")


class Allowances:
    """A minute's requests may come at once, and are earned back evenly: the generic cell rate algorithm.

    Whoever was seen longest ago is forgotten first, which can only forgive them.
    """

    def __init__(self, factor: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._costs = {kind: _MINUTE / max(1, most * factor) for kind, most in A_MINUTE.items()}
        self._clock, self._whole_at = clock, OrderedDict[int, float]()

    def __len__(self) -> int:
        return len(self._whole_at)

    def spend(self, kind: Kind, who: Hashable) -> int:
        """0 if the request may go ahead, or else the seconds until one may."""
        now, entry = self._clock(), hash((kind, who))
        owed = max(0, self._whole_at.pop(entry, now) - now)
        excess = round(owed + self._costs[kind] - _MINUTE, 6)
        self._whole_at[entry] = now + owed + (self._costs[kind] if excess <= 0 else 0)
        if len(self._whole_at) > REMEMBERED:
            self._whole_at.popitem(last=False)
        return max(0, math.ceil(excess))


class RateLimit:
    def __init__(self, app: ASGIApp, factor: float) -> None:
        self.app, self.allowances = app, Allowances(factor) if factor else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        allowances = self.allowances
        if allowances is None or scope["type"] != "http" or scope["path"].startswith("/static/"):
            return await self.app(scope, receive, send)
        request = Request(scope)
        kind, who = _credential(request) or ("address", _address(request))
        if wait := allowances.spend(kind, who):
            return await _too_many(request, kind, wait)(scope, receive, send)

        async def send_unless_over(message: Message) -> None:
            nonlocal wait
            failed = message["type"] == "http.response.start" and _proved_false(request, kind, message["status"])
            if failed and (wait := allowances.spend("address", _address(request))):
                await _too_many(request, "address", wait)(scope, receive, send)
            elif not wait:
                await send(message)

        return await self.app(scope, receive, send_unless_over)


def _credential(request: Request) -> tuple[Kind, Hashable] | None:
    """The one that the route will look at."""
    path: str = request.scope["path"]
    for start in _LINKS:
        if path.startswith(start):
            return "link", path.removeprefix(start).partition("/")[0]
    if path.startswith(_OPEN):
        return None
    if path.startswith(API):
        key = request.headers.get("authorization", "").partition(" ")[2].strip()
        return ("key", key) if key else None
    if path.startswith("/sit/"):
        seat = request.cookies.get(cookies.SEAT)
        return ("link", seat) if seat else None
    secret = request.cookies.get(cookies.SECRET) or cookies.framed(request, cookies.COURSE)
    return ("sign-in", secret) if secret else None


def _proved_false(request: Request, kind: Kind, status: int) -> bool:
    if kind == "sign-in":
        return status >= 300 and not hasattr(request.state, "actor")
    return status == 401 if kind == "key" else kind == "link" and status in (403, 404)


def _address(request: Request) -> str:
    return network_of(request.client.host if request.client else "")


def _too_many(request: Request, kind: Kind, wait: int) -> Response:
    detail = (
        f"Too many requests have come from this {kind}. Nothing was changed. Try again in {counted(wait, 'second')}."
    )
    reply = refusal(request, 429, detail)
    reply.headers["Retry-After"] = str(wait)
    return reply
