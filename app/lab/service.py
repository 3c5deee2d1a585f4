"""Starting a batch, finding it again, and recording results by the labels of its pools."""

import re
from collections.abc import Mapping, Sequence

from pydantic import BaseModel, Field
from sqlalchemy import Select, exists, select, update

from app.accounts.actor import Actor
from app.accounts.tables import Workspace
from app.database import Db
from app.errors import ConflictError, InvalidError, NotFoundError, listing
from app.files import plates
from app.files.plates import Reading
from app.instruments import service as instruments
from app.instruments.tables import Published
from app.lab import worklists
from app.lab.setup import Choices, Setup
from app.lab.worklists import OUTCOMES, Pool
from app.paging import Batch, Window, newest
from app.sessions import access, reopening
from app.sessions import service as sessions
from app.sessions.log import Log
from app.sessions.tables import Session

_FEW = 10


class Upload(BaseModel):
    step: int
    results: dict[str, Reading] = Field(description="The new ones, by the pool's label.")
    waiting: list[str] = Field(description="The pools that would still have none.")
    controls: list[str] = Field(description="These rows were ignored.")
    by_well: bool = Field(description="Whether some row had no label to show which batch and round it is of.")


def start(db: Db, actor: Actor, setup: Setup) -> Log:
    actor.must_examine()
    instrument = setup.instrument()
    _take_turns(db, actor)
    for session in listed(db, actor, Window(limit=1)).rows:
        if _is_fresh(actor, session) and instruments.load(db, session.instrument_id).document == instrument.document:
            return to_see(db, actor, session.id)
    return start_published(db, actor, instruments.publish(db, actor, instrument).id)


def start_published(db: Db, actor: Actor, instrument_id: str) -> Log:
    published = instruments.find(db, actor, instrument_id)
    if published.kind != "pooling":
        raise InvalidError("This instrument is no batch of specimens.")
    _take_turns(db, actor)
    for session in listed(db, actor, Window(limit=1), instrument_id).rows:
        if _is_fresh(actor, session):
            return to_see(db, actor, session.id)
    return sessions.start(db, actor, sessions.NewSession(instrument=instrument_id, subject=published.title, seed=0))


def to_see(db: Db, actor: Actor, batch_id: str) -> Log:
    return _as_batch(access.to_see(db, actor, batch_id))


def to_change(db: Db, actor: Actor, batch_id: str) -> Log:
    return _as_batch(access.to_change(db, actor, batch_id))


def listed(db: Db, actor: Actor, window: Window, instrument_id: str | None = None) -> Batch[Session]:
    return newest(db, Session, _batches(access.visible(actor, instrument_id)), window)


def unstarted(db: Db, actor: Actor) -> Sequence[Published]:
    """The latest batches that were published as documents and never run."""
    query = select(Published).where(Published.workspace_id == actor.workspace_id, Published.kind == "pooling")
    query = query.where(~exists().where(Session.instrument_id == Published.id))
    return newest(db, Published, query, Window(limit=_FEW)).rows if actor.examines else []


def last_choices(db: Db, actor: Actor) -> Choices | None:
    """Those of the workspace's latest batch, whoever ran it."""
    actor.must_examine()
    query = _batches(select(Session).where(Session.workspace_id == actor.workspace_id))
    for session in newest(db, Session, query, Window(limit=1)).rows:
        log = Log(session, instruments.load(db, session.instrument_id), [])
        assert log.instrument.pooling
        return Choices.of(log.instrument.pooling, log.strategy)
    return None


def worklist(log: Log, number: int | None) -> list[Pool]:
    if pools := worklists.of_round(log, number):
        return pools
    raise NotFoundError("The batch has no such round.")


def read_upload(log: Log, name: str, content: bytes) -> Upload:
    """Nothing is recorded. A file may repeat results of this round that were, but not differ from them."""
    pools = {pool.label: pool for pool in worklists.of_round(log)}
    if log.view.done:
        raise ConflictError("No pool is waiting for a result.")
    wells, called = {label: pool.place for label, pool in pools.items()}, worklists.code_of(log.session.id)
    found = plates.read_results(name, content, wells, f"round {log.offer.round} of batch {called}")
    told = [(pool, found.results[label]) for label, pool in pools.items() if label in found.results]
    if changed := [pool.label for pool, reading in told if pool.step is not None and pool.status != reading]:
        raise InvalidError(f"{name}: another result is recorded for {listing(changed)}. If it is wrong, correct it.")
    results = {pool.label: reading for pool, reading in told if pool.step is None}
    if not results:
        raise InvalidError(f"{name}: every result in it is recorded already.")
    waiting = [label for label, pool in pools.items() if pool.status == "waiting" and label not in results]
    return Upload(step=log.step, results=results, waiting=waiting, controls=found.controls, by_well=found.by_well)


def record(db: Db, actor: Actor, log: Log, step: int, results: Mapping[str, Reading]) -> Log:
    """All or none. The same again changes nothing."""
    pools = worklists.pools_of(log)
    if not results:
        raise InvalidError("Choose a result for at least one pool.")
    if unknown := results.keys() - {pool.label for pool in pools}:
        raise InvalidError(f"The batch has no pool {listing(sorted(unknown))}.")
    told = [pool for pool in pools if pool.label in results]
    if step == log.step:
        _must_be_next(pools, told, step)
    elif any(pool.step is None for pool in told):
        # The log would take this for a retry, if another pool of the same specimens had the same result.
        raise ConflictError(f"Nothing was recorded: this was sent for step {step}, but the batch is at {log.step}.")
    outcomes = [(pool.specimens, OUTCOMES[results[pool.label]]) for pool in told]
    return sessions.record_results(db, actor, log.session.id, step, outcomes)


def record_extra(db: Db, actor: Actor, log: Log, step: int, ids: str, reading: Reading) -> Log:
    specimens = [name for name in map(str.strip, re.split(r"[,\r\n]", ids)) if name]
    for pool in worklists.pools_of(log) if step == log.step else ():
        if pool.status == "waiting" and sorted(pool.specimens) == sorted(specimens):
            raise InvalidError(f"{pool.label} has the same specimens and waits for its result. Give that one first.")
    return sessions.record_results(db, actor, log.session.id, step, [(specimens, OUTCOMES[reading])])


def reopen(db: Db, actor: Actor, batch_id: str) -> None:
    """A closed batch goes on, if it has pools to run."""
    db.refresh(to_change(db, actor, batch_id).session, with_for_update=True)
    reopening.reopen(db, actor, [batch_id])


def _must_be_next(pools: Sequence[Pool], told: Sequence[Pool], step: int) -> None:
    """The log knows a pool by its specimens, so pools with the same ones take their results in order."""
    for pool in told:
        first = worklists.taker(pools, pool.specimens)
        if pool.step is not None or first is None:
            raise InvalidError(f"{pool.label} has a result already. If it is wrong, correct it.")
        if first is not pool:
            raise InvalidError(f"{pool.label} repeats {first.label}. Give the result of {first.label} too, or first.")
        pool.step = step


def _as_batch(log: Log) -> Log:
    if not log.instrument.pooling:
        raise NotFoundError("This session is no batch of specimens.")
    return log


def _batches(query: Select[Session]) -> Select[Session]:
    return query.join(Published).where(Published.kind == "pooling")


def _is_fresh(actor: Actor, session: Session) -> bool:
    return session.status == "waiting" and session.owner_id == actor.user_id


def _take_turns(db: Db, actor: Actor) -> None:
    """So that the second half of a double click finds the batch that the first one started."""
    db.execute(update(Workspace).where(Workspace.id == actor.workspace_id).values(name=Workspace.name))
