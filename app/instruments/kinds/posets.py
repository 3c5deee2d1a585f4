"""From a `skills` or `poset` document to the engine's model, and what its author should know."""

from collections.abc import Container
from dataclasses import replace
from itertools import compress

import numpy as np

from app.instruments.kinds.base import Weaknesses
from app.instruments.kinds.distributions import engine_response
from app.instruments.kinds.poset_documents import PosetDocument, ScoredItem, SkillsDocument, SkillsItem
from core.poset.densities import Normal
from core.poset.items import Gate, Item, dina, dino, graded
from core.poset.model import PosetModel
from core.poset.responses import Grades, Scores
from core.poset.space import Space, all_profiles, explicit_poset, independent_prior, listed_profiles
from core.selection import TIE

_GATES: dict[str, Gate] = {"dina": "all", "dino": "any", "gdina": "pattern"}
_WORSE = 1e-3
"""A smaller loss of expected credit is no sign that an item runs backwards."""


def build(document: SkillsDocument | PosetDocument) -> PosetModel:
    return _skills_model(document) if isinstance(document, SkillsDocument) else _poset_model(document)


def weaknesses(model: PosetModel, pilots: Container[str]) -> Weaknesses:
    yield from _of_items([item for item in model.bank.items if item.name not in pilots])
    yield from _of_graded(model)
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
    items = [_terms(_item(item, space.rows([item.state]), "all"), item) for item in document.items]
    prior = np.array([1 if state.prior is None else state.prior for state in document.states], np.float64)
    return PosetModel(space, items, prior)


def _terms(item: Item, written: ScoredItem) -> Item:
    return replace(item, repeatable=written.repeatable, cost=1 if written.cost is None else written.cost)


def _skills_item(item: SkillsItem, space: Space) -> Item:
    features = space.rows(item.skills)
    if item.probabilities is not None:
        success = tuple(item.probabilities[pattern] for pattern in item.patterns())
        return Item(item.id, features, "pattern", success)
    return _item(item, features, _GATES[item.model])


def _item(item: ScoredItem, features: tuple[int, ...], gate: Gate) -> Item:
    if item.response:
        return graded(item.id, features, gate, engine_response(item.response, item.sides()))
    return (dino if gate == "any" else dina)(item.id, features, item.guess_in_force, item.slip_in_force)


def _of_items(items: list[Item]) -> Weaknesses:
    yield "Items with no skill, which tell nothing", [item.name for item in items if not item.features]
    yield (
        "Items where guess is at least 1 - slip, so that mastery does not help",
        [item.name for item in items if item.features and not item.response and gain(item) <= TIE],
    )
    yield (
        "Items with a probability of exactly 0 or 1, where one lucky or careless answer rules states out for good",
        [item.name for item in items if not item.response and {0, 1} & set(item.success)],
    )


def _of_graded(model: PosetModel) -> Weaknesses:
    items = [item for item in model.bank.items if item.response and item.features]
    yield (
        "Items whose outcomes are alike with and without the skills, which tell nothing",
        [item.name for item in items if abs(gain(item)) <= TIE],
    )
    yield (
        "Items where mastery makes the outcome worse, so that the direction or the order of the values may be wrong",
        [item.name for item in items if gain(item) < -TIE],
    )
    yield (
        "Items with a category of probability 0, where one stray outcome rules states out for good",
        [item.name for item in items if isinstance(item.response, Grades) and not item.response.chances.all()],
    )
    yield (
        "Scores with a mean far outside their range, as when raw and normed scores are mixed up",
        [item.name for item in items if isinstance(item.response, Scores) and _off_the_scale(item.response)],
    )


def _off_the_scale(scores: Scores) -> bool:
    normals = (density for density in scores.densities if isinstance(density, Normal))
    return any(not scores.least - 2 * one.sd <= one.mean <= scores.most + 2 * one.sd for one in normals)


def gain(item: Item) -> float:
    """What mastery adds to the chance of success; for categories or a score, of the outcomes that it favours."""
    rise = (item.success[-1] - item.success[0]) * (-1 if item.gate == "any" else 1)
    if not item.response:
        return rise
    distance = float(abs(item.response.chances[-1] - item.response.chances[0]).sum() / 2)
    return -distance if rise < -_WORSE else distance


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
