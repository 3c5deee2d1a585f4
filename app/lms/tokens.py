"""Calling a platform's services, with the access tokens that it gives for a signed assertion."""

import re
import secrets
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import urljoin

from cachetools import TLRUCache

from app.database import Database
from app.lms import signing
from app.lms.tables import Registration
from app.outbox.outgoing import CallError, Outgoing, Reply, address, json_of

_USUAL_SECONDS = 300
"""For a token that does not say how long it lasts."""
_MOST_PAGES = 1000
_LINK = re.compile(r"<([^>]*)>[^<]*?\brel\s*=\s*[\"“]?([\w ]*)", re.IGNORECASE)
"""Moodle's gradebook puts typographic quotes around the relation."""


class _Token(NamedTuple):
    value: str
    seconds: float


_tokens: TLRUCache[tuple[str, ...], _Token] = TLRUCache(1000, lambda _, token, now: now + 0.9 * token.seconds)
_lock = threading.Lock()


@dataclass(frozen=True)
class Services:
    """Those of one platform. Use it outside any transaction."""

    database: Database
    outgoing: Outgoing
    registration: Registration

    def get(self, url: str, scope: str, media_type: str) -> Iterator[Any]:
        """The JSON of every page."""
        first, seen = address(url), set()
        while True:
            seen.add(url)
            reply = self._call("GET", url, scope, {"Accept": media_type})
            yield json_of(reply)
            links = _LINK.findall(reply.headers.get("link", ""))
            following = next((target for target, relations in links if "next" in relations.lower().split()), None)
            if following is None:
                return
            url = urljoin(url, following)
            if address(url).host != first.host or address(url).scheme not in (first.scheme, "https"):
                raise CallError(f"{first.host} points to a next page elsewhere, where its token is not sent.")
            if url in seen or len(seen) == _MOST_PAGES:
                raise CallError(f"The pages of {first.host} do not end.")

    def post(self, url: str, scope: str, media_type: str, body: dict[str, Any]) -> Reply:
        """The reply, whatever its status."""
        return self._call("POST", url, scope, {"Content-Type": media_type}, json=body)

    def _call(self, method: str, url: str, scope: str, headers: dict[str, str], **body: Any) -> Reply:
        platform = self.registration
        if not platform.active:
            raise CallError(f"The platform {platform.name} is switched off.")
        key = platform.id, platform.client_id, platform.token_url, scope

        def call(token: _Token) -> Reply:
            bearer = {"Authorization": f"Bearer {token.value}"}
            return self.outgoing.call(method, url, headers=headers | bearer, **body)

        with _lock:
            kept = _tokens.get(key)
        if kept and (reply := call(kept)).status_code != HTTPStatus.UNAUTHORIZED:
            return reply
        fresh = self._token(scope)
        with _lock:
            _tokens[key] = fresh
        return call(fresh)

    def _token(self, scope: str) -> _Token:
        platform = self.registration
        claims = {
            "iss": platform.client_id,
            "sub": platform.client_id,
            "aud": platform.audience or platform.token_url,
            "jti": secrets.token_urlsafe(),
        }
        with self.database.transaction() as db:
            assertion = signing.sign(db, claims)
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": assertion,
            "scope": scope,
        }
        reply = self.outgoing.call("POST", platform.token_url, headers={"Accept": "application/json"}, data=form)
        try:
            given = json_of(reply)
            return _Token(given["access_token"], float(given.get("expires_in") or _USUAL_SECONDS))
        except CallError as error:
            remedy = " Check that it has the tool active with this service, and can fetch our keys."
            raise CallError(f"The platform gave no token. {error}{remedy * reply.is_client_error}") from error
        except (KeyError, TypeError, ValueError) as error:
            raise CallError("The platform's reply holds no token.") from error
