"""Outcomes as staff enter them in forms: a button's value, a category, or a typed score."""

from app.accounts.actor import Actor
from app.database import Db
from app.errors import InvalidError
from app.instruments import outcomes
from app.instruments.kinds.base import Item
from app.instruments.outcomes import Outcome
from app.sessions import service
from app.sessions.log import Log, Remarks, Why
from app.sessions.storing import store

_STATUSES: dict[str, Why] = {"cannot": "cannot", "pending": "pending"}


def respond(db: Db, actor: Actor, log: Log, step: int, item: str, text: str) -> None:
    """The log is one that the actor may change."""
    outcome, remarks = _read(log.instrument.item(item), text, "outcome")
    store(db, log, lambda log: service.responded(log, actor, step, item, outcome, remarks))


def correct(db: Db, actor: Actor, log: Log, step: int, target: int, text: str) -> None:
    service.correct(db, actor, log, step, target, *_read(log.item_at(target), text, f"outcome-{target}"))


def _read(item: Item, text: str, field: str) -> tuple[Outcome, Remarks]:
    """A field left empty is a slip, and not a skip."""
    if text in _STATUSES and text not in [category.text for category in outcomes.categories_of(item)]:
        return None, Remarks(status=_STATUSES[text])
    beside = None if outcomes.is_binary(item) else field
    if not text.strip():
        raise InvalidError(
            f"Enter {outcomes.possible(item)}." if outcomes.score_of(item) else "Choose a result.", beside
        )
    try:
        return outcomes.parsed(item, text), Remarks()
    except InvalidError as error:
        raise InvalidError(f"Enter {outcomes.possible(item)}." if beside else str(error), beside) from None
