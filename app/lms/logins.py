"""The OpenID Connect login that comes before every launch. Each can end in one launch, in the browser that began it."""

import hmac
from datetime import timedelta
from urllib.parse import urlencode

from pydantic import BaseModel, Field
from sqlalchemy import delete, select

from app.accounts import tokens
from app.accounts.expiry import clear_expired
from app.columns import now
from app.database import Db
from app.errors import InvalidError
from app.lms import registrations, verifying
from app.lms.messages import Launch
from app.lms.tables import Login, Registration
from app.outbox.outgoing import Outgoing

LIFETIME = timedelta(minutes=10)
_SPENT = "This launch has been used already, or has expired. Open the activity again from your course."


class Asked(BaseModel, str_max_length=8000):
    iss: str = ""
    login_hint: str = ""
    target_link_uri: str = ""
    lti_message_hint: str | None = None
    client_id: str | None = None
    lti_deployment_id: str | None = None
    lti_storage_target: str | None = Field(default=None, description="The platform's frame that keeps values for us.")


def registration_for(db: Db, asked: Asked) -> Registration:
    """A platform need not name the client id."""
    if not (asked.iss and asked.login_hint):
        raise InvalidError("This address is for a learning platform to call. Open the activity from your course.")
    candidates = registrations.of_issuer(db, asked.iss)
    found = [one for one in candidates if one.client_id == (asked.client_id or one.client_id)]
    if len(found) > 1:
        found = [one for one in found if asked.lti_deployment_id in one.deployments]
    if len(found) != 1:
        raise InvalidError(
            f"This platform is not registered. Ask Ascertain’s administrator to register the issuer {asked.iss} "
            f"with the client id {asked.client_id or 'that it gave to Ascertain'}."
        )
    registrations.must_be_active(found[0])
    return found[0]


def begin(db: Db, registration: Registration, asked: Asked, public_url: str) -> tuple[Login, str]:
    """The login, and the proof that its browser must keep."""
    if asked.target_link_uri and registrations.origin_of(asked.target_link_uri) != registrations.origin_of(public_url):
        raise InvalidError(
            "The activity points to another address than Ascertain’s. Ask the platform’s administrator to set the "
            f"tool’s URL to {registrations.tool_at(public_url).launch_url}."
        )
    clear_expired(db, Login)
    proof = tokens.new()
    login = Login(
        registration_id=registration.id,
        state=tokens.new(),
        nonce=tokens.new(),
        proof_hash=tokens.digest(proof),
        asked=asked.model_dump(exclude_none=True),
        expires_at=now() + LIFETIME,
    )
    db.add(login)
    db.flush()
    return login, proof


def authorization_url(registration: Registration, login: Login, public_url: str) -> str:
    hints = {name: login.asked[name] for name in ("login_hint", "lti_message_hint") if name in login.asked}
    query = hints | {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": registration.client_id,
        "redirect_uri": registrations.tool_at(public_url).launch_url,
        "state": login.state,
        "nonce": login.nonce,
    }
    return f"{registration.auth_url}{'&' if '?' in registration.auth_url else '?'}{urlencode(query)}"


def find(db: Db, state: str) -> tuple[Login, Registration]:
    found = db.execute(select(Login, Registration).join(Registration).where(Login.state == state)).first()
    if found is None or found[0].expires_at <= now():
        raise InvalidError(_SPENT)
    return found[0], found[1]


def is_proof(login: Login, proof: str) -> bool:
    return hmac.compare_digest(login.proof_hash, tokens.digest(proof))


def finish(db: Db, outgoing: Outgoing, login: Login, registration: Registration, token: str, proof: str) -> Launch:
    registrations.must_be_active(registration)
    if not is_proof(login, proof):
        raise InvalidError(
            "This launch was begun in another browser, or this one has lost its cookie. Open the activity again. "
            "If this keeps happening, ask the platform’s administrator to have the tool open in a new window."
        )
    launch = Launch.read(verifying.verified(outgoing, registration, token, login.nonce))
    if not db.scalar(delete(Login).where(Login.id == login.id).returning(Login.id)):
        raise InvalidError(_SPENT)
    registration.deployments = registration.deployments or [launch.deployment_id]
    if launch.deployment_id not in registration.deployments:
        raise InvalidError(
            f"This deployment is not registered. Ask Ascertain’s administrator to add the deployment id "
            f"{launch.deployment_id} to the platform {registration.name}."
        )
    return launch
