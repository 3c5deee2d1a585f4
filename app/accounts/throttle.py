"""Limits on guessing passwords and examinees' codes, kept in the database so that they hold across workers.

An attempt is counted, and the count committed, before the password is looked at; a right password gives it
back. So a failure stays counted though its request is rolled back, and parallel guesses cannot outrun it.
"""

import math
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from sqlalchemy import case, delete, update

from app.accounts import names, tokens
from app.accounts.expiry import clear_expired
from app.accounts.tables import Tally
from app.addresses import network_of
from app.columns import now
from app.database import Db, upsert
from app.errors import ThrottledError
from app.wording import counted

WINDOW = timedelta(minutes=15)
PER_EMAIL_AND_ADDRESS = 5
PER_EMAIL = 25
PER_ADDRESS = 100
CODES_PER_BROWSER = 10
CODES_PER_ADDRESS = 200
"""A browser that has used up its own tries uses none of these, so one student cannot lock a school out."""

_ANY = ""


@dataclass(frozen=True)
class CountedAttempt:
    """Leave to try one password or code, which only `count` and `count_code` give."""

    email: str
    """For a code, the browser's secret."""
    address: str
    of: Literal["password", "code"] = "password"


def count(db: Db, email: str, address: str) -> CountedAttempt:
    """Call this in a transaction of its own. A refusal rolls that back, and so uses up no other limit."""
    return _counted(db, CountedAttempt(names.folded(email), network_of(address)))


def count_code(db: Db, browser: str, address: str) -> CountedAttempt:
    """As `count`. Wrong codes and wrong passwords are tallied apart."""
    return _counted(db, CountedAttempt(browser, f"code {network_of(address)}", "code"))


def _counted(db: Db, attempt: CountedAttempt) -> CountedAttempt:
    moment = now()
    lapsed = Tally.expires_at <= moment
    one_more = {
        "attempts": case((lapsed, 1), else_=Tally.attempts + 1),
        "expires_at": case((lapsed, moment + WINDOW), else_=Tally.expires_at),
    }
    for email_hash, network, limit in _tallies(attempt):
        attempts, expires_at = db.execute(
            upsert(db, Tally)
            .values(email_hash=email_hash, address=network, attempts=1, expires_at=moment + WINDOW)
            .on_conflict_do_update(index_elements=[Tally.email_hash, Tally.address], set_=one_more)
            .returning(Tally.attempts, Tally.expires_at)
        ).one()
        if attempts > limit:
            minutes = math.ceil((expires_at - moment) / timedelta(minutes=1))
            raise ThrottledError(f"Too many wrong {attempt.of}s. Try again in {counted(minutes, 'minute')}.")
    clear_expired(db, Tally)
    return attempt


def give_back(db: Db, attempt: CountedAttempt) -> None:
    """The password was right: this person starts afresh at this address, and others' failures stand."""
    for email_hash, network, _ in _tallies(attempt):
        left = Tally.attempts - 1 if _ANY in (email_hash, network) else 0
        tally = (Tally.email_hash == email_hash, Tally.address == network, Tally.attempts > 0)
        db.execute(update(Tally).where(*tally).values(attempts=left))


def clear(db: Db, email: str) -> None:
    of_email = delete(Tally).where(Tally.email_hash == tokens.digest(email))
    db.execute(of_email.where(Tally.address == _ANY))  # First, to keep to the order of `_tallies`.
    db.execute(of_email)


def _tallies(attempt: CountedAttempt) -> list[tuple[str, str, int]]:
    """Where an attempt counts, with each limit; always in one order, so that row locks cannot deadlock."""
    # Hashed, because passwords get typed into the email field.
    email_hash = tokens.digest(attempt.email)
    if attempt.of == "code":
        return [(email_hash, attempt.address, CODES_PER_BROWSER), (_ANY, attempt.address, CODES_PER_ADDRESS)]
    return [
        (email_hash, _ANY, PER_EMAIL),
        (email_hash, attempt.address, PER_EMAIL_AND_ADDRESS),
        (_ANY, attempt.address, PER_ADDRESS),
    ]
