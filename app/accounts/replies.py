"""Replies kept for requests that may be sent again.

A reply can hold a new key or a one-time link, of which the database otherwise has only a hash. So each is encrypted
with a key derived from the caller's API key, which is not stored either.
"""

import hmac
import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from sqlalchemy import select, update

from app.accounts.expiry import clear_expired
from app.accounts.tables import KeptReply
from app.columns import now
from app.database import Db, upsert
from app.errors import ConflictError, InvalidError

LIFETIME = timedelta(days=1)
_NONCE = 12


class Reply(NamedTuple):
    status: int
    body: bytes


@dataclass(frozen=True, repr=False)
class RequestAttempt:
    """`request` is a digest of what was asked for."""

    api_key: str
    idempotency_key: str
    request: str
    workspace_id: str | None = None

    def derived(self, purpose: str) -> bytes:
        return hmac.digest(self.api_key.encode(), f"{purpose}\n{self.idempotency_key}".encode(), "sha256")

    @property
    def id(self) -> str:
        return self.derived("id").hex()

    @property
    def request_hash(self) -> str:
        return self.derived(f"request {self.request}").hex()


def kept(db: Db, attempt: RequestAttempt) -> Reply | None:
    row = db.scalar(select(KeptReply).where(KeptReply.id == attempt.id, KeptReply.expires_at > now()))
    if row is None:
        return None
    if row.request_hash != attempt.request_hash:
        raise InvalidError("This Idempotency-Key was used for a different request. Give each request its own.")
    if not row.sealed:
        raise ConflictError("This request was carried out, but its reply has been erased with a subject's data.")
    return Reply(row.status, AESGCM(attempt.derived("cipher")).decrypt(row.sealed[:_NONCE], row.sealed[_NONCE:], None))


def erase(db: Db, workspace_id: str) -> None:
    """All of them, as none can be searched. Their rows stay, so that no request is carried out twice."""
    db.execute(update(KeptReply).where(KeptReply.workspace_id == workspace_id).values(sealed=b""))


def keep(db: Db, attempt: RequestAttempt, reply: Reply) -> bool:
    """False if another attempt got there first. This waits for one that has not yet committed."""
    nonce = secrets.token_bytes(_NONCE)
    values = {
        "workspace_id": attempt.workspace_id,
        "request_hash": attempt.request_hash,
        "status": reply.status,
        "sealed": nonce + AESGCM(attempt.derived("cipher")).encrypt(nonce, reply.body, None),
        "expires_at": now() + LIFETIME,
    }
    claim = upsert(db, KeptReply).values(id=attempt.id, **values)
    claim = claim.on_conflict_do_update(index_elements=["id"], set_=values, where=KeptReply.expires_at <= now())
    db.flush()
    if db.scalar(claim.returning(KeptReply.id)) is None:
        return False
    clear_expired(db, KeptReply)
    return True
