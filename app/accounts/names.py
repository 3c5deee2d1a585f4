"""Names and emails, from what was typed to what is stored."""

import re
import unicodedata

from app.errors import InvalidError

LONGEST_NAME = 100
LONGEST_EMAIL = 254


def name(typed: str) -> str:
    """The name of a person, a workspace or a key."""
    tidy = " ".join(typed.split())
    if not tidy:
        raise InvalidError("Enter a name.", "name")
    if len(tidy) > LONGEST_NAME:
        raise InvalidError(f"Use at most {LONGEST_NAME} characters for the name.", "name")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in tidy):
        raise InvalidError("A name cannot hold control characters.", "name")
    return tidy


def folded(typed: str) -> str:
    """The form in which emails are compared."""
    return typed.strip().casefold()


def email(typed: str) -> str:
    tidy = folded(typed)
    if len(tidy) > LONGEST_EMAIL or not tidy.isprintable() or not re.fullmatch(r"[^@ ]+@[^@ ]+", tidy):
        raise InvalidError("Enter an email address, such as name@example.org.", "email")
    return tidy
