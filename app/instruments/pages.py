"""Instruments in the browser."""

from typing import Annotated

from fastapi import File, Form, Query, Response, UploadFile

from app.accounts.access import SignedIn
from app.accounts.actor import Actor
from app.database import Db
from app.errors import InvalidError
from app.instruments import service
from app.instruments.documents import as_text
from app.instruments.reading import read_files
from app.paging import Window
from app.web.context import Paging, Transaction
from app.web.downloads import download
from app.web.pages import Page, Pages, page_router

router = page_router()

_ITEMS_A_PAGE = 50


@router.get("/instruments")
def instruments(page: Pages, window: Paging, actor: SignedIn, db: Transaction) -> Response:
    return page.show("instruments/list.html", batch=service.listed(db, actor, window))


@router.post("/instruments")
def upload(
    page: Pages,
    actor: SignedIn,
    db: Transaction,
    file: Annotated[list[UploadFile], File(default_factory=list)],
    title: Annotated[str, Form()] = "",
    exclusive: Annotated[bool, Form()] = False,
) -> Response:
    actor.must_examine()
    files = {sent.filename: sent.file.read() for sent in file if sent.filename}
    try:
        if not files:
            raise InvalidError("Choose a file.")
        source = next(iter(files)) if len(files) == 1 else "Network"
        published = service.publish(db, actor, read_files(source, files, title=title.strip(), exclusive=exclusive))
    except InvalidError as error:
        batch = service.listed(db, actor, Window())
        return page.show("instruments/list.html", batch=batch, error=InvalidError(str(error), "file"))
    return page.go(f"/instruments/{published.id}", "The instrument is published.")


@router.get("/instruments/{instrument_id}")
def overview(instrument_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    return show_overview(page, db, actor, instrument_id)


def show_overview(page: Page, db: Db, actor: Actor, instrument_id: str, error: InvalidError | None = None) -> Response:
    published = service.find(db, actor, instrument_id)
    instrument = service.load(db, published.id)
    return page.show(
        f"instruments/{'network' if instrument.network else 'overview'}.html",
        published=published,
        instrument=instrument,
        error=error,
    )


@router.get("/instruments/{instrument_id}/items")
def items(
    instrument_id: str, page: Pages, actor: SignedIn, db: Transaction, first: Annotated[int, Query(ge=0)] = 0
) -> Response:
    published = service.find(db, actor, instrument_id)
    instrument = service.load(db, published.id)
    return page.show(
        f"instruments/{'findings' if instrument.network else 'items'}.html",
        published=published,
        instrument=instrument,
        first=first,
        size=_ITEMS_A_PAGE,
    )


@router.get("/instruments/{instrument_id}/document.json")
def document(instrument_id: str, actor: SignedIn, db: Transaction) -> Response:
    published = service.find(db, actor, instrument_id)
    text = as_text(service.load(db, published.id).document)
    return download(text, published.title, ".json", "application/json")
