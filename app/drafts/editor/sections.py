"""The lists that the editor has a tab for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from app.drafts.editor import features, items
from app.drafts.editor.saving import Part
from app.errors import NotFoundError
from app.instruments.fields import Part as Entry
from app.instruments.instrument import Instrument
from app.instruments.kinds.network_document import Condition, Finding
from app.instruments.kinds.poset_documents import PosetItem, Skill, SkillsItem, State


@dataclass(frozen=True)
class Section:
    """`collection` is the document's list, and `blank` the entry that the form for a new one starts from."""

    collection: str
    noun: str
    form: Callable[[Instrument, Any], list[Part]]
    blank: Entry

    def entries(self, instrument: Instrument) -> Sequence[Any]:
        return list(getattr(instrument.document, self.collection))

    def entry(self, instrument: Instrument, name: str) -> Any:
        return next((entry for entry in self.entries(instrument) if entry.id == name), None)

    def parts(self, instrument: Instrument, entry: Entry | None) -> list[Part]:
        """With no entry, those that add one. It has an empty id until the last part names it."""
        if entry is not None:
            return self.form(instrument, entry)
        adding = Part("new", "", {}, lambda document, _: document.setdefault(self.collection, []).append({"id": ""}))
        return [replace(part, new=True) for part in [adding, *self.form(instrument, self.blank)]]


_SECTIONS = {
    ("skills", "skills"): Section("skills", "skill", features.skill_parts, Skill.model_construct(id="")),
    ("skills", "items"): Section("items", "question", items.item_parts, SkillsItem.model_construct(id="", skills=[])),
    ("poset", "states"): Section("states", "state", features.state_parts, State.model_construct(id="")),
    ("poset", "items"): Section("items", "question", items.item_parts, PosetItem.model_construct(id="", state="")),
    ("network", "conditions"): Section(
        "conditions", "condition", features.condition_parts, Condition.model_construct(id="")
    ),
    ("network", "findings"): Section("items", "finding", features.finding_parts, Finding.model_construct(id="")),
}
TABS = list(dict.fromkeys(tab for _, tab in _SECTIONS))


def section_of(kind: str, tab: str) -> Section:
    if (kind, tab) not in _SECTIONS:
        raise NotFoundError("This kind of draft has no such page.")
    return _SECTIONS[kind, tab]
