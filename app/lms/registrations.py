"""The platforms that a workspace trusts."""

import re
from collections.abc import Sequence
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field
from sqlalchemy import select

from app.accounts.actor import Actor
from app.database import Db
from app.errors import InvalidError, NotFoundError
from app.instruments.fields import Name, Part
from app.lms import signing
from app.lms.tables import Registration

_ADDRESS = re.compile(r"(https?://(?:[a-z0-9_.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?)(?:[/?][!\"$-~]*)?", re.I | re.A)


def origin_of(url: str) -> str | None:
    """None unless it is a web address. The result is safe to put in a content security policy."""
    found = _ADDRESS.fullmatch(url)
    return found and found[1].lower().removesuffix(":443" if url.lower().startswith("https") else ":80")


def _origin(url: str) -> str:
    if not (origin := origin_of(url)):
        raise ValueError("Give a whole address, such as https://lms.example.org")
    return origin


Origin = Annotated[Name, AfterValidator(_origin)]
Address = Annotated[str, Field(max_length=2000), AfterValidator(lambda url: _origin(url) and url)]
Identifier = Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[^\x00-\x1f]+$")]


class Platform(Part):
    name: Name = Field(examples=["School Moodle"])
    issuer: Identifier = Field(description="Moodle calls it the platform ID.", examples=["https://lms.example.org"])
    client_id: Identifier = Field(examples=["k3Zp0aQw7TxYb1c"])
    deployments: list[Identifier] = Field(
        max_length=1000, description="If empty, that of the first launch is taken.", examples=[["1"]]
    )
    auth_url: Address = Field(examples=["https://lms.example.org/mod/lti/auth.php"])
    token_url: Address = Field(examples=["https://lms.example.org/mod/lti/token.php"])
    jwks_url: Address = Field(examples=["https://lms.example.org/mod/lti/certs.php"])
    audience: Identifier | None = Field(default=None, description="Of requests for a token. By default, `token_url`.")
    origins: list[Origin] = Field(
        default=[], max_length=20, description="That may frame Ascertain, besides the issuer's and `auth_url`'s."
    )
    active: bool = True


class Tool(BaseModel):
    """What a platform is told about us."""

    launch_url: str = Field(description="Also the redirect URI, and the address for Deep Linking.")
    login_url: str
    jwks_url: str


def tool_at(public_url: str) -> Tool:
    here = f"{public_url}/lti"
    return Tool(launch_url=f"{here}/launch", login_url=f"{here}/login", jwks_url=f"{here}/jwks")


def origins_of(*registrations: Registration) -> list[str]:
    addresses = (url for one in registrations for url in (one.issuer, one.auth_url, *one.origins))
    return [*dict.fromkeys(filter(None, map(origin_of, addresses)))]


def of_issuer(db: Db, issuer: str) -> Sequence[Registration]:
    return db.scalars(select(Registration).where(Registration.issuer == issuer)).all()


def must_be_active(registration: Registration) -> None:
    if not registration.active:
        raise InvalidError(
            "This platform has been switched off in Ascertain. Ask Ascertain’s administrator to switch it on."
        )


def listed(db: Db, actor: Actor) -> Sequence[Registration]:
    actor.must_administer()
    ours = Registration.workspace_id == actor.workspace_id
    return db.scalars(select(Registration).where(ours).order_by(Registration.id.desc())).all()


def find(db: Db, actor: Actor, registration_id: str) -> Registration:
    actor.must_administer()
    registration = db.get(Registration, registration_id)
    if registration is None or registration.workspace_id != actor.workspace_id:
        raise NotFoundError("There is no such platform in this workspace.")
    return registration


def create(db: Db, actor: Actor, platform: Platform) -> Registration:
    actor.must_administer()
    return add(db, actor.workspace_id, platform)


def add(db: Db, workspace_id: str, platform: Platform) -> Registration:
    _must_be_new(db, workspace_id, platform)
    signing.current(db)
    db.add(registration := Registration(workspace_id=workspace_id, **platform.model_dump()))
    db.flush()
    return registration


def change(db: Db, actor: Actor, registration_id: str, platform: Platform) -> Registration:
    return revise(db, find(db, actor, registration_id), platform)


def revise(db: Db, registration: Registration, platform: Platform) -> Registration:
    _must_be_new(db, registration.workspace_id, platform, registration)
    for column, value in platform:
        setattr(registration, column, value)
    return registration


def _must_be_new(db: Db, workspace_id: str, platform: Platform, but: Registration | None = None) -> None:
    if any(one.client_id == platform.client_id and one is not but for one in of_issuer(db, platform.issuer)):
        raise InvalidError("This issuer is already registered with this client id.", "client_id")
    # All workspaces sign with the same keys, and a request for a token names only the client id. With another's,
    # under any issuer, a workspace could read that one's rosters and write its grades.
    foreign = Registration.client_id == platform.client_id, Registration.workspace_id != workspace_id
    if db.scalar(select(Registration.id).where(*foreign).limit(1)):
        raise InvalidError("Another workspace has this client id. Add the tool anew, to get another.", "client_id")
