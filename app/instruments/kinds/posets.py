"""From a `skills` or `poset` document to the engine's model, and what its author should know."""

from dataclasses import replace
from itertools import compress

import numpy as np

from app.instruments.kinds import base
from app.instruments.kinds.base import Weaknesses
from app.instruments.kinds.poset_documents import PosetDocument, SkillsDocument, SkillsItem
from core.poset.items import Item, dina, dino
from core.poset.model import PosetModel
from core.poset.space import Space, all_profiles, explicit_poset, independent_prior, listed_profiles
from core.selection import TIE


def build(document: SkillsDocument | PosetDocument) -> PosetModel:
    return _skills_model(document) if isinstance(document, SkillsDocument) else _poset_model(document)


def weaknesses(model: PosetModel) -> Weaknesses:
    yield from _of_items(model)
    yield from _of_states(model)


def _skills_model(document: SkillsDocument) -> PosetModel:
    order, prior = document.order, None
    if document.prior:
        space = listed_profiles(order, [profile.state for profile in document.prior])
        prior = np.array([profile.probability for profile in document.prior], np.float64)
    else:
        space = all_profiles(order)
        if chances := {skill.id: skill.prior for skill in document.features if skill.prior is not None}:
            prior = independent_prior(space, order, dict.fromkeys(order, 0.5) | chances)
    return PosetModel(space, [_terms(_skills_item(item, space), item) for item in document.items], prior)


def _poset_model(document: PosetDocument) -> PosetModel:
    space = explicit_poset(document.order)
    items = [
        _terms(dina(item.id, space.rows([item.state]), item.guess_in_force, item.slip_in_force), item)
        for item in document.items
    ]
    prior = np.array([1 if state.prior is None else state.prior for state in document.states], np.float64)
    return PosetModel(space, items, prior)


def _terms(item: Item, written: base.Item) -> Item:
    return replace(item, repeatable=written.repeatable, cost=1 if written.cost is None else written.cost)


def _skills_item(item: SkillsItem, space: Space) -> Item:
    features = space.rows(item.skills)
    if item.probabilities is not None:
        success = tuple(item.probabilities[pattern] for pattern in item.patterns())
        return Item(item.id, features, "pattern", success)
    return (dino if item.model == "dino" else dina)(item.id, features, item.guess_in_force, item.slip_in_force)


def _of_items(model: PosetModel) -> Weaknesses:
    items = model.bank.items
    yield "Items with no skill, which tell nothing", [item.name for item in items if not item.features]
    yield (
        "Items where guess is at least 1 - slip, so that mastery does not help",
        [item.name for item in items if item.features and gain(item) <= TIE],
    )
    yield (
        "Items with a probability of exactly 0 or 1, where one lucky or careless answer rules states out for good",
        [item.name for item in items if {0, 1} & set(item.success)],
    )


def gain(item: Item) -> float:
    return (item.success[-1] - item.success[0]) * (-1 if item.gate == "any" else 1)


def _of_states(model: PosetModel) -> Weaknesses:
    merged = model.merged
    if model.space.explicit:
        groups = np.flatnonzero(np.bincount(merged.of) > 1)
        together = (" = ".join(compress(model.features, merged.of == group)) for group in groups)
        yield "States that no item tells apart", together
        return
    asked = {feature for item in model.bank.items for feature in item.features}
    hidden = [row.any() for row in merged.ever & ~merged.always]
    yield "Skills with no item", [skill for row, skill in enumerate(model.features) if row not in asked]
    yield (
        "Skills that are only asked together with others, and so stay undetermined for some subjects",
        [skill for row, skill in enumerate(model.features) if row in asked and hidden[row]],
    )
