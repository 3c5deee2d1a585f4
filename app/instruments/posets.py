"""From a `skills` or `poset` document to the engine's model."""

import numpy as np

from app.instruments.documents import PosetDocument, SkillsDocument, SkillsItem
from core.poset.items import Item, dina, dino
from core.poset.model import PosetModel
from core.poset.space import Space, all_profiles, explicit_poset, independent_prior, listed_profiles


def skills_model(document: SkillsDocument) -> PosetModel:
    order, prior = document.order, None
    if document.prior:
        space = listed_profiles(order, [profile.state for profile in document.prior])
        prior = np.array([profile.probability for profile in document.prior], np.float64)
    else:
        space = all_profiles(order)
        if chances := {skill.id: skill.prior for skill in document.skills if skill.prior is not None}:
            prior = independent_prior(space, order, dict.fromkeys(order, 0.5) | chances)
    return PosetModel(space, [_skills_item(item, space) for item in document.items], prior)


def poset_model(document: PosetDocument) -> PosetModel:
    space = explicit_poset(document.order)
    items = [dina(item.id, space.rows([item.state]), item.guess, item.slip, item.repeatable) for item in document.items]
    prior = np.array([1 if state.prior is None else state.prior for state in document.states], np.float64)
    return PosetModel(space, items, prior)


def _skills_item(item: SkillsItem, space: Space) -> Item:
    features = space.rows(item.skills)
    if item.probabilities is not None:
        success = tuple(item.probabilities[pattern] for pattern in item.patterns())
        return Item(item.id, features, "pattern", success, item.repeatable)
    assert item.guess is not None
    assert item.slip is not None
    return (dino if item.model == "dino" else dina)(item.id, features, item.guess, item.slip, item.repeatable)
