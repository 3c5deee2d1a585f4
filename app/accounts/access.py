"""Who is making a request: `SignedIn` for pages, `Caller` for the API. Each puts it on the audit trail.

The API never reads the cookie, which is why it needs no CSRF token.
"""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from app.accounts import keys, sign_in
from app.accounts.actor import Actor
from app.errors import UnauthenticatedError
from app.web import cookies
from app.web.context import Transaction


class _Bearer(HTTPBearer):
    async def __call__(self, request: Request) -> str:  # type: ignore[override]
        if sent := await super().__call__(request):
            return sent.credentials
        raise UnauthenticatedError("Send an API key in the header `Authorization: Bearer KEY`.")


_secret = _Bearer(
    scheme_name="key",
    description="Make one on the Account page, or with `ascertain keys create NAME`.",
    auto_error=False,
)


def _signed_in(request: Request, db: Transaction) -> Actor:
    actor = sign_in.actor_of(db, request.cookies.get(cookies.SECRET, ""))
    if cookies.framed(request, cookies.COURSE):
        actor = request.app.state.teacher_or(request, db, actor)
    if actor is None:
        raise UnauthenticatedError("Sign in first.")
    request.state.actor = actor
    request.app.state.audit(request, db, actor)
    return actor


Secret = Annotated[str, Depends(_secret)]


def _caller(request: Request, secret: Secret, db: Transaction) -> Actor:
    actor = keys.holder(db, secret, writing=request.method not in ("GET", "HEAD"))
    request.app.state.audit(request, db, actor, secret)
    return actor


SignedIn = Annotated[Actor, Depends(_signed_in)]
Caller = Annotated[Actor, Depends(_caller)]
