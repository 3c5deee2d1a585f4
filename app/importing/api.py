"""Importing, checking and exporting over REST."""

from typing import Annotated, Any

from fastapi import File, Form, Response, UploadFile

from app.accounts.access import Caller
from app.accounts.routing import api_router
from app.drafts.access import ApiSource
from app.errors import NotFoundError, listing
from app.files.blanks import TEMPLATES
from app.files.export import as_workbook
from app.importing.preview import Preview, preview
from app.instruments.documents import as_json
from app.instruments.instrument import Instrument
from app.instruments.review import Review, review
from app.web.downloads import WorkbookResponse, download

router = api_router("Import and export")

Files = Annotated[list[UploadFile], File(default_factory=list)]


def contents(files: list[UploadFile]) -> list[tuple[str, bytes]]:
    return [(file.filename, file.file.read()) for file in files if file.filename]


def workbook(instrument: Instrument) -> Response:
    document = instrument.document
    return download(as_workbook(as_json(document)), document.title, ".xlsx", WorkbookResponse.media_type)


def template(kind: str) -> Response:
    if kind not in TEMPLATES:
        raise NotFoundError(f"The templates are {listing(TEMPLATES)}.")
    return download(TEMPLATES[kind](), f"{kind} template", ".xlsx", WorkbookResponse.media_type)


@router.post("/imports")
def preview_import(
    actor: Caller, file: Files, title: Annotated[str, Form()] = "", exclusive: Annotated[bool, Form()] = False
) -> Preview:
    """Read tables, workbooks or question banks, and say what was understood. Nothing is stored."""
    return preview(actor, contents(file), title, exclusive)[1]


@router.get("/instruments/{source_id}/check", name="check_instrument")
@router.get("/drafts/{source_id}/check", name="check_draft")
def check(source: ApiSource) -> Review:
    """What the items cannot tell apart and what would separate it, thin coverage, and weak items."""
    return review(source.instrument)


@router.get("/instruments/{source_id}/workbook.xlsx", name="export_instrument", response_class=WorkbookResponse)
@router.get("/drafts/{source_id}/workbook.xlsx", name="export_draft", response_class=WorkbookResponse)
def export(source: ApiSource) -> Response:
    """A workbook that imports back unchanged."""
    return workbook(source.instrument)


@router.get("/instruments/{source_id}/document.json", name="get_instrument_document")
@router.get("/drafts/{source_id}/document.json", name="get_draft_document")
def get_document(source: ApiSource) -> dict[str, Any]:
    """The document alone, answer keys included, as `POST /instruments` takes it."""
    return as_json(source.instrument.document)


@router.get("/templates/{kind}.xlsx", response_class=WorkbookResponse)
def get_template(kind: str, _: Caller) -> Response:
    """A workbook to fill in: skills, questions, network or structure."""
    return template(kind)
