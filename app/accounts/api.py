"""Keys, people and invitations over REST. Passwords are set on the pages only."""

from datetime import datetime

from pydantic import BaseModel, Field

from app.accounts import keys, links, names, people
from app.accounts.access import Caller
from app.accounts.actor import Role
from app.accounts.keys import KeyScope
from app.accounts.routing import api_router
from app.accounts.tables import Key, Workspace
from app.paging import newest_of
from app.web.context import Configuration, Paging, Transaction
from app.web.lists import Listing, listing_of

router = api_router("Accounts")


class Identity(BaseModel):
    workspace: str
    person: str | None = Field(description="Their id. Null for a key made on the command line.")
    name: str
    role: Role
    scope: KeyScope


class NewKey(BaseModel, extra="forbid"):
    name: str = Field(description="What will use it.")
    scope: KeyScope = Field(description="A `read` key changes nothing, and gets no examinee's link or code.")


class KeyView(BaseModel):
    id: str
    name: str
    scope: KeyScope
    ending: str = Field(description="Its last few characters, to know it by.")
    person: str | None = Field(description="The id of the person whom it acts as.")
    created_at: datetime


class IssuedKey(KeyView):
    key: str = Field(description="It cannot be read again.")


class PersonView(BaseModel, from_attributes=True):
    id: str
    name: str
    email: str
    role: Role
    active: bool
    signed_in_at: datetime | None


class PersonChanges(BaseModel, extra="forbid"):
    role: Role | None = None
    active: bool | None = Field(default=None, description="False ends their sign-ins, keys and links. Work stays.")


class NewInvitation(BaseModel, extra="forbid"):
    email: str
    role: Role


class InvitationView(BaseModel, from_attributes=True):
    id: str
    email: str
    role: Role
    expires_at: datetime


class OneTimeLink(BaseModel):
    link: str = Field(description="Pass it on yourself: no email is sent. It cannot be read again.")


class IssuedInvitation(OneTimeLink, InvitationView):
    pass


def _key(key: Key) -> KeyView:
    stored = {name: getattr(key, name) for name in KeyView.model_fields.keys() - {"person"}}
    return KeyView(person=key.user_id, **stored)


@router.get("/me")
def get_identity(actor: Caller, db: Transaction) -> Identity:
    """Whom this key acts as, and what it may do."""
    workspace = db.get_one(Workspace, actor.workspace_id).name
    scope: KeyScope = "read" if actor.reads_only else "write"
    return Identity(workspace=workspace, person=actor.user_id, name=actor.name, role=actor.role, scope=scope)


@router.post("/keys", status_code=201)
def create_key(wanted: NewKey, actor: Caller, db: Transaction) -> IssuedKey:
    """It acts as whoever this key acts as, and goes on working if this one is revoked."""
    key, secret = keys.issue(db, actor, wanted.name, wanted.scope)
    return IssuedKey(**dict(_key(key)), key=secret)


@router.get("/keys")
def list_keys(window: Paging, actor: Caller, db: Transaction) -> Listing[KeyView]:
    """Your own or, for an administrator, all of the workspace's."""
    return listing_of(newest_of(keys.visible(db, actor), window), _key)


@router.delete("/keys/{key_id}", status_code=204)
def revoke_key(key_id: str, actor: Caller, db: Transaction) -> None:
    """At once and for good."""
    keys.revoke(db, actor, key_id)


@router.get("/people")
def list_people(
    window: Paging, actor: Caller, db: Transaction, role: Role | None = None, active: bool | None = None
) -> Listing[PersonView]:
    """The workspace's staff, newest first. For administrators."""
    found = [user for user in people.everyone(db, actor) if role in (None, user.role) and active in (None, user.active)]
    return listing_of(newest_of(found, window), PersonView.model_validate)


@router.get("/people/{person_id}")
def get_person(person_id: str, actor: Caller, db: Transaction) -> PersonView:
    """For administrators."""
    return PersonView.model_validate(people.get(db, actor, person_id))


@router.patch("/people/{person_id}")
def change_person(person_id: str, changes: PersonChanges, actor: Caller, db: Transaction) -> PersonView:
    """What is left out stays. Demoting or deactivating the last administrator gets 409."""
    if changes.role:
        people.change_role(db, actor, person_id, changes.role)
    if changes.active is not None:
        (people.reactivate if changes.active else people.deactivate)(db, actor, person_id)
    return get_person(person_id, actor, db)


@router.post("/people/{person_id}/reset", status_code=201)
def create_reset_link(person_id: str, actor: Caller, db: Transaction, settings: Configuration) -> OneTimeLink:
    """A one-time link with which the person sets a new password."""
    return OneTimeLink(link=settings.public_url + people.reset_link(db, actor, person_id))


@router.post("/invitations", status_code=201)
def create_invitation(
    wanted: NewInvitation, actor: Caller, db: Transaction, settings: Configuration
) -> IssuedInvitation:
    """It replaces any earlier one for that email."""
    link = settings.public_url + links.invite(db, actor, wanted.email, wanted.role)
    made = next(one for one in links.pending_invitations(db, actor) if one.email == names.folded(wanted.email))
    return IssuedInvitation(**dict(InvitationView.model_validate(made)), link=link)


@router.get("/invitations")
def list_invitations(window: Paging, actor: Caller, db: Transaction) -> Listing[InvitationView]:
    """Those that can still be used, newest first."""
    return listing_of(newest_of(links.pending_invitations(db, actor), window), InvitationView.model_validate)


@router.delete("/invitations/{invitation_id}", status_code=204)
def revoke_invitation(invitation_id: str, actor: Caller, db: Transaction) -> None:
    """Its link stops working."""
    links.revoke(db, actor, invitation_id)
