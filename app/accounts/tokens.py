"""The secrets in cookies, links and keys."""

import hashlib
import secrets


def new() -> str:
    return secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    """What is stored in a secret's place. A fast hash will do: 256 random bits cannot be searched for."""
    return hashlib.sha256(secret.encode()).hexdigest()
