"""Publishing instruments and finding them again. They hold answer keys, so viewers see none."""

import hashlib
import json
from importlib.resources import files
from threading import Condition

from cachetools import LRUCache, cached
from sqlalchemy import select

from app.accounts.actor import Actor
from app.database import Db
from app.errors import NotFoundError
from app.instruments.checks import check
from app.instruments.documents import as_json, parse
from app.instruments.instrument import Instrument
from app.instruments.reading import read_instrument
from app.instruments.tables import Published
from app.paging import Batch, Window, newest

_ready: LRUCache[str, Instrument] = LRUCache(
    500_000, lambda instrument: 500 + len(instrument.items) + len(instrument.names)
)
_loading = Condition()


def publish(db: Db, actor: Actor, instrument: Instrument, previous_id: str | None = None) -> Published:
    """With `previous_id`, as the next version of that instrument, or of its latest successor."""
    actor.must_examine()
    previous = latest(db, find(db, actor, previous_id)) if previous_id else None
    published = Published(
        workspace_id=actor.workspace_id,
        author_id=actor.user_id,
        previous_id=previous.id if previous else None,
        version=previous.version + 1 if previous else 1,
        title=instrument.document.title,
        kind=instrument.document.kind,
        digest=_digest(instrument),
        check=check(instrument.verified()).model_dump(),
        document=as_json(instrument.document),
    )
    db.add(published)
    db.flush()
    with _loading:
        _ready[published.id] = instrument
    return published


def publish_examples(db: Db, actor: Actor) -> None:
    """Publish each bundled instrument that the workspace does not have yet."""
    for file in sorted(files("app.examples").iterdir(), key=lambda file: file.name):
        if file.name.endswith(".json"):
            published_example(db, actor, file.name)


def published_example(db: Db, actor: Actor, name: str) -> str:
    """The id of the bundled instrument with this file name, published now if need be."""
    example = read_instrument(name, (files("app.examples") / name).read_bytes())
    same = Published.workspace_id == actor.workspace_id, Published.digest == _digest(example)
    return db.scalar(select(Published.id).where(*same).limit(1)) or publish(db, actor, example).id


def find(db: Db, actor: Actor, instrument_id: str) -> Published:
    actor.must_examine()
    published = db.get(Published, instrument_id)
    if published is None or published.workspace_id != actor.workspace_id:
        raise NotFoundError("There is no such instrument in this workspace.")
    return published


def latest(db: Db, published: Published) -> Published:
    while successor := db.scalar(select(Published).where(Published.previous_id == published.id)):
        published = successor
    return published


def listed(db: Db, actor: Actor, window: Window, *, superseded: bool = True) -> Batch[Published]:
    """Without the `superseded`, it is those to use again, which a lab's batches are not either."""
    actor.must_examine()
    query = select(Published).where(Published.workspace_id == actor.workspace_id)
    if not superseded:
        query = query.where(
            Published.id.not_in(select(Published.previous_id).where(Published.previous_id.is_not(None))),
            Published.kind != "pooling",
        )
    return newest(db, Published, query, window)


@cached(_ready, key=lambda db, instrument_id: instrument_id, condition=_loading)
def load(db: Db, instrument_id: str) -> Instrument:
    """The instrument with an id that the caller has been allowed. Threads that want the same one share a load."""
    document = db.scalars(select(Published.document).where(Published.id == instrument_id)).one()
    return Instrument(parse(document))


def load_for(db: Db, actor: Actor, instrument_id: str) -> Instrument:
    return load(db, find(db, actor, instrument_id).id)


def if_loaded(instrument_id: str) -> Instrument | None:
    with _loading:
        return _ready.get(instrument_id)


def _digest(instrument: Instrument) -> str:
    return hashlib.sha256(json.dumps(as_json(instrument.document), sort_keys=True).encode()).hexdigest()
