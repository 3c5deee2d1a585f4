"""Calibrating a `skills` or `poset` document: what to estimate, and the document that results."""

from collections.abc import Callable
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from app.calibration import distributions, poset_results
from app.calibration.outcome import Outcome, written
from app.calibration.results import ItemModel, Options
from app.errors import InvalidError, listing
from app.files.responses import Recorded
from app.instruments.documents import as_json
from app.instruments.instrument import Instrument
from app.instruments.kinds import posets
from app.instruments.kinds.poset_documents import MAX_GENERAL_SKILLS, PosetDocument, SkillsDocument, SkillsItem
from app.instruments.kinds.responses import SIDES
from core.arrays import Floats
from core.calibration.estimation import maximise
from core.calibration.likelihood import FEW_RESPONSES, THIN_WEIGHT, Likelihood
from core.poset.items import Item
from core.poset.model import PosetModel
from core.poset.responses import Graded

MAX_PROFILES = 2**16
"""The new document lists every profile with its prior."""
_SEARCH = 0.9
"""The share of the time that finding the maximum takes."""


def calibrate(
    instrument: Instrument,
    document: SkillsDocument | PosetDocument,
    recorded: Recorded,
    options: Options,
    report: Callable[[float], None],
) -> Outcome:
    # To the instrument's own model, a pilot item is the toss of a coin.
    model = posets.build(document) if any(item.pilot for item in document.items) else instrument.model
    assert isinstance(model, PosetModel)
    _refuse_the_unsuited(model, options)
    unseen = np.isnan(recorded.outcomes)
    anchored = np.array([name in options.anchors for name in instrument.items])
    fewest = [FEW_RESPONSES if item.response else 1 for item in document.items]
    kept = anchored | (np.count_nonzero(~unseen, axis=0) < fewest)
    wanted = None if model.space.explicit else options.model
    items = [item if keep else _recast(item, wanted) for item, keep in zip(model.bank.items, kept, strict=True)]
    outcomes = recorded.outcomes[~unseen.all(axis=1)]
    likelihood = Likelihood(model.space.has, _weights(model), items, anchored, outcomes, options.density)
    maximum = maximise(likelihood, options.monotone, lambda done: report(_SEARCH * done))

    success, prior = maximum.smoothed()
    new = as_json(document)
    for place in np.flatnonzero(~kept).tolist():
        _write_model(entry := new["items"][place], items[place])
        if graded := likelihood.graded.get(place):
            counts, shape = maximum.graded(place)
            _write_distributions(entry, items[place], graded.response(shape, counts))
        else:
            _write_chances(entry, items[place], success[likelihood.rising(place)])
    lent = THIN_WEIGHT * (len(outcomes) < FEW_RESPONSES)
    _write_prior(
        new, model, (len(outcomes) * likelihood.spread(prior) + lent * _weights(model)) / (len(outcomes) + lent)
    )
    details = poset_results.details(maximum, instrument, model.space, options, lambda: report(_SEARCH))
    defaults = [item.id for item, keep in zip(document.items, kept, strict=True) if keep and item.on_defaults]
    notes = poset_results.notes(maximum, details["items"]) | {
        "Items still on default parameters, so that the instrument stays marked uncalibrated": defaults
    }
    if len(outcomes) < max(FEW_RESPONSES, likelihood.parameters):
        notes["Too few people for steady estimates"] = [f"{len(outcomes):,} for {likelihood.parameters:,} parameters"]
    return Outcome(
        new, maximum.loglik, likelihood.parameters, len(outcomes), maximum.converged, maximum.steps, notes, details
    )


def _refuse_the_unsuited(model: PosetModel, options: Options) -> None:
    if model.space.explicit and options.model not in (None, "dina"):
        raise InvalidError(f"The items of a poset have a guess and a slip. The model {options.model} needs skills.")
    if (profiles := model.space.has.shape[1]) > MAX_PROFILES:
        raise InvalidError(
            f"These skills allow {profiles:,} profiles, and calibration takes at most {MAX_PROFILES:,} (16 skills with "
            "no prerequisites). Add prerequisites, list the possible profiles, or split the instrument."
        )
    free = [item for item in model.bank.items if item.name not in options.anchors]
    wide = [item.name for item in free if len(item.features) > MAX_GENERAL_SKILLS]
    if wide and options.model == "gdina":
        raise InvalidError(f"A gdina item has at most {MAX_GENERAL_SKILLS} skills, but not {listing(wide)}.")


def _weights(model: PosetModel) -> Floats:
    """The previous prior of every state of the space."""
    return np.asarray(model.merged.prior[model.merged.of] * model.shares)


def _recast(item: Item, model: ItemModel | None) -> Item:
    """The item under another model, with the same chances for none of its skills and for all."""
    if model in (None, poset_results.MODELS[item.gate]):
        return item
    ends = item.success[0], item.success[-1]
    none, every = ends[::-1] if item.gate == "any" else ends
    if model == "dina":
        return replace(item, gate="all", success=(none, every))
    if model == "dino":
        return replace(item, gate="any", success=(every, none))
    patterns = 1 << len(item.features)
    failing = 1 if item.gate == "any" else patterns - 1
    return replace(item, gate="pattern", success=(none,) * failing + (every,) * (patterns - failing))


def _write_model(entry: dict[str, Any], item: Item) -> None:
    for field in ("model", "guess", "slip", "probabilities"):
        entry.pop(field, None)
    if item.gate != "all":
        entry["model"] = poset_results.MODELS[item.gate]


def _write_distributions(entry: dict[str, Any], item: Item, response: Graded) -> None:
    sides = _patterns(entry) if item.gate == "pattern" else SIDES[:: -1 if item.gate == "any" else 1]
    entry["response"]["distributions"] = dict(zip(sides, distributions.for_document(response), strict=True))


def _patterns(entry: dict[str, Any]) -> list[str]:
    return SkillsItem(id=entry["id"], skills=entry["skills"]).patterns()


def _write_chances(entry: dict[str, Any], item: Item, rising: Floats) -> None:
    if item.gate == "pattern":
        entry["probabilities"] = dict(zip(_patterns(entry), map(written, rising), strict=True))
    else:
        entry.update(guess=written(rising[0]), slip=written(1 - rising[1]))


def _write_prior(document: dict[str, Any], model: PosetModel, prior: Floats) -> None:
    weights = map(written, prior.tolist())
    if model.space.explicit:
        for state, weight in zip(document["states"], weights, strict=True):
            state["prior"] = weight
        return
    for skill in document["skills"]:
        skill.pop("prior", None)
    document["prior"] = [
        {"state": list(compress(model.features, has)), "probability": weight}
        for has, weight in zip(model.space.has.T.tolist(), weights, strict=True)
    ]
