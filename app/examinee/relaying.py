"""Answers that a program passes on for an examinee. Where the page ignores a stale one, a program is told."""

from collections.abc import Sequence

from app.accounts.actor import Actor
from app.database import Db
from app.errors import ConflictError, InvalidError
from app.questions.prompt import choices_of
from app.sessions import access, service, sheet
from app.sessions.log import Log
from app.sessions.marking import delivered


def find(db: Db, actor: Actor, session_id: str) -> Log:
    log = access.to_change(db, actor, session_id)
    log.instrument.must_not_be_a_batch("A question")
    return log


def answered(log: Log, step: int, posted: Sequence[str] | None) -> Log:
    """None is "I don't know"."""
    log.instrument.must_not_be_a_batch("A question")
    item, given = log.shown_at(step), None if posted is None else sheet.given(log, step, posted)
    if item and not delivered(item):
        raise InvalidError(f"Item {item.id} has no question to answer alone. Post its outcome to /responses.")
    if item and given and "" in given and (choices := choices_of(item.question)):
        raise InvalidError(f"Send the `value` of a choice, from 0 to {len(choices) - 1}.")
    log = service.answered(log, step, given)
    if not _is_logged(log, step, posted):
        raise ConflictError(f"Nothing was recorded: {_obstacle(log, step)}.")
    return log


def _is_logged(log: Log, step: int, posted: Sequence[str] | None) -> bool:
    entry = next((entry for entry in log.changes[step:] if entry.answer is not None), None)
    if entry is None or entry.item is None:
        return False
    meant = sheet.meant(log, log.instrument.item(entry.item), posted or ())
    return set(entry.answer or ()) == {value.strip() for value in meant}


def _obstacle(log: Log, step: int) -> str:
    if step != log.step:
        return f"this was sent for step {step}, but the session is at {log.step}"
    return "the test is paused" if log.offered and log.clock.state == "paused" else "the test is over"
