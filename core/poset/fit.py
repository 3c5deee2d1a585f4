"""How well items and subjects fit a model, in ways that stay valid when the test was adaptive.

Who gets an item depends on their earlier responses, and their later items give its outcome away. So neither its raw
share of successes nor a leave-one-out residual is centred on the model. Everything here is a function of the
likelihood, on which the choice of items and the time of stopping have no bearing.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.poset.items import Item
from core.poset.model import PosetModel
from core.poset.responses import Scores

ODD = 20
"""Subjects who follow the model reach these odds at most once in so many, under any selection and stopping."""

_LEAST_LOG = -20.0
"""No outcome counts as impossible here, as the model is what is in doubt."""
_CARELESS = 0.5
_PRIOR_SUBJECTS = 10
_PRIOR_STEPS = 8
_SIDE_SUBJECTS = 2
_SIDE_STEPS = 30


class Responses(NamedTuple):
    """Each `[responses]`, in the order of the subjects. The outcomes are known."""

    subjects: Ints
    items: Ints
    outcomes: Floats


@dataclass(frozen=True)
class Fit:
    """All but `odds` are `[responses]`."""

    credit: Floats
    """From 0 for the worst outcome to 1 for the best."""
    expected: Floats
    """The posterior mean of the credit that the subject's state earns. Under the model, its residual has mean 0."""
    has: Floats
    """The probability that the subject has what the item needs, from their other responses."""
    odds: Floats
    """`[subjects]`: how much likelier the responses are if half or all of them have nothing to do with the state.

    Under the model this ratio of likelihoods is a martingale with mean 1, whence the bound of `ODD` (Ville, 1939).
    """


class _Given(NamedTuple):
    item: Item
    places: Ints
    levels: Ints
    """`[states]`."""
    logs: Floats
    """`[responses, levels]`: of the likelihood."""


def fit_of(model: PosetModel, responses: Responses, subjects: int, scored: Bools) -> Fit:
    """`scored` is `[items]`. The others are judged without being evidence."""
    given = _by_item(model, responses)
    shape, prior = (subjects, len(model.merged.prior)), model.merged.prior
    logs, careless, blind = np.zeros(shape), np.zeros(shape), np.zeros(subjects)
    for code, (_, places, levels, own) in given.items():
        if scored[code]:
            whose, either = responses.subjects[places], np.exp(own[:, [0, -1]]).mean(axis=1, keepdims=True)
            firsts = np.flatnonzero(np.diff(whose, prepend=-1))
            mixed = np.log(_CARELESS * either + (1 - _CARELESS) * np.exp(own))
            logs[whose[firsts]] += np.add.reduceat(own, firsts)[:, levels]
            careless[whose[firsts]] += np.add.reduceat(mixed, firsts)[:, levels]
            blind += np.bincount(whose, np.log(either[:, 0]), subjects)
    logs[:, prior == 0] = careless[:, prior == 0] = -np.inf
    likelihood, evidence = _scaled(logs, prior)
    odds = np.exp((np.logaddexp(_scaled(careless, prior)[1], blind) - evidence).clip(max=100)) / 2

    posterior = likelihood * _prior_of_group(likelihood, prior)
    credit, expected, has = (np.zeros(len(responses.items)) for _ in range(3))
    for code, (item, places, levels, own) in given.items():
        masses = posterior[responses.subjects[places]] @ (levels[:, None] == np.arange(len(item.success)))
        without, within = (masses * np.exp(-own), masses) if scored[code] else (masses, masses * np.exp(own))
        has[places] = without[:, 0 if item.gate == "any" else -1] / without.sum(axis=1)
        expected[places] = within @ np.array(item.success) / within.sum(axis=1)
        credit[places] = _credit(item, responses.outcomes[places])
    return Fit(credit, expected, has, odds)


def with_skills(has: Floats, items: Ints, answers: Ints) -> Floats:
    """`[responses]`: the probability of having the skills, with each item's own parameters left aside.

    `answers` numbers the kinds of answer, and no two items share one. The shares in which those with and without
    the skills give them are estimated by EM, drawn a little towards the shares among both. Weighting by `has` alone
    would blur the two sides into each other.
    """
    owners = np.zeros(answers.max(initial=0) + 1, np.intp)
    owners[answers] = items
    counts = np.bincount(answers, minlength=len(owners))
    pooled = _SIDE_SUBJECTS * counts / np.bincount(owners, counts)[owners].clip(1)
    weights = has
    for _ in range(_SIDE_STEPS if len(has) else 0):
        having = np.bincount(answers, weights, len(owners))
        sides = (side + pooled + 1e-12 for side in (having, (counts - having).clip(0)))
        upper, lower = (side / np.bincount(owners, side)[owners] for side in sides)
        weights = has / (has + (1 - has) * (lower / upper)[answers])
    return weights


def _by_item(model: PosetModel, responses: Responses) -> dict[int, _Given]:
    order = responses.items.argsort(kind="stable")
    codes, starts = np.unique(responses.items[order], return_index=True)
    given = {}
    for code, places in zip(codes.tolist(), np.split(order, starts)[1:], strict=True):
        item, outcomes = model.bank.items[code], responses.outcomes[places]
        if item.response:
            logs = item.response.log_likelihood(outcomes).clip(_LEAST_LOG)
        else:
            success = np.array(item.success)
            logs = np.log(np.where(outcomes[:, None] == 1, success, 1 - success).clip(np.exp(_LEAST_LOG)))
        given[code] = _Given(item, places, item.levels(model.merged.has).astype(np.intp), logs)
    return given


def _scaled(logs: Floats, prior: Floats) -> tuple[Floats, Floats]:
    """Likelihoods scaled so that their mean under the prior is 1, and the logarithm of what that mean was."""
    top = logs.max(axis=1)
    likelihood = np.exp(logs - top[:, None])
    means = likelihood @ prior
    return likelihood / means[:, None], top + np.log(means)


def _prior_of_group(likelihood: Floats, prior: Floats) -> Floats:
    """So that the items do not all look easy in a strong group."""
    shares = prior
    for _ in range(_PRIOR_STEPS):
        counts = shares * ((1 / (likelihood @ shares)) @ likelihood)
        shares = (counts + _PRIOR_SUBJECTS * prior) / (len(likelihood) + _PRIOR_SUBJECTS)
    return shares


def _credit(item: Item, outcomes: Floats) -> Floats:
    response = item.response
    if isinstance(response, Scores):
        share = (outcomes - response.least) / (response.most - response.least)
        return share if response.rising else 1 - share
    return outcomes / (response.chances.shape[1] - 1) if response else outcomes
