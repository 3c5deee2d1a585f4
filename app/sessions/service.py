"""Running a session: everything that adds to a log.

Each change is worked out in memory, with the offer that follows it, and then stored if the log is still as it was
read.
"""

import secrets
from collections.abc import Sequence

from pydantic import Field

from app.accounts.actor import Actor
from app.columns import new_id
from app.database import Db, insert_all
from app.errors import ConflictError, InvalidError, listing
from app.instruments import service as instruments
from app.instruments.fields import Line, Name, Part
from app.instruments.outcomes import Outcome, checked
from app.instruments.strategies import StrategyChoice
from app.sessions import access, digest, keys, rounds, views
from app.sessions.log import Conclusion, Log, Remarks
from app.sessions.marking import delivered, mark
from app.sessions.returning import ReturnUrl
from app.sessions.steps import (
    closed,
    is_logged,
    is_repeat,
    must_be_at,
    must_be_open_at,
    new_entry,
    with_offer,
    with_round,
)
from app.sessions.storing import store
from app.sessions.tables import Entry, Session
from core.stopping import MAX_ITEMS

SEEDS = 2**53
"""Every JSON reader keeps a whole number below this exactly."""


class NewSession(Part):
    instrument: Name
    subject: Line | None = Field(None, description="Whom it is of. The examinee's page shows it.")
    external_id: Name | None = Field(None, description="Your own id for the subject. The examinee never sees it.")
    return_url: ReturnUrl | None = Field(
        None, description="The examinee's last page links to it, with `session=ID` added and nothing of the result."
    )
    strategy: StrategyChoice | None = None
    context: list[Name] = Field([], max_length=200, description="The ids of a network's factors that apply.")
    seed: int | None = Field(None, ge=0, lt=SEEDS, description="For random selection. Random if left out.")


def start(db: Db, actor: Actor, wanted: NewSession) -> Log:
    instrument = instruments.load_for(db, actor, wanted.instrument)
    session = Session(
        workspace_id=actor.workspace_id,
        instrument_id=wanted.instrument,
        owner_id=actor.user_id,
        subject=wanted.subject or None,
        external_id=wanted.external_id,
        return_url=str(wanted.return_url) if wanted.return_url else None,
        strategy=instrument.strategy_with(wanted.strategy).model_dump(),
        seed=wanted.seed,
    )
    return opened(db, session, actor, wanted.context)


def begun(db: Db, session: Session, actor: Actor | None) -> Log:
    """A new session with its first offer. Nothing is stored."""
    session.id, session.secret = new_id(), access.new_secret()
    if session.seed is None:
        session.seed = secrets.randbelow(SEEDS)
    start = new_entry("start", actor, details={"amendments": session.amendments} if session.amendments else None)
    return with_offer(Log(session, instruments.load(db, session.instrument_id), []), start)


def opened(db: Db, session: Session, actor: Actor | None, context: Sequence[str] = ()) -> Log:
    """Store a new session. The caller has checked that it may be started."""
    log = _in_context(begun(db, session, actor), actor, context)
    for column, value in digest.columns_of(log).items():
        setattr(session, column, value)
    db.add(session)
    db.flush()
    insert_all(db, log.entries)
    return log


def responded(log: Log, actor: Actor, step: int, item: str | Sequence[str], outcome: Outcome, remarks: Remarks) -> Log:
    entry = _response(log, actor, item, outcome, remarks)
    return log if is_repeat(log, step, entry) else _told(log, entry, str(entry.item))


def record_results(
    db: Db, actor: Actor, session_id: str, step: int, results: Sequence[tuple[str | Sequence[str], Outcome]]
) -> Log:
    """Several pools of a batch with their outcomes: all or none. They take the steps from `step` on."""

    def change(log: Log) -> Log:
        if not results:
            raise InvalidError("There is no result to record.")
        if len(log.responses) + len(results) > MAX_ITEMS:
            raise InvalidError(f"A session holds at most {MAX_ITEMS:,} responses.")
        entries = [_response(log, actor, pool, outcome, Remarks()) for pool, outcome in results]
        if step < log.step and all(is_logged(log, at, entry) for at, entry in enumerate(entries, step)):
            return log
        must_be_open_at(log, step)
        return with_round(log, entries, rounds.without(log.offer.next, [str(entry.item) for entry in entries]))

    return store(db, _batch(db, actor, session_id), change)


def drop_round(db: Db, actor: Actor, session_id: str, step: int) -> Log:
    """Give up a batch's outstanding pools, and plan the next round from the results so far."""

    def change(log: Log) -> Log:
        entry = new_entry("reoffer", actor)
        return log if is_repeat(log, step, entry) or not log.offer.next else with_round(log, [entry], [])

    return store(db, _batch(db, actor, session_id), change)


def _batch(db: Db, actor: Actor, session_id: str) -> Log:
    log = access.to_change(db, actor, session_id)
    if not log.instrument.pooling:
        raise InvalidError("Only a batch of specimens has rounds.")
    return log


def set_context(db: Db, actor: Actor, session_id: str, context: Sequence[str]) -> Log:
    def change(log: Log) -> Log:
        if log.closings:
            raise ConflictError("The session is closed.")
        return _in_context(log, actor, context)

    return store(db, access.to_change(db, actor, session_id), change)


