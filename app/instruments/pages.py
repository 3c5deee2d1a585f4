"""Instruments in the browser."""

from typing import Annotated

from fastapi import Query, Response

from app.accounts.access import SignedIn
from app.accounts.actor import Actor
from app.database import Db
from app.errors import InvalidError
from app.instruments import service
from app.web.context import Transaction
from app.web.pages import Page, Pages, page_router

router = page_router()

_ITEMS_A_PAGE = 50


@router.get("/instruments/{instrument_id}")
def overview(instrument_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    return show_overview(page, db, actor, instrument_id)


def show_overview(page: Page, db: Db, actor: Actor, instrument_id: str, error: InvalidError | None = None) -> Response:
    published = service.find(db, actor, instrument_id)
    if published.kind == "pooling":
        if error:
            raise error
        return page.go(f"/batches?instrument={published.id}")
    instrument = service.load(db, published.id)
    return page.show(
        f"instruments/{'network' if instrument.network else 'overview'}.html",
        published=published,
        instrument=instrument,
        latest=service.latest(db, published),
        error=error,
    )


@router.get("/instruments/{instrument_id}/items")
def items(
    instrument_id: str, page: Pages, actor: SignedIn, db: Transaction, first: Annotated[int, Query(ge=0)] = 0
) -> Response:
    published = service.find(db, actor, instrument_id)
    instrument = service.load(db, published.id)
    instrument.must_not_be_a_batch("A list of items")
    return page.show(
        "instruments/items.html",
        published=published,
        instrument=instrument,
        first=first,
        size=_ITEMS_A_PAGE,
    )
