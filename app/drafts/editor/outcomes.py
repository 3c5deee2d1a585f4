"""The part of an item's form that says what it gives: right or wrong, one of some categories, or a score."""

from app.drafts import edits
from app.drafts.editor.fields import Fields, Typed, put, spelt, ticked
from app.drafts.editor.saving import Part
from app.drafts.service import Json
from app.errors import InvalidError
from app.files import cells
from app.files.sheets.graded import NORMALS, category
from app.instruments.kinds.poset_documents import ScoredItem
from app.instruments.kinds.responses import SIDES, Categories, Normal, Score, written

_DROPPED = "Its distributions no longer fitted its outcomes, so it is back on defaults. Calibrate again."
_SCALE = ("min", "max", "better", "norms", "whole")
_EMPTY = ("gives", "categories", "labels", "min", "max", "unit", "whole", *NORMALS)
_BLANK: Fields = {"better": "higher", "norms": "raw", **dict.fromkeys(_EMPTY, "")}


def outcome_part(item: ScoredItem) -> Part:
    def apply(document: Json, typed: Typed) -> list[str]:
        entry, gives = edits.entry_of(document, "items", item.id), typed.text("gives")
        before = entry.pop("response", None) or {}
        if gives in ("categories", "score"):
            for name in ("guess", "slip", "probabilities"):
                entry.pop(name, None)
            read = _categories if gives == "categories" else _score
            entry["response"] = read(before if before.get("type") == gives else {}, typed)
        elif before:
            edits.set_model(entry, "dino" if entry.get("model") == "dino" else "dina")
        dropped = before.get("distributions") and not entry.get("response", {}).get("distributions")
        return [_DROPPED] if dropped else []

    return Part("outcomes", f"the outcomes of {item.id}", _BLANK | _fields(item.response), apply)


def _fields(response: Categories | Score | None) -> Fields:
    if isinstance(response, Categories):
        values, labels = "\n".join(map(written, response.values)), "\n".join(response.labels)
        return {"gives": response.type, "categories": values, "labels": labels}
    if not response:
        return {}
    fields: Fields = {"gives": response.type, "min": spelt(response.min), "max": spelt(response.max)}
    fields.update(better=response.better, norms=response.norms, unit=response.unit, whole=ticked(response.whole))
    sides = [(response.distributions or {}).get(side) for side in SIDES]
    figures = [spelt(figure) for side in sides if isinstance(side, Normal) for figure in (side.mean, side.sd)]
    return fields | (dict(zip(NORMALS, figures, strict=True)) if len(figures) == len(NORMALS) else {})


def _categories(before: Json, typed: Typed) -> Json:
    """Distributions outlast a change of names, and follow a change of order."""
    known = {written(value): value for value in before.get("values", ())}
    lines = typed.lines("categories")
    if len(lines) < 2:
        raise InvalidError("List at least two categories, one a line, from worst to best.", "categories")
    response: Json = {"type": "categories", "values": [known.get(line, category(line)) for line in lines]}
    put(response, labels=typed.lines("labels"))
    if len(lines) == len(known):
        order = [list(known).index(line) for line in lines] if set(lines) == set(known) else range(len(lines))
        sides = before.get("distributions") or {}
        put(response, distributions={side: [own[place] for place in order] for side, own in sides.items()})
    return response


def _score(before: Json, typed: Typed) -> Json:
    """Distributions that the form does not show stay while the scale does."""
    response: Json = {"type": "score", "better": typed.text("better"), "norms": typed.text("norms")}
    for end in ("min", "max"):
        response[end] = _number(typed, end)
        if response[end] is None:
            raise InvalidError("Give the lowest and the highest possible score.", end)
    put(response, unit=typed.text("unit"), whole=typed.flag("whole"))
    figures = [_number(typed, name) for name in NORMALS]
    if None not in figures:
        pairs = zip(SIDES, figures[::2], figures[1::2], strict=True)
        return response | {"distributions": {side: {"mean": mean, "sd": sd} for side, mean, sd in pairs}}
    if any(figure is not None for figure in figures):
        raise InvalidError("Give both means and both standard deviations, or none.", NORMALS[figures.index(None)])
    sides = before.get("distributions") or {}
    shown = all("mean" in sides.get(side, ()) for side in SIDES)
    if not shown and all(before.get(name, False) == response.get(name, False) for name in _SCALE):
        put(response, distributions=sides)
    return response


def _number(typed: Typed, name: str) -> float | None:
    try:
        return cells.number(typed.text(name))
    except cells.CellError as error:
        raise InvalidError(str(error), name) from None
