"""Instruments over REST."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import Body
from pydantic import BaseModel

from app.accounts.access import Caller
from app.accounts.routing import api_router
from app.instruments import service
from app.instruments.checks import Check
from app.instruments.documents import Document, as_json, json_schema
from app.instruments.instrument import Instrument
from app.instruments.kinds.base import Item
from app.instruments.tables import Published
from app.paging import in_order
from app.questions.prompt import prompt_of
from app.questions.shown import ShownQuestion, shown
from app.web.context import Paging, Transaction
from app.web.lists import Listing, OfKind, Since, listing_of

router = api_router("Instruments")


class InstrumentSummary(Check):
    id: str
    title: str
    kind: str
    version: int
    previous_id: str | None
    created_at: datetime


class InstrumentDetail(InstrumentSummary):
    document: dict[str, Any]


class ItemView(BaseModel):
    id: str
    title: str
    cost: float | None
    repeatable: bool
    question: ShownQuestion | None


def _summary(row: Published) -> InstrumentSummary:
    return InstrumentSummary(
        id=row.id,
        title=row.title,
        kind=row.kind,
        version=row.version,
        previous_id=row.previous_id,
        created_at=row.created_at,
        **row.check,
    )


@router.post("/instruments", status_code=201)
def publish_instrument(document: Annotated[Document, Body()], actor: Caller, db: Transaction) -> InstrumentSummary:
    """Publish a document. It never changes afterwards. Read the `warnings` before giving it to anyone."""
    actor.must_examine()
    return _summary(service.publish(db, actor, Instrument(document)))


@router.get("/instruments")
def list_instruments(
    window: Paging, actor: Caller, db: Transaction, kind: OfKind = None, changed_since: Since = None
) -> Listing[InstrumentSummary]:
    """Every published version, newest first."""
    window = window.having(Published.kind, kind).since(Published.created_at, changed_since)
    return listing_of(service.listed(db, actor, window), _summary)


@router.get("/instruments/{instrument_id}")
def get_instrument(instrument_id: str, actor: Caller, db: Transaction) -> InstrumentDetail:
    """With the document, answer keys included."""
    summary = _summary(service.find(db, actor, instrument_id))
    return InstrumentDetail(**dict(summary), document=as_json(service.load(db, summary.id).document))


@router.get("/instruments/{instrument_id}/items")
def list_items(instrument_id: str, window: Paging, actor: Caller, db: Transaction) -> Listing[ItemView]:
    """In the document's order, with their questions and without their keys."""
    instrument = service.load_for(db, actor, instrument_id)
    instrument.must_not_be_a_batch("A list of items")

    def view(item: Item) -> ItemView:
        question = shown(prompt_of(item.question)) if item.question else None
        title = instrument.title_of(item.id)
        return ItemView(id=item.id, title=title, cost=item.cost, repeatable=item.repeatable, question=question)

    return listing_of(in_order([*instrument.items.values()], window), view)


@router.get("/instrument.schema.json")
def get_instrument_schema() -> dict[str, Any]:
    """The JSON Schema of instrument documents. It needs no key."""
    return json_schema()
