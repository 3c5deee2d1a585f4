"""Dynamic Registration: given an administrator's invitation, a platform and we exchange our addresses."""

from datetime import timedelta
from typing import Any, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, TypeAdapter
from sqlalchemy import delete, select

from app.accounts import tokens
from app.accounts.actor import Actor
from app.columns import now
from app.database import Db
from app.errors import ForbiddenError, InvalidError
from app.instruments.documents import validated
from app.lms import line_items, registrations, rosters
from app.lms.messages import DEEP_LINKING, RESOURCE_LINK
from app.lms.registrations import Address, Identifier, Platform, origin_of
from app.lms.tables import Invitation, Registration
from app.outbox.outgoing import Outgoing

LIFETIME = timedelta(days=7)
SPENT = "This invitation has been used or has expired. Ask Ascertain’s administrator for a new one."

_Shape = TypeVar("_Shape", bound=BaseModel)
_TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
_SCOPES = [*line_items.SCOPES, rosters.SCOPE]


class _Configuration(BaseModel):
    issuer: Identifier
    authorization_endpoint: Address
    token_endpoint: Address
    jwks_uri: Address
    registration_endpoint: Address
    authorization_server: Identifier | None = None
    scopes_supported: list[str] = _SCOPES


class _Deployed(BaseModel, coerce_numbers_to_str=True):
    deployment_id: str | None = None


class _Registered(_Deployed):
    client_id: Identifier
    tool: _Deployed = Field(default=_Deployed(), alias=_TOOL)


def invite(db: Db, actor: Actor) -> str:
    """The path to give to the platform's administrator."""
    actor.must_administer()
    secret = tokens.new()
    db.add(Invitation(workspace_id=actor.workspace_id, secret_hash=tokens.digest(secret), expires_at=now() + LIFETIME))
    return f"/lti/register?invitation={secret}"


def accept(
    db: Db, outgoing: Outgoing, secret: str, configuration_url: str, token: str, origins: list[str]
) -> Registration:
    """A failure leaves the invitation good for another try."""
    invitation = db.scalar(select(Invitation).where(Invitation.secret_hash == tokens.digest(secret)))
    if invitation is None or invitation.expires_at <= now():
        raise ForbiddenError(SPENT)
    if not configuration_url:
        raise InvalidError("This address is not one to open. Paste it into your platform, where it adds an LTI tool.")
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    offered = _read(_Configuration, outgoing.json("GET", configuration_url, headers=headers))
    if origin_of(offered.issuer) != origin_of(configuration_url):
        raise InvalidError(
            f"The platform calls itself {offered.issuer}, but its configuration is at another address. "
            "If that is as it should be, register it by hand."
        )
    request = _description(outgoing.settings.public_url, [one for one in _SCOPES if one in offered.scopes_supported])
    given = _read(_Registered, outgoing.json("POST", offered.registration_endpoint, headers=headers, json=request))
    if not db.scalar(delete(Invitation).where(Invitation.id == invitation.id).returning(Invitation.id)):
        raise ForbiddenError(SPENT)
    deployment = given.tool.deployment_id or given.deployment_id
    platform = {
        "name": urlsplit(origins[-1]).netloc,
        "issuer": offered.issuer,
        "client_id": given.client_id,
        "deployments": [deployment] if deployment else [],
        "auth_url": offered.authorization_endpoint,
        "token_url": offered.token_endpoint,
        "jwks_url": offered.jwks_uri,
        "audience": offered.authorization_server,
        "origins": [origin for origin in origins if origin != origin_of(offered.issuer)],
    }
    for known in registrations.of_issuer(db, offered.issuer):
        # Moodle offers to update a tool that it has, and then answers with the same client id.
        if (known.client_id, known.workspace_id) == (given.client_id, invitation.workspace_id):
            deployments = [*dict.fromkeys(known.deployments + ([deployment] if deployment else []))]
            kept = {"name": known.name, "deployments": deployments, "origins": known.origins}
            return registrations.revise(db, known, _read(Platform, platform | kept))
    return registrations.add(db, invitation.workspace_id, _read(Platform, platform))


def _read(shape: type[_Shape], data: object) -> _Shape:
    try:
        return validated(TypeAdapter(shape), data)
    except InvalidError as error:
        raise InvalidError(f"The platform’s answer is not one of Dynamic Registration. {error}") from None


def _description(public_url: str, scopes: list[str]) -> dict[str, Any]:
    """Names are asked for, and email addresses are not. For Moodle, `domain` must have the port."""
    tool = registrations.tool_at(public_url)
    target = {"target_link_uri": tool.launch_url, "label": "Ascertain"}
    return {
        "application_type": "web",
        "client_name": "Ascertain",
        "grant_types": ["client_credentials", "implicit"],
        "response_types": ["id_token"],
        "token_endpoint_auth_method": "private_key_jwt",
        "initiate_login_uri": tool.login_url,
        "redirect_uris": [tool.launch_url],
        "jwks_uri": tool.jwks_url,
        "logo_uri": f"{public_url}/static/img/mark.svg",
        "scope": " ".join(scopes),
        _TOOL: {
            "domain": urlsplit(public_url).netloc,
            "description": "Adaptive tests that find out what each student has mastered.",
            "target_link_uri": tool.launch_url,
            "claims": ["iss", "sub", "name", "given_name", "family_name"],
            "messages": [
                {"type": RESOURCE_LINK} | target,
                {"type": DEEP_LINKING, "placements": ["ContentArea", "assignment_selection", "link_selection"]}
                | target,
            ],
            "https://canvas.instructure.com/lti/privacy_level": "name_only",
        },
    }
