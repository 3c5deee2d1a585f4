"""Drafts over REST."""

from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, Field, model_validator

from app.accounts.access import Caller
from app.accounts.routing import api_router
from app.drafts import service
from app.drafts.tables import Draft
from app.instruments.api import InstrumentSummary, get_instrument
from app.instruments.documents import as_json
from app.instruments.fields import Name, Part
from app.web.context import Paging, Transaction
from app.web.lists import Listing, OfKind, Since, listing_of

router = api_router("Drafts")

_DOCUMENT = "An instrument document, as /instrument.schema.json describes it."


class NewDraft(Part):
    document: dict[str, Any] | None = Field(None, description=_DOCUMENT)
    instrument: Name | None = Field(
        None, description="The published version that it follows, and is a copy of if there is no document."
    )

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if self.document is None and self.instrument is None:
            raise ValueError("Give a document, an instrument to follow, or both")
        return self


class Replacement(Part):
    revision: int = Field(description="The revision that this document was made from.")
    document: dict[str, Any] = Field(description=_DOCUMENT)


class Publication(Part):
    revision: int | None = Field(None, description="Publish only if the draft is still at this revision.")


class DraftSummary(BaseModel):
    id: str
    title: str
    kind: str
    revision: int
    previous_id: str | None = Field(description="The instrument whose next version this will be.")
    created_at: datetime
    changed_at: datetime
    changed_by: str


class DraftDetail(DraftSummary):
    document: dict[str, Any]


def _summary(draft: Draft) -> DraftSummary:
    return DraftSummary.model_validate(draft, from_attributes=True)


@router.post("/drafts", status_code=201)
def create_draft(new: NewDraft, actor: Caller, db: Transaction) -> DraftSummary:
    """From a document, or as the next version of an instrument."""
    if new.document is None:
        return _summary(service.follow(db, actor, new.instrument or ""))
    return _summary(service.create(db, actor, new.document, new.instrument))


@router.get("/drafts")
def list_drafts(
    window: Paging, actor: Caller, db: Transaction, kind: OfKind = None, changed_since: Since = None
) -> Listing[DraftSummary]:
    """Newest first."""
    window = window.having(Draft.kind, kind).since(Draft.changed_at, changed_since)
    return listing_of(service.listed(db, actor, window), _summary)


@router.get("/drafts/{draft_id}")
def get_draft(draft_id: str, actor: Caller, db: Transaction) -> DraftDetail:
    """With the document, answer keys included."""
    draft = service.find(db, actor, draft_id)
    document = as_json(service.instrument_of(db, draft).document)
    return DraftDetail(**dict(_summary(draft)), document=document)


@router.put("/drafts/{draft_id}")
def replace_draft(draft_id: str, replacement: Replacement, actor: Caller, db: Transaction) -> DraftSummary:
    """Answers 409, and stores nothing, if the draft has been saved since `revision`."""
    return _summary(service.replace(db, actor, draft_id, replacement.document, replacement.revision))


@router.delete("/drafts/{draft_id}", status_code=204)
def discard_draft(draft_id: str, actor: Caller, db: Transaction) -> None:
    """This cannot be undone."""
    service.discard(db, actor, draft_id)


@router.post("/drafts/{draft_id}/publish", status_code=201)
def publish_draft(
    draft_id: str, actor: Caller, db: Transaction, publication: Publication | None = None
) -> InstrumentSummary:
    """The draft becomes a version that never changes, and is gone. Sessions stay on the version they began on."""
    published = service.publish(db, actor, draft_id, publication.revision if publication else None)
    return get_instrument(published.id, actor, db)
