"""Checking that an id token is the platform's, meant for us, and fresh."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from threading import Lock
from typing import Any

from cachetools import TTLCache
from joserfc import jws
from joserfc.errors import JoseError
from joserfc.jwk import RSAKey

from app.errors import InvalidError
from app.lms.signing import ALGORITHM
from app.lms.tables import Registration
from app.outbox.outgoing import CallError, Outgoing

LEEWAY_SECONDS = 60
KEYS_SECONDS = 3600
REST_SECONDS = 5
"""After fetching keys in vain, before fetching them again."""

_RULES = jws.JWSRegistry(algorithms=[ALGORITHM], strict_check_header=False)
_ASK = "Ask Ascertain’s administrator to compare the registration with the platform’s details."
_keys: TTLCache[tuple[str, str], list[Any]] = TTLCache(1000, KEYS_SECONDS)
_resting: TTLCache[tuple[str, str], str] = TTLCache(1000, REST_SECONDS)
_lock = Lock()


def verified(outgoing: Outgoing, registration: Registration, token: str, nonce: str) -> dict[str, Any]:
    signed, claims = _opened(token)
    if signed.protected.get("alg") != ALGORITHM:
        raise InvalidError(f"The launch is not signed with {ALGORITHM}. Ask the platform’s administrator to use it.")
    if not signed.protected.get("kid"):
        raise InvalidError("The launch does not name its key (kid). Tell the platform’s administrator.")
    _check_signature(outgoing, registration, signed)
    if claims.get("iss") != registration.issuer:
        raise InvalidError(f"The launch is from another issuer than {registration.issuer}. {_ASK}")
    audience = claims["aud"] if isinstance(claims.get("aud"), list) else [claims.get("aud")]
    party = claims.get("azp") or (audience[0] if len(audience) == 1 else None)
    if registration.client_id not in audience or party != registration.client_id:
        raise InvalidError(f"The launch’s audience is not the client id {registration.client_id}. {_ASK}")
    _check_times(claims)
    if claims.get("nonce") != nonce:
        raise InvalidError("The launch has the nonce of another login. Open the activity again from your course.")
    return claims


def _opened(token: str) -> tuple[jws.CompactSignature, dict[str, Any]]:
    with suppress(JoseError, ValueError, TypeError, RecursionError):
        signed = jws.extract_compact(token.encode(), registry=_RULES)
        if isinstance(signed.protected, dict) and isinstance(claims := json.loads(signed.payload), dict):
            return signed, claims
    raise InvalidError("The platform sent no LTI 1.3 message. Ask its administrator to check the tool’s LTI version.")


def _check_times(claims: dict[str, Any]) -> None:
    issued, expires, present = claims.get("iat"), claims.get("exp"), time.time()
    begins = claims.get("nbf", issued)
    if not (isinstance(issued, int | float) and isinstance(expires, int | float) and isinstance(begins, int | float)):
        raise InvalidError("The launch does not say when it is valid (iat, exp). Tell the platform’s administrator.")
    if not (max(issued, begins) <= present + LEEWAY_SECONDS and present - LEEWAY_SECONDS <= expires):
        raise InvalidError(
            "The launch has expired, or is dated in the future. Open the activity again. If this keeps happening, "
            "ask your administrator to check the clocks of both servers."
        )


def _check_signature(outgoing: Outgoing, registration: Registration, signed: jws.CompactSignature) -> None:
    """If no key that we hold fits, the platform may have new ones."""
    slot = registration.id, registration.jwks_url
    with _lock:
        held, fault = _keys.get(slot, []), _resting.get(slot)
    if any(_fits(held, signed)):
        return
    if fault is None:
        try:
            published = outgoing.json("GET", registration.jwks_url)
        except CallError as error:
            fault = f"The platform’s keys could not be fetched. Tell Ascertain’s administrator: {error}"
        else:
            keys = published.get("keys") if isinstance(published, dict) else None
            with _lock:
                held = _keys[slot] = keys if isinstance(keys, list) else []
            if any(_fits(held, signed)):
                return
            fault = f"The launch’s signature fits none of the keys that the platform publishes. {_ASK}"
        with _lock:
            _resting[slot] = fault
    raise InvalidError(fault)


def _fits(keys: list[Any], signed: jws.CompactSignature) -> Iterator[bool]:
    """A key need not state its algorithm, and one that cannot be read spoils no other."""
    for key in keys:
        with suppress(JoseError, ValueError, TypeError, KeyError):
            if key["kid"] == signed.protected["kid"] and key.get("use", "sig") == "sig":
                public = RSAKey.import_key({part: key[part] for part in ("kty", "n", "e")})
                yield jws.validate_compact(signed, public, registry=_RULES)
