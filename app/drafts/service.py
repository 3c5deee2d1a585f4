"""Keeping drafts and publishing them. The examiners and administrators of a workspace share its drafts."""

from collections.abc import Callable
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
_ATTEMPTS = 8
_UNTRACKED = {"synchronize_session": False}

_ready: LRUCache[tuple[str, int], Instrument] = LRUCache(
    100_000, lambda instrument: 2000 + len(instrument.items) + len(instrument.names)
)
_lock = Lock()


def create(db: Db, actor: Actor, document: Json, previous_id: str | None = None) -> Draft:
    """With `previous_id`, it will be published as the next version of that instrument."""
    actor.must_examine()
    if previous_id:
        instruments.find(db, actor, previous_id)
    draft = Draft(
        workspace_id=actor.workspace_id,
        author_id=actor.user_id,
        previous_id=previous_id or None,
        revision=1,
        editors={actor.name: 1},
        **_columns(document),
    )
    db.add(draft)
    db.flush()
    return draft


def follow(db: Db, actor: Actor, instrument_id: str) -> Draft:
    """A draft that starts as a copy of a published version."""
    published = instruments.find(db, actor, instrument_id)
    return create(db, actor, as_json(instruments.load(db, published.id).document), published.id)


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
        if known := _ready.get((draft.id, draft.revision)):
            return known
    if db.get(Draft, draft.id, populate_existing=True, options=[undefer(Draft.document)]) is None:
        raise NotFoundError(_GONE)
    instrument = Instrument(parse(draft.document))
    with _lock:
        _ready[draft.id, draft.revision] = instrument
    return instrument


def replace(db: Db, actor: Actor, draft_id: str, document: Json, revision: int) -> Draft:
    """Replace the whole document, unless it has been saved since `revision`."""

    def whole(draft: Draft, _: Json) -> Json:
        _must_be_at(draft, revision)
        return document

    return revise(db, actor, draft_id, whole)


def revise(db: Db, actor: Actor, draft_id: str, change: Callable[[Draft, Json], Json]) -> Draft:
    """Save what `change` makes of a copy of the current document. If another save comes first, it is asked again."""
    for _ in range(_ATTEMPTS):
        draft = find(db, actor, draft_id)
        current = instrument_of(db, draft).document
        columns = _columns(change(draft, as_json(current)))
        if columns["kind"] != draft.kind:
            raise InvalidError(f"This draft is of the kind {draft.kind}. Start a new draft for another kind.")
        if columns["document"] == as_json(current):
            return draft
        following = draft.revision + 1
        saving = (
            update(Draft)
            .where(Draft.id == draft.id, Draft.revision == draft.revision)
            .values(revision=following, editors=draft.editors | {actor.name: following}, changed_at=now(), **columns)
        )
        if db.scalar(saving.returning(Draft.id), execution_options=_UNTRACKED):
            return find(db, actor, draft_id)
    raise ConflictError("Others are saving this draft at the same moment, so nothing was stored. Try again.")


def publish(db: Db, actor: Actor, draft_id: str, revision: int | None = None) -> Published:
    """Turn the draft into a version that never changes. With `revision`, only if nobody has saved since."""
    draft = find(db, actor, draft_id)
    instrument = instrument_of(db, draft).verified()
    _must_be_at(draft, draft.revision if revision is None else revision)
    # Of two requests, only the one that deletes the row goes on.
    taking = delete(Draft).where(Draft.id == draft.id, Draft.revision == draft.revision)
    if not db.scalar(taking.returning(Draft.id), execution_options=_UNTRACKED):
        return publish(db, actor, draft_id, revision)
    return instruments.publish(db, actor, instrument, draft.previous_id)


def discard(db: Db, actor: Actor, draft_id: str) -> None:
    db.execute(delete(Draft).where(Draft.id == find(db, actor, draft_id).id))


def _must_be_at(draft: Draft, revision: int) -> None:
    if draft.revision != revision:
        raise ConflictError(
            f"{listing(draft.editors_since(revision))} changed this draft: it is at revision {draft.revision}, "
            f"not {revision}. Look at it again first."
        )


def _columns(document: Json) -> Json:
    """Refuses a document that does not parse or build."""
    sound = Instrument(parse(document)).verified().document
    return {"title": sound.title, "kind": sound.kind, "document": as_json(sound)}
