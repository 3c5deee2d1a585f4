"""Keeping drafts and publishing them. The examiners and administrators of a workspace share its drafts."""

from collections.abc import Callable
from datetime import datetime
from threading import Lock
from typing import Any

from cachetools import LRUCache
from sqlalchemy import delete, select, update
from sqlalchemy.orm import undefer

from app.accounts.actor import Actor
from app.columns import now
from app.database import Db
from app.drafts.tables import Draft
from app.errors import ConflictError, InvalidError, NotFoundError, listing
from app.instruments import service as instruments
from app.instruments.documents import as_json, parse
from app.instruments.instrument import Instrument
from app.instruments.tables import Published
from app.paging import Batch, Window, newest

Json = dict[str, Any]

_GONE = "There is no such draft in this workspace. It may have been published or discarded."
_BLANK: dict[str, Json] = {
    "skills": {"skills": [{"id": "skill_1", "name": "First skill"}]},
    "poset": {"states": [{"id": "state_1", "name": "Lowest state"}]},
    "network": {"conditions": [{"id": "condition_1", "name": "First condition"}]},
}
_ATTEMPTS = 8
_UNTRACKED = {"synchronize_session": False}

_ready: LRUCache[tuple[str, int, datetime], Instrument] = LRUCache(
    100_000, lambda instrument: 2000 + len(instrument.items) + len(instrument.names)
)
_lock = Lock()


def create(db: Db, actor: Actor, document: Json, previous_id: str | None = None) -> Draft:
    """With `previous_id`, it will be published as the next version of that instrument."""
    actor.must_examine()
    if previous_id:
        instruments.find(db, actor, previous_id)
    instrument = _built(document)
    draft = Draft(
        workspace_id=actor.workspace_id,
        author_id=actor.user_id,
        previous_id=previous_id or None,
        revision=1,
        editors={actor.name: 1},
        **_columns(instrument),
    )
    db.add(draft)
    db.flush()
    _remembered(draft, instrument)
    return draft


def follow(db: Db, actor: Actor, instrument_id: str) -> Draft:
    """A draft that starts as a copy of a published version."""
    published = instruments.find(db, actor, instrument_id)
    return create(db, actor, as_json(instruments.load(db, published.id).document), published.id)


def start(db: Db, actor: Actor, kind: str) -> Draft:
    """A draft with the least that its kind allows."""
    actor.must_examine()
    if kind not in _BLANK:
        raise InvalidError(f"Choose a kind of instrument. The kinds are {listing(_BLANK)}.")
    return create(db, actor, {"kind": kind, "title": "Untitled", "uncalibrated": True, "items": []} | _BLANK[kind])


def find(db: Db, actor: Actor, draft_id: str) -> Draft:
    actor.must_examine()
    draft = db.get(Draft, draft_id, populate_existing=True)
    if draft is None or draft.workspace_id != actor.workspace_id:
        raise NotFoundError(_GONE)
    return draft


def listed(db: Db, actor: Actor, window: Window) -> Batch[Draft]:
    actor.must_examine()
    return newest(db, Draft, select(Draft).where(Draft.workspace_id == actor.workspace_id), window)


def instrument_of(db: Db, draft: Draft) -> Instrument:
    """The draft at `draft.revision`. If it was saved since it was found, `draft` is first brought up to date."""
    with _lock:
        if known := _ready.get(_key(draft)):
            return known
    if db.get(Draft, draft.id, populate_existing=True, options=[undefer(Draft.document)]) is None:
        raise NotFoundError(_GONE)
    return _remembered(draft, Instrument(parse(draft.document)))


def replace(db: Db, actor: Actor, draft_id: str, document: Json, revision: int) -> Draft:
    """Replace the whole document, unless it has been saved since `revision`."""

    def whole(draft: Draft, _: Instrument) -> Json:
        _must_be_at(draft, revision)
        return document

    return revise(db, actor, draft_id, whole)


def revise(db: Db, actor: Actor, draft_id: str, change: Callable[[Draft, Instrument], Json]) -> Draft:
    """Save what `change` makes of the draft as it is now. If another save comes first, it is asked again."""
    for _ in range(_ATTEMPTS):
        draft = find(db, actor, draft_id)
        current = instrument_of(db, draft)
        changed = _built(change(draft, current))
        if changed.document.kind != draft.kind:
            raise InvalidError(f"This draft is of the kind {draft.kind}. Start a new draft for another kind.")
        if (changed.document, changed.strategy) == (current.document, current.strategy):
            return draft
        following = draft.revision + 1
        saving = (
            update(Draft)
            .where(Draft.id == draft.id, Draft.revision == draft.revision)
            .values(revision=following, editors=draft.editors | {actor.name: following}, changed_at=now())
            .values(_columns(changed))
        )
        if db.scalar(saving.returning(Draft.id), execution_options=_UNTRACKED):
            _remembered(find(db, actor, draft_id), changed)
            return draft
    raise ConflictError("Others are saving this draft at the same moment, so nothing was stored. Try again.")


def publish(db: Db, actor: Actor, draft_id: str, revision: int | None = None) -> Published:
    """Turn the draft into a version that never changes. With `revision`, only if nobody has saved since."""
    while True:
        draft = find(db, actor, draft_id)
        instrument = instrument_of(db, draft).verified()
        if _take(db, draft, revision):
            return instruments.publish(db, actor, instrument, draft.previous_id)


def discard(db: Db, actor: Actor, draft_id: str, revision: int | None = None) -> None:
    """With `revision`, only if nobody has saved since."""
    while not _take(db, find(db, actor, draft_id), revision):
        pass


def _take(db: Db, draft: Draft, revision: int | None) -> bool:
    """Delete the row. Of two requests only one succeeds; the other looks again, and finds it changed or gone."""
    if revision is not None:
        _must_be_at(draft, revision)
    taking = delete(Draft).where(Draft.id == draft.id, Draft.revision == draft.revision)
    return db.scalar(taking.returning(Draft.id), execution_options=_UNTRACKED) is not None


def _must_be_at(draft: Draft, revision: int) -> None:
    if draft.revision != revision:
        raise ConflictError(
            f"{listing(draft.editors_since(revision))} changed this draft: it is at revision {draft.revision}, "
            f"not {revision}. Look at it again first."
        )


def _built(document: Json) -> Instrument:
    instrument = Instrument(parse(document))
    instrument.must_not_be_a_batch("A draft")
    return instrument.verified()


def _columns(instrument: Instrument) -> Json:
    document = instrument.document
    return {"title": document.title, "kind": document.kind, "document": as_json(document)}


def _key(draft: Draft) -> tuple[str, int, datetime]:
    """The time tells a save that was rolled back from the next one, which gets the same revision."""
    return draft.id, draft.revision, draft.changed_at


def _remembered(draft: Draft, instrument: Instrument) -> Instrument:
    with _lock:
        _ready[_key(draft)] = instrument
    return instrument
