"""The pages that edit many rows at once: the Q-matrix, and the links of a finding or of a condition."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal
from urllib.parse import urlencode

from fastapi import Response

from app.drafts import edits
from app.drafts.editor import items
from app.drafts.editor.browsing import Search, Searching
from app.drafts.editor.entries import Named
from app.drafts.editor.fields import Typed, put, spelt
from app.drafts.editor.saving import REFUSALS, Editing, Editor, Part
from app.drafts.editor.sections import section_of
from app.drafts.service import Json
from app.errors import AscertainError, NotFoundError
from app.instruments.kinds.network_document import Finding
from app.web.pages import page_router

router = page_router()

Side = Literal["conditions", "findings"]

_COLUMNS = ("needs", "guess", "slip", "link")


@dataclass(frozen=True)
class Grid:
    """`rows` gives the entries by id, as the editor now has them, and `part` the part for one of them."""

    template: str
    rows: Callable[[], dict[str, Any]]
    part: Callable[[Any], Part]
    values: dict[str, object]


@router.get("/drafts/{draft_id}/matrix")
def matrix(editor: Editing, search: Searching) -> Response:
    return _show(editor, search, _matrix(editor))


@router.post("/drafts/{draft_id}/matrix")
def save_matrix(editor: Editing, search: Searching) -> Response:
    return _save(editor, search, _matrix(editor))


@router.get("/drafts/{draft_id}/{side}/links")
def links(editor: Editing, search: Searching, side: Side, name: Named = "") -> Response:
    return _show(editor, search, _links(editor, side, name))


@router.post("/drafts/{draft_id}/{side}/links")
def save_links(editor: Editing, search: Searching, side: Side, name: Named = "") -> Response:
    return _save(editor, search, _links(editor, side, name))


def _matrix(editor: Editor) -> Grid:
    section_of(editor.draft.kind, "items")
    return Grid("matrix", lambda: editor.instrument.items, lambda item: items.matrix_row(editor.instrument, item), {})


def _links(editor: Editor, side: Side, name: str) -> Grid:
    """A row for everything on the other side: the strongest links first, and then what has none."""
    own = section_of(editor.draft.kind, side)
    other = section_of(editor.draft.kind, "findings" if side == "conditions" else "conditions")

    def ends(row: Any) -> tuple[Finding, str]:
        finding = editor.instrument.items.get(name) if side == "findings" else row
        assert isinstance(finding, Finding)
        return finding, row.id if side == "findings" else name

    def link(row: Any) -> float | None:
        finding, condition = ends(row)
        return finding.links.get(condition)

    def rows() -> dict[str, Any]:
        if own.entry(editor.instrument, name) is None:
            raise NotFoundError(f"This draft has no such {own.noun}. It may have been renamed or removed.")
        return {row.id: row for row in sorted(other.entries(editor.instrument), key=lambda row: -(link(row) or 0))}

    def part(row: Any) -> Part:
        (finding, condition), field, label = ends(row), f"link:{row.id}", f"the link with {row.name or row.id}"

        def apply(document: Json, typed: Typed) -> None:
            held = edits.entry_of(document, "items", finding.id).setdefault("links", {})
            put(held, **{condition: typed.number(field, label[0].upper() + label[1:], 1)})

        return Part(row.id, label, {field: spelt(link(row))}, apply)

    entry = own.entry(editor.instrument, name)
    return Grid("links", rows, part, {"section": side, "noun": own.noun, "other": other.noun, "entry": entry})


def _save(editor: Editor, search: Search, grid: Grid) -> Response:
    def parts() -> list[Part]:
        rows, posted = grid.rows(), editor.typed.all("row")
        for name in posted:
            gone = Part(name, name, {f"{column}:{name}": [] for column in _COLUMNS}, lambda *_: None)
            if name not in rows and editor.edited(gone):
                raise editor.conflict(f"removed or renamed {name}")
        return [grid.part(rows[name]) for name in posted if name in rows]

    try:
        notices = editor.save(parts)
    except REFUSALS as error:
        return _show(editor, search, grid, error)
    url = editor.page.request.url
    query = dict(editor.page.request.query_params) | {"first": editor.typed.text("first") or search.first}
    return editor.go(f"{url.path.removeprefix(editor.here)}?{urlencode(query)}", "Saved.", *notices)


def _show(editor: Editor, search: Search, grid: Grid, error: AscertainError | None = None) -> Response:
    """After a refusal it shows the rows that were posted, wherever they have moved."""
    rows = grid.rows()
    found = search.among(rows.values())
    if error:
        found = replace(found, rows=[rows[name] for name in editor.typed.all("row") if name in rows])
    return editor.show(grid.template, [grid.part(row) for row in found.rows], error, found=found, **grid.values)
