"""Saving a form without overwriting anyone.

A form is made of parts, such as the rows of a grid, and carries a fingerprint of each as it was shown. A part that
comes back unchanged is left as the draft now has it. One that was edited is applied to the current document, unless
the draft's has changed too.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Response
from starlette.datastructures import FormData

from app.accounts.access import SignedIn
from app.drafts import service
from app.drafts.editor.fields import Fields, Typed, tidy
from app.drafts.service import Json
from app.drafts.tables import Draft
from app.errors import AscertainError, ConflictError, InvalidError, listing
from app.instruments.documents import as_json
from app.instruments.instrument import Instrument
from app.web.context import Transaction
from app.web.pages import Pages
from app.web.problems import status_of

Apply = Callable[[Json, Typed], Iterable[str] | None]
"""Puts what was typed into the document, and may return notices."""

REFUSALS = (InvalidError, ConflictError)


@dataclass(frozen=True)
class Part:
    """`fields` is what the draft holds now. A `new` part is not in the draft yet, so it is always applied."""

    key: str
    label: str
    fields: Fields
    apply: Apply
    new: bool = False


def fingerprint(fields: Fields) -> str:
    """An empty field counts as an absent one."""
    texts = {name: [value] if isinstance(value, str) else value for name, value in fields.items()}
    filled = [(name, tidy(text)) for name in sorted(texts) for text in texts[name] if tidy(text)]
    return hashlib.sha256(json.dumps(filled).encode()).hexdigest()[:24]


class Editor:
    """One request's view of a draft."""

    def __init__(self, draft_id: str, page: Pages, actor: SignedIn, db: Transaction) -> None:
        self.page, self.actor, self.db = page, actor, db
        self.draft = service.find(db, actor, draft_id)
        self.instrument = service.instrument_of(db, self.draft)
        self.typed = Typed(getattr(page.request.state, "form", FormData()))
        self.here = f"/drafts/{draft_id}"

    def save(self, parts_now: Callable[[], Sequence[Part]]) -> list[str]:
        """`parts_now` makes the form's parts from `instrument`, again after each lost race. Returns the notices."""
        notices: list[str] = []

        def change(draft: Draft, instrument: Instrument) -> Json:
            self.draft, self.instrument = draft, instrument
            edited = list(filter(self.edited, parts_now()))
            if clashing := [part.label for part in edited if self.clashes(part)]:
                raise self.conflict(f"changed {listing(clashing)}")
            document = as_json(instrument.document)
            notices[:] = [notice for part in edited for notice in part.apply(document, self.typed) or ()]
            return document

        service.revise(self.db, self.actor, self.draft.id, change)
        return list(dict.fromkeys(notices))

    def edited(self, part: Part) -> bool:
        if self.page.request.method != "POST":
            return False
        return part.new or self._seen(part) not in ("", fingerprint(self.typed.like(part.fields)))

    def clashes(self, part: Part) -> bool:
        """Two people who made the same edit do not clash."""
        agreeable = self._seen(part), fingerprint(self.typed.like(part.fields))
        return not part.new and fingerprint(part.fields) not in agreeable

    def conflict(self, deed: str) -> ConflictError:
        names = self.draft.editors_since(self.revision_shown)
        who = " or ".join(f"{name} (you, on another page)" if name == self.actor.name else name for name in names)
        return ConflictError(f"{who} {deed} after you opened this page, so nothing was saved.")

    @property
    def revision_shown(self) -> int:
        text = self.typed.text("revision")
        return int(text) if text.isdecimal() and len(text) < 10 else 0

    def show(
        self, template: str, parts: Sequence[Part] = (), error: AscertainError | None = None, **values: object
    ) -> Response:
        """Edited parts keep what was typed. After a conflict the page shows both sides, so a second save may land."""
        warned = isinstance(error, ConflictError)
        form: Fields = {}
        seen, theirs = {}, []
        for part in parts:
            edited = self.edited(part)
            form |= self.typed.like(part.fields) if edited else part.fields
            seen[part.key] = self._seen(part) if edited and not warned else fingerprint(part.fields)
            if edited and warned and self.clashes(part):
                theirs.append((part.label, {name: held for name, held in part.fields.items() if held != form[name]}))
        return self.page.show(
            f"drafts/{template}.html",
            error=error,
            status=status_of(error) if error else 200,
            draft=self.draft,
            instrument=self.instrument,
            here=self.here,
            form=form,
            seen=seen,
            theirs=theirs,
            unsaved=any(map(self.edited, parts)),
            revision=self.draft.revision if warned else self.revision_shown or self.draft.revision,
            **values,
        )

    def go(self, path: str, *notices: str) -> Response:
        return self.page.go(self.here + path, " ".join(notices))

    def _seen(self, part: Part) -> str:
        return self.typed.text(f"seen:{part.key}")


Editing = Annotated[Editor, Depends()]
