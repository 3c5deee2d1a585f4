"""The forms for the items of skills and of a poset: one item in full, or its row of the Q-matrix."""

import itertools

from app.drafts import edits
from app.drafts.editor import questions
from app.drafts.editor.features import in_order
from app.drafts.editor.fields import Fields, Typed, number_in, put, spelt, ticked
from app.drafts.editor.outcomes import outcome_part
from app.drafts.editor.saving import Part
from app.drafts.service import Json
from app.errors import InvalidError
from app.instruments.instrument import Instrument
from app.instruments.kinds.poset_documents import PosetItem, SkillsItem


def item_parts(instrument: Instrument, item: SkillsItem | PosetItem) -> list[Part]:
    """One person can reword a question while another works on what it measures."""

    def measure(document: Json, typed: Typed) -> list[str]:
        entry = edits.entry_of(document, "items", item.id)
        put(entry, cost=typed.number("cost", "The cost"), repeatable=typed.flag("repeatable"))
        put(entry, pilot=typed.flag("pilot"), excludes=typed.lines("excludes"))
        if isinstance(item, SkillsItem):
            _put_model(document, entry, item, typed)
        return _put_row(document, item, typed, "")

    def word(document: Json, typed: Typed) -> None:
        question = questions.question_in(typed, item.question)
        written = question and question.model_dump(mode="json", exclude_unset=True)
        put(edits.entry_of(document, "items", item.id), question=written)
        edits.rename(document, "items", item.id, typed.text("id") or item.id or _free_id(document))

    measures = _row(instrument, item, "") | {"cost": spelt(item.cost), "repeatable": ticked(item.repeatable)}
    measures.update(pilot=ticked(item.pilot), excludes="\n".join(item.excludes))
    if isinstance(item, SkillsItem):
        chances = [spelt(item.probabilities[pattern]) for pattern in item.patterns()] if item.probabilities else []
        measures.update(model=item.model, chances=chances)
    wording = questions.fields_of(item.question) | {"id": item.id} | ({} if item.id else {"type": "choice"})
    return [
        Part("measures", f"what {item.id} measures", measures, measure),
        outcome_part(item),
        Part("wording", f"question {item.id}", wording, word),
    ]


def matrix_row(instrument: Instrument, item: SkillsItem | PosetItem) -> Part:
    fields = _row(instrument, item, f":{item.id}")
    return Part(item.id, item.id, fields, lambda document, typed: _put_row(document, item, typed, f":{item.id}"))


def _row(instrument: Instrument, item: SkillsItem | PosetItem, suffix: str) -> Fields:
    needs = in_order(instrument, item.skills) if isinstance(item, SkillsItem) else [item.state]
    return {f"needs{suffix}": needs, f"guess{suffix}": spelt(item.guess), f"slip{suffix}": spelt(item.slip)}


def _put_row(document: Json, item: SkillsItem | PosetItem, typed: Typed, suffix: str) -> list[str]:
    entry = edits.entry_of(document, "items", item.id)
    if not (item.response or (isinstance(item, SkillsItem) and item.probabilities)):
        for name in ("guess", "slip"):
            what = f"The {name} of {item.id}" if suffix else f"The {name}"
            put(entry, **{name: typed.number(name + suffix, what, 1)})
    if isinstance(item, SkillsItem):
        entry.setdefault("skills", [])
        return edits.set_skills(document, entry, typed.all(f"needs{suffix}"))
    entry["state"] = typed.text(f"needs{suffix}")
    return []


def _put_model(document: Json, entry: Json, item: SkillsItem, typed: Typed) -> None:
    if item.probabilities:
        chances = [number_in(text, "chances", "Each chance", 1) for text in typed.all("chances")]
        if None in chances or len(chances) != len(item.probabilities):
            raise InvalidError("Give a chance for each pattern of skills.", "chances")
        entry["probabilities"] = dict(zip(item.patterns(), chances, strict=True))
    if (typed.text("model") or "dina") != entry.get("model", "dina") and len(entry["skills"]) > 1:
        document["uncalibrated"] = True
    edits.set_model(entry, typed.text("model") or "dina")


def _free_id(document: Json) -> str:
    taken = {item["id"] for item in document["items"]}
    return next(name for number in itertools.count(len(taken)) if (name := f"q{number}") not in taken)
