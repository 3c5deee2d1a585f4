"""The administrator's pages: who is in the workspace, and in what role."""

from typing import Annotated

from fastapi import Form, Response

from app.accounts import links, names, people
from app.accounts.access import SignedIn
from app.accounts.actor import Actor, Role
from app.accounts.sign_in_pages import Typed
from app.accounts.tables import Purpose
from app.database import Db
from app.errors import InvalidError
from app.web.context import Transaction
from app.web.pages import Page, Pages, page_router

router = page_router()

ChosenRole = Annotated[Role, Form()]


@router.get("/people")
def people_page(page: Pages, db: Transaction, actor: SignedIn) -> Response:
    return _people(page, db, actor)


@router.post("/people/invitations")
def invite(page: Pages, db: Transaction, actor: SignedIn, role: ChosenRole, email: Typed = "") -> Response:
    try:
        path = links.invite(db, actor, email, role)
    except InvalidError as error:
        return _people(page, db, actor, error)
    return _new_link(page, Purpose.INVITATION, names.folded(email), path)


@router.post("/people/invitations/{link_id}/revoke")
def revoke_invitation(page: Pages, db: Transaction, actor: SignedIn, link_id: str) -> Response:
    links.revoke(db, actor, link_id)
    return page.go("/people", "The invitation is revoked.")


@router.get("/people/{user_id}")
def person_page(page: Pages, db: Transaction, actor: SignedIn, user_id: str) -> Response:
    user = people.get(db, actor, user_id)
    return page.show("accounts/person.html", user=user, last=people.is_last_administrator(db, user))


@router.post("/people/{user_id}/role")
def change_role(page: Pages, db: Transaction, actor: SignedIn, user_id: str, role: ChosenRole) -> Response:
    user = people.change_role(db, actor, user_id, role)
    path = "/account" if user.id == actor.user_id else "/people"
    return page.go(path, f"{user.name} now has the {role} role.")


@router.post("/people/{user_id}/reset")
def reset_password(page: Pages, db: Transaction, actor: SignedIn, user_id: str) -> Response:
    path = people.reset_link(db, actor, user_id)
    return _new_link(page, Purpose.RESET, people.get(db, actor, user_id).name, path)


@router.post("/people/{user_id}/deactivate")
def deactivate(page: Pages, db: Transaction, actor: SignedIn, user_id: str) -> Response:
    return page.go("/people", f"{people.deactivate(db, actor, user_id).name} is deactivated.")


@router.post("/people/{user_id}/reactivate")
def reactivate(page: Pages, db: Transaction, actor: SignedIn, user_id: str) -> Response:
    return page.go("/people", f"{people.reactivate(db, actor, user_id).name} can sign in again.")


def _people(page: Page, db: Db, actor: Actor, error: InvalidError | None = None) -> Response:
    users, invitations = people.everyone(db, actor), links.pending_invitations(db, actor)
    return page.show("accounts/people.html", error=error, users=users, invitations=invitations)


def _new_link(page: Page, purpose: Purpose, recipient: str, path: str) -> Response:
    days = links.LIFETIMES[purpose].days
    return page.show("accounts/new_link.html", purpose=purpose, recipient=recipient, path=path, days=days)
