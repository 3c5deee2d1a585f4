"""Our own keys. The one that signs next is published ahead, and the last stays a while, so no cache is ever wrong."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from cachetools import LRUCache, cached
from joserfc import jwt
from joserfc.jwk import RSAKey
from sqlalchemy import delete, or_, select

from app.accounts.actor import Actor
from app.accounts.workspaces import FIRST_ID
from app.columns import now
from app.database import Db
from app.errors import ForbiddenError
from app.lms.tables import SigningKey

ALGORITHM = "RS256"
OVERLAP = timedelta(days=7)
_VALID_SECONDS = 300
_BACKDATED_SECONDS = 10
"""Platforms refuse a token from even slightly in their future."""


def sign(db: Db, claims: dict[str, Any]) -> str:
    key, moment = current(db), int(now().timestamp())
    times = {"iat": moment - _BACKDATED_SECONDS, "exp": moment + _VALID_SECONDS}
    return jwt.encode({"alg": ALGORITHM, "kid": key.id}, claims | times, _loaded(key))


def current(db: Db) -> SigningKey:
    return _live(db)[0]


def jwks(db: Db) -> dict[str, Any]:
    _live(db)
    published = or_(SigningKey.retired_at.is_(None), SigningKey.retired_at > now() - OVERLAP)
    keys = db.scalars(select(SigningKey).where(published).order_by(SigningKey.id))
    public = [{part: key.jwk[part] for part in ("kty", "n", "e")} | {"kid": key.id} for key in keys]
    return {"keys": [key | {"alg": ALGORITHM, "use": "sig"} for key in public]}


def may_rotate(actor: Actor) -> bool:
    return actor.administers and actor.workspace_id == FIRST_ID


def rotate(db: Db, actor: Actor, *, withdraw: bool = False) -> SigningKey:
    """The key that signs from now on. With `withdraw`, for keys that have leaked, no earlier one stays published."""
    if not may_rotate(actor):
        raise ForbiddenError("The keys serve every workspace, so only the first one’s administrators can rotate them.")
    current(db).retired_at = now()
    db.execute(delete(SigningKey) if withdraw else delete(SigningKey).where(SigningKey.retired_at <= now() - OVERLAP))
    return current(db)


def _live(db: Db) -> Sequence[SigningKey]:
    """The current key and the next, made now if need be."""
    query = select(SigningKey).where(SigningKey.retired_at.is_(None)).order_by(SigningKey.id)
    if len(keys := db.scalars(query).all()) >= 2:
        return keys
    db.add_all([SigningKey(jwk=RSAKey.generate_key(2048).as_dict(private=True)) for _ in range(2 - len(keys))])
    return db.scalars(query).all()


@cached(LRUCache(4), key=lambda key: key.id)
def _loaded(key: SigningKey) -> RSAKey:
    """Checking a private key takes far longer than signing with it."""
    return RSAKey.import_key(key.jwk)
