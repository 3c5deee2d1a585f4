"""Changes to a document's JSON that reach beyond one field. Each keeps the rest of the document in step.

A collection is one of the document's lists: `skills`, `states`, `conditions` or `items`. Where a change does more
than was asked, it returns sentences that say so.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from statistics import fmean

from app.drafts.service import Json
from app.errors import InvalidError, listing
from app.instruments.kinds.poset_documents import steps_of

ORDERED_BY = {"skills": "prerequisites", "states": "covers", "items": "implies"}
"""The field in which an entry names others of its own collection."""

_OF_A_LOSS = ("missed", "false", "decide", "truth")
_NOW_DINA = (
    "A G-DINA question’s chances hold only for the skills that they were estimated for, so it has become a DINA "
    "question with the same chances for none of them and for all. Calibrate again."
)
_PRIOR_RESET = (
    "The list of possible profiles no longer fitted the skills, so it was dropped: every profile that respects "
    "the prerequisites is now equally likely."
)


def entry_of(document: Json, collection: str, name: str) -> Json:
    entries: list[Json] = document[collection]
    return next(entry for entry in entries if entry["id"] == name)


def rename(document: Json, collection: str, old: str, new: str) -> None:
    if old == new:
        return
    if any(entry["id"] == new for entry in document[collection]):
        raise InvalidError(f"The id {new} is taken. Choose another.", "id")
    before = _steps(entry := entry_of(document, collection, old))
    entry["id"] = new
    _repoint(document, collection, dict(zip(before, _steps(entry), strict=True)))


def set_levels(document: Json, skill: Json, levels: Sequence[str]) -> list[str]:
    """A level that is gone gives way to a new one in its place, or else to the nearest below, or to the lowest."""
    if len(levels) == 1:
        raise InvalidError("List at least two levels, or none. Lacking the skill is not a level.", "levels")
    before, after = _steps(skill), steps_of(skill["id"], levels)
    if before == after:
        return []
    skill.pop("levels", None)
    skill.update({"levels": list(levels)} if levels else {})
    heirs, below, renamed = {}, after[0], len(before) == len(after)
    for place, step in enumerate(before):
        below = step if step in after else after[place] if renamed and after[place] not in before else below
        heirs[step] = below
    notices = _repoint(document, "skills", heirs)
    if list(heirs.values()) == after:
        return notices
    moved = [f"What needed {old} now needs {new}." for old, new in heirs.items() if old != new and skill["id"]]
    return [*moved, *notices, *fit_profiles(document, widened=True)]


def remove(document: Json, collection: str, name: str) -> list[str]:
    """What built on the entry now builds on what the entry built on."""
    removed, notices = entry_of(document, collection, name), []
    if collection != "items" and len(document[collection]) == 1:
        raise InvalidError(f"An instrument needs at least one of its {collection}. Add another first, or edit this.")
    document[collection].remove(removed)
    gone = _steps(removed)
    for holder, field in list(_mentions(document, collection, gone)):
        if field == ORDERED_BY.get(collection):
            holder[field] = [
                kept for kept in dict.fromkeys([*holder[field], *removed.get(field, [])]) if kept not in gone
            ]
        elif field == "skills":
            notices += set_skills(document, holder, [skill for skill in holder[field] if skill not in gone])
        elif isinstance(holder[field], dict):
            holder[field] = {kept: value for kept, value in holder[field].items() if kept not in gone}
        elif field in _OF_A_LOSS:
            document["loss"]["table"] = [cell for cell in document["loss"]["table"] if cell is not holder]
        elif field == "target":
            holder.update(select=None, target=None)
            notices.append("Sessions no longer aim at this condition.")
        elif collection == "states":
            document["items"].remove(holder)
        else:
            holder[field] = [kept for kept in holder[field] if kept not in gone]
    if collection == "skills" and document.get("prior"):
        _merge_profiles(document)
    return notices


def consequences(document: Json, collection: str, name: str) -> list[str]:
    """What removing the entry would do to the rest."""
    named: defaultdict[str, list[str]] = defaultdict(list)
    for holder, field in _mentions(document, collection, _steps(entry_of(document, collection, name))):
        named[field if "id" in holder else f"_{field}"].append(holder.get("name") or holder.get("id", ""))
    sentences = {
        "prerequisites": "These skills will build on its prerequisites instead: {}.",
        "covers": "These states will lie directly above what it covers: {}.",
        "implies": "These findings will imply what it implies instead: {}.",
        "skills": "These questions will no longer need it: {}.",
        "state": "These questions test it, and will be removed with it: {}.",
        "links": "Its links to these findings will be removed: {}.",
        "distributions": "Its chances for the values of these findings will be removed: {}.",
        "excludes": "These will no longer exclude it: {}.",
        "_start": "Sessions will no longer start with it.",
        "_seen": "It will no longer count as seen before.",
        **dict.fromkeys(("_missed", "_false", "_decide", "_truth"), "The losses that name it will be removed."),
        "_state": "Profiles of the prior that differ only in this skill will be merged.",
        "_target": "Sessions will no longer aim at it.",
    }
    return [*dict.fromkeys(sentences[field].format(listing(names)) for field, names in named.items())]


def set_skills(document: Json, item: Json, skills: Collection[str]) -> list[str]:
    """The same skills in another order change nothing, as G-DINA patterns follow the order."""
    if set(skills) == set(item["skills"]):
        return []
    item["skills"] = list(skills)
    if {"guess", "slip", "probabilities"} & item.keys() or _distributions(item):
        document["uncalibrated"] = True
    if item.get("model") != "gdina":
        return []
    set_model(item, "dina")
    return [_NOW_DINA]


def set_model(item: Json, model: str) -> None:
    """Leaving G-DINA keeps the chances with none and with all of the skills."""
    if model != "gdina" and (chances := item.pop("probabilities", None)):
        item.update(guess=chances[min(chances)], slip=round(1 - chances[max(chances)], 12))
    if model != "gdina" == item.get("model") and (sides := _distributions(item)):
        item["response"]["distributions"] = {"lacks": sides[min(sides)], "has": sides[max(sides)]}
    if model != item.get("model", "dina"):
        item["model"] = model


def fit_profiles(document: Json, *, widened: bool) -> list[str]:
    """Drop a listed prior that breaks a prerequisite, or that lacks what a new skill or a freed one makes possible."""
    needs = {step: set(skill.get("prerequisites", [])) for skill in document["skills"] for step in _steps(skill)}
    profiles = [set(profile["state"]) for profile in document.get("prior") or []]
    if not any(widened or any(needs[skill] - mastered for skill in mastered) for mastered in profiles):
        return []
    del document["prior"]
    document["uncalibrated"] = True
    return [_PRIOR_RESET]


def fill_weights(entries: list[Json]) -> list[str]:
    """For where every entry has a prior weight or none has."""
    weights = [entry["prior"] for entry in entries if entry.get("prior") is not None]
    if len(weights) in (0, len(entries)):
        return []
    # A first weight is set against the even ones that the others had in effect.
    weight = 1 if len(weights) == 1 else float(f"{fmean(weights):.3g}")
    for entry in entries:
        if entry.get("prior") is None:
            entry["prior"] = weight
    return [f"All need a prior weight once one has it, so those without were given {weight:g}."]


def _distributions(item: Json) -> Json:
    return (item.get("response") or {}).get("distributions") or {}


def _steps(entry: Json) -> list[str]:
    """What others call the entry: its id, or those of its levels."""
    return steps_of(entry["id"], entry.get("levels", ()))


def _repoint(document: Json, collection: str, heirs: dict[str, str]) -> list[str]:
    notices = []
    for holder, field in list(_mentions(document, collection, heirs)):
        match holder[field]:
            case dict(links):
                holder[field] = {heirs.get(name, name): link for name, link in links.items()}
            case list(names):
                now: list[str] = [*dict.fromkeys(heirs.get(name) or name for name in names)]
                if field == "skills" and len(now) < len(names):
                    notices += set_skills(document, holder, now)
                holder[field] = now
            case name:
                holder[field] = heirs[name]
    return notices


def _mentions(document: Json, collection: str, names: Collection[str]) -> Iterator[tuple[Json, str]]:
    """Each object that has one of the names, with the field in which it does."""
    items, entries, strategy = document.get("items", []), document[collection], document.get("strategy") or {}
    constraints, loss = [strategy.get("constraints") or {}], document.get("loss")
    losses = [loss, *loss.get("table", ())] if isinstance(loss, dict) and collection != "items" else []
    places = {
        "skills": [(entries, "prerequisites"), (items, "skills"), (document.get("prior") or [], "state")],
        "states": [(entries, "covers"), (items, "state")],
        "conditions": [(items, "links"), (items, "distributions"), ([strategy], "target")],
        "items": [(entries, "implies"), (entries, "excludes"), (constraints, "start"), (constraints, "seen")],
    }
    for holders, field in [*places[collection], *((losses, field) for field in _OF_A_LOSS)]:
        for holder in holders:
            named = holder.get(field)
            named = [named] if isinstance(named, str) else named if isinstance(named, list | dict) else ()
            if any(name in named for name in names):
                yield holder, field


def _merge_profiles(document: Json) -> None:
    merged: dict[frozenset[str], Json] = {}
    for profile in document["prior"]:
        kept = merged.setdefault(frozenset(profile["state"]), profile | {"probability": 0})
        kept["probability"] += profile["probability"]
    document["prior"] = list(merged.values())
