"""The administrator's pages for learning platforms."""

from fastapi import Response
from pydantic import ValidationError

from app.accounts.access import SignedIn
from app.errors import InvalidError
from app.lms import invitations, registrations, signing
from app.lms.registrations import Platform
from app.lms.tables import Registration
from app.web.context import Transaction
from app.web.pages import Page, Pages, page_router
from app.wording import beside_its_field

router = page_router()

_LISTS = "deployments", "origins"


@router.get("/platforms")
def platforms(page: Pages, actor: SignedIn, db: Transaction) -> Response:
    listed, rotates = registrations.listed(db, actor), signing.may_rotate(actor)
    return page.show("lms/platforms.html", platforms=listed, rotates=rotates, overlap=signing.OVERLAP)


@router.post("/platforms/invitations")
def invite(page: Pages, actor: SignedIn, db: Transaction) -> Response:
    return page.show("lms/invitation.html", path=invitations.invite(db, actor), lifetime=invitations.LIFETIME)


@router.post("/platforms/keys")
def rotate(page: Pages, actor: SignedIn, db: Transaction) -> Response:
    signing.rotate(db, actor)
    return page.go("/platforms", "The next key now signs. Platforms need no change.")


@router.get("/platforms/new")
def new(page: Pages, actor: SignedIn) -> Response:
    actor.must_administer()
    return _show_form(page, None)


@router.post("/platforms")
def create(page: Pages, actor: SignedIn, db: Transaction) -> Response:
    actor.must_administer()
    try:
        made = registrations.create(db, actor, _posted(page))
    except InvalidError as error:
        return _show_form(page, None, error)
    return page.go("/platforms", f"{made.name} is registered. Its teachers can now add Ascertain to a course.")


@router.get("/platforms/{platform_id}")
def edit(platform_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    return _show_form(page, registrations.find(db, actor, platform_id))


@router.post("/platforms/{platform_id}")
def change(platform_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    registration = registrations.find(db, actor, platform_id)
    try:
        registrations.change(db, actor, platform_id, _posted(page))
    except InvalidError as error:
        return _show_form(page, registration, error)
    return page.go("/platforms", f"{registration.name} is saved.")


def _posted(page: Page) -> Platform:
    typed = {name: str(page.form.get(name, "")).strip() for name in Platform.model_fields}
    lists = {name: typed[name].replace(",", " ").split() for name in _LISTS}
    try:
        return Platform.model_validate(
            {name: text for name, text in typed.items() if text} | lists | {"active": "off" not in page.form}
        )
    except ValidationError as error:
        raise beside_its_field(error.errors()) from None


def _show_form(page: Page, registration: Registration | None, error: InvalidError | None = None) -> Response:
    stored = {}
    if registration:
        stored = {name: getattr(registration, name) or "" for name in Platform.model_fields}
        stored |= {name: " ".join(stored[name]) for name in _LISTS} | ({} if registration.active else {"off": "true"})
    tool = registrations.tool_at(page.request.app.state.settings.public_url)
    return page.show("lms/platform.html", error=error, form=page.form or stored, registration=registration, tool=tool)
