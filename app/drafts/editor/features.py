"""The forms for a skill, a state, a condition and a finding. An empty id stands for one that is being added."""

from collections.abc import Callable, Collection

from app.drafts import edits
from app.drafts.editor.fields import Fields, Typed, put, spelt, ticked
from app.drafts.editor.saving import Part
from app.drafts.service import Json
from app.errors import InvalidError
from app.instruments.instrument import Instrument
from app.instruments.kinds.base import Feature
from app.instruments.kinds.network_document import Condition, Finding
from app.instruments.kinds.poset_documents import Skill, State

_Details = Callable[[Json, Json, Typed], list[str]]


def in_order(instrument: Instrument, names: Collection[str]) -> list[str]:
    """As a row of ticks sends them."""
    return [name for name in instrument.names if name in names]


def skill_parts(instrument: Instrument, skill: Skill) -> list[Part]:
    def details(document: Json, entry: Json, typed: Typed) -> list[str]:
        put(entry, prerequisites=typed.all("below"), prior=typed.number("prior", "The chance of mastery", 1))
        freed = set(skill.prerequisites).difference(typed.all("below"))
        return [
            *edits.set_levels(document, entry, typed.lines("levels")),
            *edits.fit_profiles(document, widened=bool(freed) or not skill.id),
        ]

    fields: Fields = {"below": in_order(instrument, skill.prerequisites), "prior": spelt(skill.prior)}
    fields["levels"] = "\n".join(skill.levels)
    return _named("skills", skill, fields, details)


def state_parts(instrument: Instrument, state: State) -> list[Part]:
    def details(document: Json, entry: Json, typed: Typed) -> list[str]:
        put(entry, covers=typed.all("below"), prior=typed.number("prior", "The prior weight"))
        return edits.fill_weights(document["states"])

    return _named("states", state, {"below": in_order(instrument, state.covers), "prior": spelt(state.prior)}, details)


def condition_parts(instrument: Instrument, condition: Condition) -> list[Part]:
    def details(document: Json, entry: Json, typed: Typed) -> list[str]:
        threshold = typed.number("cant_miss", "The threshold", 1)
        if threshold is not None and not 0 < threshold < 0.95:
            raise InvalidError("The threshold must be above 0 and below 0.95.", "cant_miss")
        put(entry, cant_miss=threshold)
        if document.get("exclusive"):
            put(entry, prior=typed.number("prior", "The prior weight"))
            return edits.fill_weights(document["conditions"])
        put(entry, prior=typed.number("prior", "The prior", 1))
        return []

    fields: Fields = {"prior": spelt(condition.prior), "cant_miss": spelt(condition.cant_miss)}
    return _named("conditions", condition, fields, details)


def finding_parts(instrument: Instrument, finding: Finding) -> list[Part]:
    def details(document: Json, entry: Json, typed: Typed) -> list[str]:
        put(entry, cost=typed.number("cost", "The cost"), leak=typed.number("leak", "The leak", 1))
        put(entry, synonyms=typed.lines("synonyms"), implies=typed.lines("implies"))
        put(entry, repeatable=typed.flag("repeatable"))
        return []

    fields: Fields = {
        "cost": spelt(finding.cost),
        "leak": spelt(finding.leak),
        "synonyms": "\n".join(finding.synonyms),
        "implies": "\n".join(finding.implies),
        "repeatable": ticked(finding.repeatable),
    }
    return _named("items", finding, fields, details)


def _named(collection: str, feature: Feature, fields: Fields, details: _Details) -> list[Part]:
    def apply(document: Json, typed: Typed) -> list[str]:
        entry, new_id = edits.entry_of(document, collection, feature.id), typed.text("id") or typed.text("name")
        if not new_id:
            raise InvalidError("Give it a name.", "name")
        put(entry, name=typed.text("name"), description=typed.text("description"))
        notices = details(document, entry, typed)
        edits.rename(document, collection, feature.id, new_id)
        return notices

    common: Fields = {"id": feature.id, "name": feature.name, "description": feature.description}
    return [Part("entry", feature.name or feature.id, common | fields, apply)]
