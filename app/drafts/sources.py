"""A draft or a published instrument, for what can be done to either: check, export, calibrate."""

from typing import NamedTuple

from app.accounts.actor import Actor
from app.database import Db
from app.drafts import service as drafts
from app.drafts.tables import Draft
from app.instruments import service as instruments
from app.instruments.instrument import Instrument


class Source(NamedTuple):
    path: str
    instrument: Instrument
    published_id: str | None
    """The version that it is, or that it will follow."""
    draft: Draft | None = None


def find(db: Db, actor: Actor, source_id: str, *, is_draft: bool) -> Source:
    if is_draft:
        draft = drafts.find(db, actor, source_id)
        return Source(f"/drafts/{draft.id}", drafts.instrument_of(db, draft), draft.previous_id, draft)
    published = instruments.find(db, actor, source_id)
    return Source(f"/instruments/{published.id}", instruments.load(db, published.id), published.id)
