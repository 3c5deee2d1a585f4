"""Importing, checking and exporting in the browser.

The preview stores nothing: its form carries the document, and any responses, on to the step that keeps them.
"""

import json
from base64 import b64decode, b64encode
from typing import Annotated, Literal

from fastapi import Form, Response

from app.accounts.access import SignedIn
from app.calibration import service as calibration
from app.calibration.results import ItemModel, Options
from app.drafts import service as drafts
from app.drafts import sources
from app.drafts.access import PageSource
from app.errors import InvalidError
from app.files.blanks import TEMPLATES
from app.files.text import read_json
from app.importing import api
from app.importing.preview import preview
from app.instruments import service as instruments
from app.instruments.documents import as_json, as_text, parse
from app.instruments.instrument import Instrument
from app.instruments.review import review
from app.jobs import service as jobs
from app.paging import Window
from app.web.context import Paging, Transaction
from app.web.downloads import download
from app.web.pages import Pages, page_router

router = page_router()

Text = Annotated[str, Form()]


@router.get("/instruments")
def library(page: Pages, window: Paging, actor: SignedIn, db: Transaction) -> Response:
    return page.show(
        "importing/library.html",
        batch=instruments.listed(db, actor, window, superseded=False),
        drafts=drafts.listed(db, actor, Window(limit=200)).rows,
        jobs=jobs.listed(db, actor, Window(limit=5), but="forecast").rows,
    )


@router.get("/import")
def form(page: Pages, actor: SignedIn) -> Response:
    actor.must_examine()
    return page.show("importing/form.html", templates=TEMPLATES)


@router.post("/import")
def show_preview(
    page: Pages,
    actor: SignedIn,
    file: api.Files,
    pasted: Text = "",
    title: Text = "",
    exclusive: Annotated[bool, Form()] = False,
) -> Response:
    sent = api.contents(file) + ([("Pasted table.tsv", pasted.encode())] if pasted.strip() else [])
    try:
        instrument, found = preview(actor, sent, title, exclusive)
    except InvalidError as error:
        return page.show("importing/form.html", templates=TEMPLATES, error=error)
    return page.show(
        "importing/preview.html",
        instrument=instrument,
        found=found,
        carried=json.dumps(found.document, separators=(",", ":")),
        responses=b64encode(dict(sent).get(found.responses or "", b"")).decode(),
    )


@router.post("/import/keep")
def keep(
    page: Pages,
    actor: SignedIn,
    db: Transaction,
    document: Text,
    then: Annotated[Literal["edit", "publish", "calibrate"], Form()],
    title: Text = "",
    name: Text = "",
    responses: Annotated[str, Form(pattern=r"^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?$")] = "",
    model: Annotated[ItemModel | None, Form()] = None,
) -> Response:
    actor.must_examine()
    data = read_json("The preview", document.encode())
    instrument = Instrument(parse(data | {"title": title} if isinstance(data, dict) and title.strip() else data))
    if then == "edit":
        return page.go(
            f"/drafts/{drafts.create(db, actor, as_json(instrument.document)).id}", "It is saved as a draft."
        )
    if then == "publish":
        return page.go(f"/instruments/{instruments.publish(db, actor, instrument).id}", "The instrument is published.")
    recorded = calibration.Responses(name, b64decode(responses))
    job = calibration.submit(db, actor, sources.Source("", instrument, None), recorded, Options(model=model))
    return page.go(f"/calibrations/{job.id}")


@router.get("/import/templates/{kind}.xlsx")
def template(kind: str, _: SignedIn) -> Response:
    return api.template(kind)


@router.get("/instruments/{source_id}/check")
@router.get("/drafts/{source_id}/check")
def check(source: PageSource, page: Pages) -> Response:
    return page.show("importing/check.html", source=source, found=review(source.instrument))


@router.get("/instruments/{source_id}/document.json")
@router.get("/drafts/{source_id}/document.json")
def export_document(source: PageSource) -> Response:
    document = source.instrument.document
    return download(as_text(document), document.title, ".json", "application/json")


@router.get("/instruments/{source_id}/workbook.xlsx")
@router.get("/drafts/{source_id}/workbook.xlsx")
def export_workbook(source: PageSource) -> Response:
    return api.workbook(source.instrument)
