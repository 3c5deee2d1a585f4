"""What a password must be, and its Argon2id hash."""

import threading
import unicodedata

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from app.errors import InvalidError

SHORTEST = 10
LONGEST = 1024

hasher = PasswordHasher()
# Each hash takes 64 MB while it runs.
_turns = threading.BoundedSemaphore(4)


def check(password: str) -> None:
    if len(password) < SHORTEST:
        raise InvalidError(f"Use at least {SHORTEST} characters.", "password")
    if len(password) > LONGEST:
        raise InvalidError(f"Use at most {LONGEST:,} characters.", "password")


def hashed(password: str) -> str:
    """The hash to store for a new password, if it is acceptable."""
    check(password)
    with _turns:
        return hasher.hash(_normal(password))


def matches(password: str, stored: str | None) -> bool:
    """Takes as long when there is no `stored` hash, so that the time does not tell who has an account."""
    if len(password) > LONGEST:
        return False
    with _turns:
        if stored is None:
            hasher.hash(_normal(password))
            return False
        try:
            return hasher.verify(stored, _normal(password))
        except VerifyMismatchError:
            return False


def _normal(password: str) -> str:
    """Keyboards differ in how they compose an accented letter."""
    return unicodedata.normalize("NFKC", password)
