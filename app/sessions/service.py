"""Running a session: everything that adds to a log.

Each change is worked out in memory, with the offer that follows it, and then stored if the log is still as it was
read. Whoever loses that race reads the log again and starts over, and so finds a repeat or a conflict.
"""

import secrets
from collections.abc import Callable, Sequence

from pydantic import Field
from sqlalchemy import update

from app.accounts.actor import Actor
from app.columns import new_id
from app.database import Db
from app.errors import ConflictError, InvalidError
from app.instruments import service as instruments
from app.instruments.fields import Line, Name, Part
from app.instruments.strategies import StrategyChoice
from app.questions.scoring import score
from app.sessions import access, views
from app.sessions.log import Log, read
from app.sessions.tables import Entry, Session
from app.sessions.views import Offer, Outcome

_SEEDS = 2**53
"""Every JSON reader keeps a whole number below this exactly."""


class NewSession(Part):
    instrument: Name
    subject: Line | None = Field(None, description="A name, or an id of your own.")
    strategy: StrategyChoice | None = None
    seed: int | None = Field(None, ge=0, lt=_SEEDS, description="For random selection. Random if left out.")


def start(db: Db, actor: Actor, wanted: NewSession) -> Log:
    instrument = instruments.load(db, instruments.find(db, actor, wanted.instrument).id)
    session = Session(
        id=new_id(),
        workspace_id=actor.workspace_id,
        instrument_id=wanted.instrument,
        owner_id=actor.user_id,
        subject=wanted.subject or None,
        strategy=instrument.strategy.but(wanted.strategy).model_dump(),
        seed=secrets.randbelow(_SEEDS) if wanted.seed is None else wanted.seed,
        secret=access.new_secret(),
        length=1,
    )
    log = _with_offer(Log(session, instrument, []), _entry("start", actor))
    db.add(session)
    db.flush()
    db.add_all(log.entries)
    return log


def respond(db: Db, actor: Actor, session_id: str, step: int, item: str, outcome: Outcome) -> Log:
    def change(log: Log) -> Log:
        entry = _entry("response", actor, item=item, outcome=outcome)
        if _is_repeat(log, step, entry):
            return log
        views.must_be_open(log.instrument, log.responses, item)
        return _with_offer(log, entry)

    return _store(db, access.to_change(db, actor, session_id), change)


def correct(db: Db, actor: Actor, session_id: str, step: int, target: int, outcome: Outcome) -> Log:
    """After the close, this makes a new revision of the report."""
    entry = _entry("correction", actor, target=target, outcome=outcome)
    return _amend(db, actor, session_id, step, entry)


def undo(db: Db, actor: Actor, session_id: str, step: int, target: int) -> Log:
    entry = _entry("undo", actor, target=target)
    return _amend(db, actor, session_id, step, entry)


def close(db: Db, actor: Actor, session_id: str) -> Log:
    log = access.to_change(db, actor, session_id)
    return _store(db, log, lambda log: log if log.closings else _closed(log, actor))


def answer(db: Db, log: Log, step: int, given: Sequence[str] | None) -> Log:
    """Score an examinee's answer to the item that they were shown at `step`; None is "I don't know".

    An answer to any item but the current one (a double click, a second tab, the back button) changes nothing.
    """

    def change(log: Log) -> Log:
        item = log.offered
        if item is None or item.question is None or not log.has_offered_since(step):
            return log
        outcome = 0 if given is None else score(item.question, given)
        logged = list(dict.fromkeys(filter(None, map(str.strip, given or ()))))
        log = _with_offer(log, _entry("response", None, item=item.id, outcome=outcome, answer=logged))
        return _closed(log, None) if log.offer.reason else log

    return _store(db, log, change)


def _amend(db: Db, actor: Actor, session_id: str, step: int, entry: Entry) -> Log:
    def change(log: Log) -> Log:
        if _is_repeat(log, step, entry):
            return log
        if entry.target not in [response.step for response in log.responses]:
            raise InvalidError(f"No response in force was given at step {entry.target}.")
        log = _with_offer(log, entry)
        return _closed(log, actor) if log.closings else log

    return _store(db, access.to_change(db, actor, session_id), change)


def _entry(kind: str, actor: Actor | None, **columns: object) -> Entry:
    return Entry(kind=kind, author=actor and actor.name, author_id=actor and actor.user_id, **columns)


def _is_repeat(log: Log, step: int, entry: Entry) -> bool:
    """Whether this very entry is logged at `step` already. If not, the step must be free to use."""
    if step < log.step:
        logged = log.changes[step]
        if all(getattr(logged, part) == getattr(entry, part) for part in ("kind", "item", "outcome", "target")):
            return True
    if log.closings and entry.kind != "correction":
        raise ConflictError("The session is closed. Its responses can still be corrected.")
    if step != log.step:
        raise ConflictError(f"This was sent for step {step}, but the session is at step {log.step}.")
    return False


def _with_offer(log: Log, entry: Entry) -> Log:
    log = log.extended(entry)
    entry.offer = views.ask(log.instrument, log.strategy, log.session.seed, log.responses).model_dump()
    return log


def _closed(log: Log, actor: Actor | None) -> Log:
    ended_early = not log.closings or log.view.reason == "cut_short"
    result = log.view_with(Offer(next=[], reason=log.offer.reason or ("cut_short" if ended_early else "corrected")))
    return log.extended(_entry("close", actor, result=result.model_dump()))


def _store(db: Db, log: Log, change: Callable[[Log], Log]) -> Log:
    while (changed := change(log)) is not log:
        claim = (
            update(Session)
            .where(Session.id == log.session.id, Session.length == len(log.entries))
            .values(length=len(changed.entries))
            .returning(Session.id)
        )
        if db.scalar(claim, execution_options={"synchronize_session": False}):
            db.add_all(changed.entries[len(log.entries) :])
            return changed
        [log] = read(db, [log.session])
    return log
