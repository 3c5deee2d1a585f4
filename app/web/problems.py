"""The one place where errors become HTTP: RFC 9457 documents for the API, a page for a browser."""

import logging
from http import HTTPStatus
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from sqlalchemy.exc import DataError, IntegrityError, InterfaceError, InternalError, NoResultFound, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from starlette.exceptions import HTTPException

from app import errors
from app.logs import kind_of
from app.web.pages import Page
from app.wording import faults

API = "/api/v1"
MEDIA_TYPE = "application/problem+json"

_STATUS: dict[type[Exception], int] = {
    errors.UnauthenticatedError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.InvalidError: 422,
    errors.ThrottledError: 429,
}


class Problem(BaseModel):
    """An error, as RFC 9457 lays it out."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str


def status_of(error: errors.AscertainError) -> int:
    return next(status for kind, status in _STATUS.items() if isinstance(error, kind))


def refusal(request: Request, status: int, detail: str) -> Response:
    problem = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    path = request.url.path
    if path.startswith((API, "/healthz")):
        challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
        return JSONResponse(problem.model_dump(), status, challenge, MEDIA_TYPE)
    if status == 401:
        wanted = urlencode({"next": path}) if request.method == "GET" and path != "/" else ""
        return Page(request).go(f"/sign-in?{wanted}".rstrip("?"))
    return Page(request).show("problem.html", status=status, problem=problem)


def _log(request: Request, what: str, error: Exception) -> None:
    """Names the route's pattern, because the address itself may be someone's link."""
    route = getattr(request.scope.get("route"), "path", "a request")
    logging.getLogger(__name__).error("%s %s %s: %s", request.method, route, what, kind_of(error))


def translate_errors(app: FastAPI) -> None:
    @app.exception_handler(errors.AscertainError)
    async def ours(request: Request, error: errors.AscertainError) -> Response:
        return refusal(request, status_of(error), str(error))

    @app.exception_handler(HTTPException)
    async def framework(request: Request, error: HTTPException) -> Response:
        detail = "There is nothing at this address." if error.status_code == 404 else error.detail
        response = refusal(request, error.status_code, detail)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            cause = f"{first['ctx']['error']} at character {first['loc'][-1]}"
            return refusal(request, 400, f"The body is not JSON: {cause}.")
        if isinstance(error.body, bytes):
            return refusal(request, 415, "Send the body with Content-Type: application/json.")
        found = [fault | {"loc": fault["loc"][1:] or fault["loc"]} for fault in error.errors()]
        return refusal(request, 422, faults(found, error.body if isinstance(error.body, dict) else {}))

    @app.exception_handler(DataError)
    async def unstorable(request: Request, _: DataError) -> Response:
        return refusal(request, 422, "The request holds a value that cannot be stored, such as a NUL.")

    @app.exception_handler(IntegrityError)
    async def raced(request: Request, _: IntegrityError) -> Response:
        return refusal(request, 409, "Someone else changed this at the same moment, so nothing was stored. Try again.")

    @app.exception_handler(NoResultFound)
    async def vanished(request: Request, error: NoResultFound) -> Response:
        """One row led to another, and both were deleted between the two reads."""
        _log(request, "found a row gone", error)
        return refusal(request, 404, "This has just been deleted or erased, so nothing was stored.")

    @app.exception_handler(OperationalError)
    @app.exception_handler(InterfaceError)
    @app.exception_handler(InternalError)  # As PostgreSQL reports a quota, or having been made read-only.
    @app.exception_handler(PoolTimeoutError)
    async def unavailable(request: Request, error: Exception) -> Response:
        _log(request, "found the database unavailable", error)
        response = refusal(request, 503, "The database is not available. Try again in a moment.")
        response.headers["Retry-After"] = "5"
        return response

    @app.exception_handler(Exception)
    async def unforeseen(request: Request, error: Exception) -> Response:
        _log(request, "failed", error)
        return refusal(request, 500, "Something went wrong on the server, and nothing was changed.")
