"""The pages that list, add, edit and remove the entries of any section. Ids go in the query, as they may hold a /."""

from collections.abc import Callable
from typing import Annotated
from urllib.parse import urlencode

from fastapi import File, Query, Response, UploadFile

from app.drafts import edits
from app.drafts.editor import questions
from app.drafts.editor.browsing import PAGE, Searching
from app.drafts.editor.saving import REFUSALS, Editing, Editor, Part, fingerprint
from app.drafts.editor.sections import TABS, Section, section_of
from app.drafts.service import Json
from app.errors import AscertainError, NotFoundError
from app.instruments.documents import as_json
from app.questions.schema import Question
from app.web.pages import page_router

router = page_router()

Named = Annotated[str, Query(alias="id")]


class Tab:
    def __init__(self, name: str) -> None:
        self.name = name

    def listing(self, editor: Editing, search: Searching) -> Response:
        section = self._section(editor)
        found = search.among(section.entries(editor.instrument))
        return editor.show("list", section=self.name, noun=section.noun, found=found)

    def form(self, editor: Editing, name: Named = "") -> Response:
        if name:
            self._must_have(editor, name)
        return self._show(editor, name)

    def save(self, editor: Editing, name: Named = "", upload: Annotated[UploadFile | None, File()] = None) -> Response:
        section, then = self._section(editor), editor.typed.text("then")

        def parts() -> list[Part]:
            entry = section.entry(editor.instrument, name)
            if name and entry is None:
                raise editor.conflict(f"removed or renamed {name}")
            return section.parts(editor.instrument, entry)

        try:
            questions.attach(editor.typed, upload.file.read() if upload and upload.filename else None)
            if then == "preview":
                return self._show(editor, name, preview=questions.question_in(editor.typed, None))
            notices = editor.save(parts)
        except REFUSALS as error:
            return self._show(editor, name, error)
        ids = [entry.id for entry in section.entries(editor.instrument)]
        first = (ids.index(name) if name else len(ids)) // PAGE * PAGE
        onward = "/edit" if then == "another" else f"?{urlencode({'first': first})}" if first else ""
        return editor.go(f"/{self.name}{onward}", f"The {section.noun} is saved.", *notices)

    def removal(self, editor: Editing, name: Named = "") -> Response:
        return self._ask(editor, name)

    def remove(self, editor: Editing, name: Named = "") -> Response:
        section = self._section(editor)

        def apply(document: Json, _: object) -> list[str]:
            if editor.typed.text("at_stake") != self._at_stake(editor, document, name)[1]:
                raise editor.conflict(f"changed {name}, or what depends on it,")
            return edits.remove(document, section.collection, name)

        try:
            notices = editor.save(lambda: [Part("removal", name, {}, apply, new=True)])
        except REFUSALS as error:
            return self._ask(editor, name, error)
        return editor.go(f"/{self.name}", f"The {section.noun} is removed.", *notices)

    def _section(self, editor: Editor) -> Section:
        return section_of(editor.draft.kind, self.name)

    def _must_have(self, editor: Editor, name: str) -> None:
        section = self._section(editor)
        if section.entry(editor.instrument, name) is None:
            raise NotFoundError(f"This draft has no such {section.noun}. It may have been renamed or removed.")

    def _show(
        self, editor: Editor, name: str, error: AscertainError | None = None, preview: Question | None = None
    ) -> Response:
        """If the entry has gone, the form keeps what was typed and offers to add it again."""
        section = self._section(editor)
        entry = section.entry(editor.instrument, name)
        return editor.show(
            "question" if section.noun == "question" else "feature",
            section.parts(editor.instrument, entry),
            error,
            section=self.name,
            noun=section.noun,
            entry=entry,
            preview=preview or (None if error else getattr(entry, "question", None)),
        )

    def _at_stake(self, editor: Editor, document: Json, name: str) -> tuple[list[str], str]:
        """What a removal would do, and a fingerprint of that and of the entry."""
        self._must_have(editor, name)
        collection = self._section(editor).collection
        effects = edits.consequences(document, collection, name)
        return effects, fingerprint({"effects": effects, "entry": repr(edits.entry_of(document, collection, name))})

    def _ask(self, editor: Editor, name: str, error: AscertainError | None = None) -> Response:
        section = self._section(editor)
        effects, at_stake = self._at_stake(editor, as_json(editor.instrument.document), name)
        entry = section.entry(editor.instrument, name)
        return editor.show(
            "remove", error=error, section=self.name, noun=section.noun, entry=entry, effects=effects, at_stake=at_stake
        )


def _route(tab: Tab) -> None:
    handlers: list[tuple[str, str, Callable[..., Response]]] = [
        ("GET", "", tab.listing),
        ("GET", "/edit", tab.form),
        ("POST", "/edit", tab.save),
        ("GET", "/remove", tab.removal),
        ("POST", "/remove", tab.remove),
    ]
    for method, path, handler in handlers:
        router.add_api_route(f"/drafts/{{draft_id}}/{tab.name}{path}", handler, methods=[method])


for _name in TABS:
    _route(Tab(_name))
