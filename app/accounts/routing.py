"""The routers of the API, on which every POST takes an `Idempotency-Key`.

The reply is stored last, in the transaction that made the change, so the slow work before it holds no lock. Two
attempts at once therefore both run. The one that comes second is rolled back, and answers with the other's reply.
"""

import hashlib
import json
from collections.abc import Awaitable, Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from starlette.datastructures import UploadFile

from app.accounts import replies
from app.accounts.access import Caller, Secret
from app.accounts.replies import Reply, RequestAttempt
from app.database import Db
from app.errors import ConflictError
from app.web.context import Transaction

_FORMS = ("multipart/form-data", "application/x-www-form-urlencoded")
_HEADER = Header(
    alias="Idempotency-Key",
    min_length=1,
    max_length=255,
    description="Any text of your own, such as a UUID. For a day, the same request with it gets the first reply again "
    "and changes nothing.",
)


class _RepeatedError(Exception):
    """Stops a request that has been answered before."""


async def _once(
    request: Request, actor: Caller, secret: Secret, db: Transaction, key: Annotated[str | None, _HEADER] = None
) -> None:
    if key:
        attempt = RequestAttempt(secret, key, await _digest(request), actor.workspace_id)
        request.state.once = db, attempt
        if await run_in_threadpool(replies.kept, db, attempt):
            raise _RepeatedError


async def _digest(request: Request) -> str:
    """Of what was asked for, whatever the layout of the JSON or the boundary between a form's parts."""
    content: object
    if request.headers.get("content-type", "").lower().startswith(_FORMS):
        fields = sorted((await request.form()).multi_items(), key=lambda field: field[0])
        content = [(name, await run_in_threadpool(_part, value)) for name, value in fields]
    else:
        try:
            content = await request.json()
        except (ValueError, RecursionError):
            content = (await request.body()).hex()
    asked = json.dumps([request.url.path, request.url.query, content], sort_keys=True)
    return hashlib.sha256(asked.encode()).hexdigest()


def _part(value: UploadFile | str) -> object:
    if isinstance(value, str):
        return value
    digest = hashlib.sha256(value.file.read()).hexdigest()
    value.file.seek(0)
    return value.filename, digest


def _replayed(db: Db, attempt: RequestAttempt) -> Response | None:
    db.rollback()
    reply = replies.kept(db, attempt)
    return reply and Response(reply.body, reply.status, {"Idempotent-Replayed": "true"}, "application/json")


async def _answer_once(handle: Callable[[Request], Awaitable[Response]], request: Request) -> Response:
    try:
        response = await handle(request)
        if once := getattr(request.state, "once", None):
            db, attempt = once
            if not await run_in_threadpool(
                replies.keep, db, attempt, Reply(response.status_code, bytes(response.body))
            ):
                raise ConflictError("A request with this Idempotency-Key came at the same moment. Try again.")
    except Exception:
        # Whatever went wrong may have been the other attempt's doing, as when it has just published our draft.
        once = getattr(request.state, "once", None)
        if once and (replayed := await run_in_threadpool(_replayed, *once)):
            return replayed
        raise
    return response


class ApiRoute(APIRoute):
    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        if "POST" in options["methods"]:
            options["dependencies"] = [Depends(_once), *(options["dependencies"] or ())]
        super().__init__(path, endpoint, **options)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def answer(request: Request) -> Response:
            return await _answer_once(handle, request)

        return answer


def api_router(tag: str, prefix: str = "") -> APIRouter:
    return APIRouter(prefix=prefix, tags=[tag], route_class=ApiRoute)
