"""Starting, describing, publishing and discarding a draft in the browser. The editor's other tabs join in here."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from app.accounts.access import SignedIn
from app.drafts import service
from app.drafts.editor import entries, grids, overview
from app.drafts.editor.saving import REFUSALS, Editing
from app.errors import ConflictError
from app.web.context import Transaction
from app.web.pages import Pages, page_router

_own = page_router()


@_own.post("/drafts")
def start(
    page: Pages,
    actor: SignedIn,
    db: Transaction,
    instrument: Annotated[str, Form()] = "",
    kind: Annotated[str, Form()] = "",
) -> Response:
    draft = service.follow(db, actor, instrument) if instrument else service.start(db, actor, kind)
    return page.go(f"/drafts/{draft.id}")


@_own.get("/drafts/{draft_id}")
def show(editor: Editing) -> Response:
    return overview.show(editor)


@_own.post("/drafts/{draft_id}")
def describe(editor: Editing) -> Response:
    try:
        editor.save(lambda: overview.parts(editor.instrument))
    except REFUSALS as error:
        return overview.show(editor, error)
    return editor.go("", "Saved.")


@_own.post("/drafts/{draft_id}/publish")
def publish(editor: Editing, revision: Annotated[int | None, Form()] = None) -> Response:
    """What was typed on the overview and not yet saved is published too."""
    try:
        if any(map(editor.edited, overview.parts(editor.instrument))):
            editor.save(lambda: overview.parts(editor.instrument))
            revision = revision and revision + 1
        published = service.publish(editor.db, editor.actor, editor.draft.id, revision)
    except REFUSALS as error:
        return overview.show(editor, error)
    return editor.page.go(f"/instruments/{published.id}", f"Version {published.version} is published.")


@_own.get("/drafts/{draft_id}/discard")
def ask_to_discard(editor: Editing) -> Response:
    return editor.show("discard")


@_own.post("/drafts/{draft_id}/discard")
def discard(editor: Editing, revision: Annotated[int | None, Form()] = None) -> Response:
    try:
        service.discard(editor.db, editor.actor, editor.draft.id, revision)
    except ConflictError as error:
        return editor.show("discard", error=error)
    return editor.page.go("/instruments", "The draft is discarded.")


router = APIRouter()
for _part in (_own, entries.router, grids.router):
    router.include_router(_part)
