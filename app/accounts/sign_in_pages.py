"""The ways in and out of a browser: a password, a one-time link, signing out."""

import re
from typing import Annotated

from fastapi import Form, Query, Request, Response

from app.accounts import joining, passwords, people, sign_in, throttle
from app.accounts.tables import Link, Purpose
from app.database import Db
from app.errors import InvalidError, ThrottledError
from app.web import cookies
from app.web.context import Transaction
from app.web.pages import Page, Pages, page_router
from app.web.problems import status_of

router = page_router()

# Given a default, an empty field reaches the service, whose message then stands beside it.
Typed = Annotated[str, Form()]
Next = Annotated[str, Query(alias="next")]

# Browsers read `//host` and `/\host` as another site, and drop tabs and line breaks before they look.
_LOCAL_PATH = re.compile(r"/(?!/)[^\\\s\x00-\x1f]*")


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


def count_attempt(request: Request, email: str) -> throttle.CountedAttempt:
    """Committed at once, whatever becomes of the request's own transaction, which must not have written."""
    with request.app.state.database.transaction() as db:
        return throttle.count(db, email, address_of(request))


def enter(page: Page, db: Db, secret: str, path: str, notice: str = "") -> Response:
    """Redirect with a new sign-in, which ends any that this browser had."""
    sign_in.end(db, page.request.cookies[cookies.SECRET])
    response = page.go(path, notice)
    cookies.set_cookie(page.request, response, cookies.SECRET, secret)
    return response


@router.get("/sign-in")
def sign_in_page(page: Pages, db: Transaction, destination: Next = "") -> Response:
    return page.show("accounts/sign_in.html", set_up=people.anybody_exists(db), destination=destination)


@router.post("/sign-in")
def submit_sign_in(
    page: Pages,
    db: Transaction,
    email: Typed = "",
    password: Typed = "",
    destination: Annotated[str, Form(alias="next")] = "",
) -> Response:
    try:
        secret = sign_in.with_password(db, count_attempt(page.request, email), password)
    except (InvalidError, ThrottledError) as error:
        return page.show(
            "accounts/sign_in.html",
            error=error,
            status=status_of(error),
            set_up=True,
            destination=destination,
        )
    return _enter_on_record(page, db, secret, destination if _LOCAL_PATH.fullmatch(destination) else "/")


@router.post("/sign-out")
def sign_out(page: Pages, db: Transaction) -> Response:
    sign_in.end(db, page.request.cookies[cookies.SECRET])
    response = page.go("/sign-in", "You are signed out.")
    response.delete_cookie(cookies.SECRET)
    return response


@router.get("/join/{secret}")
def join_page(page: Pages, db: Transaction, secret: str) -> Response:
    return _join_form(page, joining.find(db, secret))


@router.post("/join/{secret}")
def join(
    page: Pages, db: Transaction, secret: str, name: Typed = "", email: Typed = "", password: Typed = ""
) -> Response:
    link = joining.find(db, secret)
    try:
        signed_in = joining.use(db, link, name, email, password)
    except InvalidError as error:
        return _join_form(page, link, error)
    notice = "Your password is changed." if link.purpose is Purpose.RESET else "Your account is ready."
    return _enter_on_record(page, db, signed_in, "/", notice)


def _enter_on_record(page: Page, db: Db, secret: str, path: str, notice: str = "") -> Response:
    """Nobody was signed in when the request came, so it is not yet on the audit trail."""
    page.request.app.state.audit(page.request, db, sign_in.actor_of(db, secret))
    return enter(page, db, secret, path, notice)


def _join_form(page: Page, link: Link, error: InvalidError | None = None) -> Response:
    return page.show("accounts/join.html", error=error, link=link, shortest=passwords.SHORTEST)
