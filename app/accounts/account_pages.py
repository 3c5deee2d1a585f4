"""A person's own page: their password and their API keys."""

from typing import Annotated

from fastapi import Form, Response

from app.accounts import keys, passwords, sign_in
from app.accounts.access import SignedIn
from app.accounts.actor import Actor
from app.accounts.sign_in_pages import Typed, count_attempt, enter
from app.accounts.tables import User, Workspace
from app.database import Db
from app.errors import AscertainError, InvalidError, ThrottledError
from app.web.context import Transaction
from app.web.pages import Page, Pages, page_router
from app.web.problems import status_of

router = page_router()


@router.get("/account")
def account_page(page: Pages, db: Transaction, actor: SignedIn) -> Response:
    return _account(page, db, actor)


@router.post("/account/password")
def change_password(
    page: Pages, db: Transaction, actor: SignedIn, current: Typed = "", password: Typed = ""
) -> Response:
    try:
        passwords.check(password)  # First, so that a short new password does not count as a wrong guess.
        attempt = count_attempt(page.request, db.get_one(User, actor.user_id).email)
        secret = sign_in.change_password(db, attempt, current, password)
    except (InvalidError, ThrottledError) as error:
        return _account(page, db, actor, error)
    return enter(page, db, secret, "/account", "Your password is changed. Other browsers are signed out.")


@router.post("/account/keys")
def create_key(
    page: Pages, db: Transaction, actor: SignedIn, name: Typed = "", scope: Annotated[keys.KeyScope, Form()] = "write"
) -> Response:
    try:
        key = keys.create(db, actor, name, scope)
    except InvalidError as error:
        return _account(page, db, actor, error)
    return page.show("accounts/new_key.html", name=name, key=key, scope=scope)


@router.post("/account/keys/{key_id}/revoke")
def revoke_key(page: Pages, db: Transaction, actor: SignedIn, key_id: str) -> Response:
    return page.go("/account", f"The key “{keys.revoke(db, actor, key_id)}” is revoked.")


def _account(page: Page, db: Db, actor: Actor, error: AscertainError | None = None) -> Response:
    return page.show(
        "accounts/account.html",
        error=error,
        status=status_of(error) if error else 200,
        user=db.get_one(User, actor.user_id),
        workspace=db.get_one(Workspace, actor.workspace_id),
        keys=keys.visible(db, actor),
        shortest=passwords.SHORTEST,
    )
