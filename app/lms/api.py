"""Registering learning platforms over REST."""

from pydantic import BaseModel, Field

from app.accounts.access import Caller
from app.accounts.routing import api_router
from app.lms import invitations, registrations, signing
from app.lms.registrations import Platform, Tool
from app.lms.tables import Registration
from app.settings import Settings
from app.web.context import Configuration, Transaction
from app.web.lists import Listing

router = api_router("Learning platforms", prefix="/platforms")


class RegisteredPlatform(Platform):
    id: str
    tool: Tool


class Invited(BaseModel):
    url: str = Field(description="For the platform's Dynamic Registration. It works once, within a week.")


class Rotation(BaseModel):
    withdraw: bool = Field(default=False, description="Stop publishing every earlier key at once.")


class Rotated(BaseModel):
    kid: str = Field(description="Of the key that signs from now on.")


@router.get("")
def list_platforms(actor: Caller, db: Transaction, settings: Configuration) -> Listing[RegisteredPlatform]:
    """Those registered in this workspace, newest first."""
    return Listing(items=[_view(one, settings) for one in registrations.listed(db, actor)], next_cursor=None)


@router.post("", status_code=201)
def register_platform(
    platform: Platform, actor: Caller, db: Transaction, settings: Configuration
) -> RegisteredPlatform:
    """Trust a platform. `tool` in the reply holds the addresses to enter there."""
    return _view(registrations.create(db, actor, platform), settings)


@router.post("/invitations", status_code=201)
def invite_platform(actor: Caller, db: Transaction, settings: Configuration) -> Invited:
    """An address with which a platform registers itself."""
    return Invited(url=settings.public_url + invitations.invite(db, actor))


@router.post("/keys")
def rotate_signing_keys(actor: Caller, db: Transaction, rotation: Rotation | None = None) -> Rotated:
    """The keys serve every workspace, so this is for administrators of the first."""
    return Rotated(kid=signing.rotate(db, actor, withdraw=bool(rotation and rotation.withdraw)).id)


@router.get("/{platform_id}")
def get_platform(platform_id: str, actor: Caller, db: Transaction, settings: Configuration) -> RegisteredPlatform:
    """Its settings, and the addresses that it needs for Ascertain."""
    return _view(registrations.find(db, actor, platform_id), settings)


@router.put("/{platform_id}")
def change_platform(
    platform_id: str, platform: Platform, actor: Caller, db: Transaction, settings: Configuration
) -> RegisteredPlatform:
    """Replaces all its settings. With `active` false, its launches are refused."""
    return _view(registrations.change(db, actor, platform_id, platform), settings)


def _view(registration: Registration, settings: Settings) -> RegisteredPlatform:
    columns = {name: getattr(registration, name) for name in ("id", *Platform.model_fields)}
    return RegisteredPlatform(**columns, tool=registrations.tool_at(settings.public_url))