def correct(db: Db, actor: Actor, log: Log, step: int, target: int, outcome: Outcome, remarks: Remarks) -> Log:
    """After the close, this makes a new revision of the report."""
    access.must_be_able_to_change(actor, log.session)
    outcome = checked(log.item_at(target), outcome)
    entry = new_entry("correction", actor, target=target, outcome=outcome, details=_details(log, outcome, remarks))
    return _amend(db, actor, log, step, entry)


def undo(db: Db, actor: Actor, session_id: str, step: int, target: int) -> Log:
    entry = new_entry("undo", actor, target=target)
    return _amend(db, actor, access.to_change(db, actor, session_id), step, entry)


def close(db: Db, actor: Actor, session_id: str, step: int | None, written: Conclusion) -> Log:
    """Closing again with another conclusion or note makes a new revision. What was not written stays as it is."""

    def change(log: Log) -> Log:
        conclusion = log.conclusion.model_copy(update=written.model_dump(include=written.model_fields_set - {"step"}))
        if log.closings and conclusion == log.conclusion:
            return log
        must_be_at(log, log.step if step is None else step)
        return closed(log, actor, conclusion)

    return store(db, access.to_change(db, actor, session_id), change)


def answered(log: Log, step: int, given: Sequence[str] | None) -> Log:
    """The log with an examinee's answer to the item that they were shown at `step`; None is "I don't know".

    A second answer (a double click, a second tab, the back button) changes nothing, and nor does a late one.
    """
    item, clock = log.shown_at(step), log.clock
    question = delivered(item) if item else None
    if item is None or question is None or not clock.takes_answers:
        return log
    outcome = mark(item, question, given)
    logged = list(dict.fromkeys(filter(None, map(str.strip, given or ()))))
    log = with_offer(log, new_entry("response", None, item=item.id, outcome=outcome, answer=logged))
    if log.offer.reason or clock.state == "over":
        return closed(log, None, early="out_of_time")
    return log


def close_if_over(db: Db, log: Log) -> Log:
    """Close a session that its examinee can take no further: its time and the grace are out, or it is done."""

    def change(log: Log) -> Log:
        over = not log.closings and (log.offer.reason or not log.clock.takes_answers)
        return closed(log, None, early="out_of_time") if over else log

    return store(db, log, change)


def under(log: Log, amendments: keys.Amendments, actor: Actor) -> Log:
    """The log with these amendments in force. Nothing is stored.

    A closed session whose outcomes change gets a revision. In an open one, the item on the screen stays unless void.
    """
    entry = new_entry("amendment", actor, details={"amendments": amendments})
    changed = log.extended(entry)
    pairs = zip(log.responses, changed.responses, strict=True)
    moved = [old.item for old, new in pairs if (old.outcome, old.void) != (new.outcome, new.void)]
    overturned = not log.offer.reason and log.offer.next[0].item not in changed.open_items
    if log.closings:
        if moved:
            entry.details = {"amendments": amendments, "why": keys.difference(log.amendments, amendments, moved)}
        changed = with_offer(log, entry) if moved or overturned else changed
        return closed(changed, actor) if moved else changed
    if overturned or log.offer.reason:
        changed = with_offer(changed, new_entry("reoffer", actor))
    return closed(changed, actor) if overturned and changed.offer.reason else changed


def _amend(db: Db, actor: Actor, log: Log, step: int, entry: Entry) -> Log:
    def change(log: Log) -> Log:
        if is_repeat(log, step, entry):
            return log
        if entry.target not in [response.step for response in log.responses]:
            raise InvalidError(f"No response in force was given at step {entry.target}.")
        if entry.outcome:
            [item] = (given.item for given in log.responses if given.step == entry.target)
            views.must_suit_its_group(log.instrument, [given for given in log.responses if given.item != item], item)
        log = with_offer(log, entry)
        return closed(log, actor) if log.closings else log

    return store(db, log, change)


def _in_context(log: Log, actor: Actor | None, context: Sequence[str]) -> Log:
    """Factors are logged as responses, so these and no others come to be in force by undos and responses."""
    factors = log.instrument.factors
    if unknown := [name for name in context if name not in factors]:
        raise InvalidError(f"The instrument has no factor {listing(unknown)}.")
    for given in log.responses:
        if given.item in factors and not (given.outcome and given.item in context):
            log = with_offer(log, new_entry("undo", actor, target=given.step))
    for name in context:
        if name not in [given.item for given in log.responses]:
            log = _told(log, _response(log, actor, name, 1, Remarks()), name)
    return log


def _response(log: Log, actor: Actor | None, name: str | Sequence[str], outcome: Outcome, remarks: Remarks) -> Entry:
    item = log.instrument.item(name)
    if item.id in log.instrument.factors:
        remarks = Remarks(presenting=True)
    outcome = checked(item, outcome)
    return new_entry("response", actor, item=item.id, outcome=outcome, details=_details(log, outcome, remarks))


def _details(log: Log, outcome: Outcome, remarks: Remarks) -> dict[str, object] | None:
    if log.instrument.pooling and (remarks.presenting or remarks.status):
        raise InvalidError("A pool takes only an outcome: 1, 0, or null if invalid. An awaited one needs no entry.")
    if remarks.status and outcome is not None:
        raise InvalidError(f"The status {remarks.status} goes with a null outcome.")
    return remarks.model_dump(include=set(Remarks.model_fields), exclude_defaults=True) or None


def _told(log: Log, entry: Entry, item: str) -> Log:
    views.must_be_open(log.instrument, [given for given in log.responses if given.status != "pending"], item)
    return with_offer(log, entry)
