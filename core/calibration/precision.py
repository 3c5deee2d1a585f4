"""How sure the estimates are, and the decisions made with them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.calibration.estimation import Maximum
from core.calibration.sample import Reals

_BOUNDARY = 1e-4
"""An estimate this near 0 or 1 has no standard error, as it is not normally distributed."""
_MOST_LEVELS = 1000
_MOST_CELLS = 2**23
_NUDGE = 1e-5
_USELESS = 0.5
"""No probability varies by more. A larger standard error says that the data do not determine it."""


class Classification(NamedTuple):
    prevalence: Floats
    """`[features]`."""
    accuracy: Floats
    """`[features]`: the mean posterior probability of the likelier side."""
    overall: float
    """The mean posterior probability of the likeliest state."""


def standard_errors(maximum: Maximum, pause: Callable[[], None] = lambda: None) -> Floats:
    """`[levels]`, NaN where there is none: from the cross-products of the subjects' scores.

    The items are taken together, and a large bank in parts. The prior counts as known, as is usual; that
    understates the errors of items whose skills few other items measure.
    """
    likelihood = maximum.likelihood
    inside = np.minimum(maximum.success, 1 - maximum.success) > _BOUNDARY
    levels = np.flatnonzero(likelihood.free & inside & (maximum.tally.asked > 0.5))
    room = max(2, likelihood.sample.subjects // 4)
    errors = np.full(len(inside), np.nan)
    for part in _parts(levels, min(_MOST_LEVELS, _MOST_CELLS // likelihood.states, room)):
        information = _information(maximum, part, pause)
        scale = np.sqrt(information.diagonal() + 1e-12)
        variances = np.linalg.inv(information / np.outer(scale, scale) + 1e-9 * np.eye(len(scale))).diagonal()
        errors[part] = np.sqrt(np.abs(variances)) / scale
    return np.where(errors < _USELESS, errors, np.nan)


def _parts(levels: Ints, most: int) -> Iterator[Ints]:
    for start in range(0, len(levels), most):
        yield levels[start : start + most]


def _information(maximum: Maximum, levels: Ints, pause: Callable[[], None]) -> Floats:
    likelihood, sample = maximum.likelihood, maximum.likelihood.sample
    items, success = likelihood.owner[levels], maximum.success[levels]
    members = np.array([likelihood.level[item] == level for item, level in zip(items, levels, strict=True)])
    by_state = np.ascontiguousarray(members.T, sample.precision)
    information = np.zeros((len(levels), len(levels)))
    for rows, posterior in maximum.posteriors():
        scores = sample.right[rows].take(items, axis=1) - success
        scores *= sample.asked[rows].take(items, axis=1)
        scores *= (posterior * np.sqrt(sample.weights[rows], dtype=sample.precision)[:, None]) @ by_state
        information += scores.T @ scores
        pause()
    information /= np.outer(success * (1 - success), success * (1 - success))
    lent = np.maximum(maximum.tally.asked[levels] - likelihood.by_level(maximum.tally.counts.asked)[levels], 0)
    information[np.diag_indices(len(levels))] += lent / (success * (1 - success))
    return information


def graded_errors(maximum: Maximum) -> dict[int, Floats]:
    """For each graded item that was fitted, of its `parameters`: from the scores of that item alone.

    Derivatives are central differences, taken at all levels at once, as no level's distribution depends on another's.
    """
    likelihood, sample = maximum.likelihood, maximum.likelihood.sample
    most = min(_MOST_LEVELS, 2 * _MOST_CELLS // len(sample.weights))
    fitted = [coded for coded in sample.graded if 0 < likelihood.graded[coded.item].size <= most]
    shares: dict[int, list[Reals]] = {coded.item: [] for coded in fitted}
    for _, posterior in maximum.posteriors() if fitted else ():
        for coded in fitted:
            shares[coded.item].append(posterior @ coded.members.T.astype(np.float64))
    errors = {}
    for coded in fitted:
        item, (counts, shape) = likelihood.graded[coded.item], maximum.graded(coded.item)
        nudges = np.tile(np.eye(item.family.width), item.levels) * _NUDGE
        logs, values = (
            np.stack([measure(shape + nudge) - measure(shape - nudge) for nudge in nudges], axis=-1) / (2 * _NUDGE)
            for measure in (item.logs, item.parameters)
        )
        given = coded.codes < coded.values
        weighted = (np.vstack(shares[coded.item]) * np.sqrt(sample.weights)[:, None])[given]
        scores = (logs[:, coded.codes[given]].swapaxes(0, 1) * weighted[..., None]).reshape(len(weighted), -1)
        inverse = np.linalg.pinv(scores.T @ scores, 1e-9, hermitian=True).reshape(2 * (item.levels, item.family.width))
        spread = np.sqrt(np.abs(np.einsum("lpi,lilj,lpj->lp", values, inverse, values)))
        inside = np.abs(values).max(axis=-1) > _BOUNDARY**0.5 * np.abs(values).max(axis=(1, 2))[:, None]
        errors[coded.item] = np.where(inside & (counts.sum(axis=1, keepdims=True) > 2), spread, np.nan)
    return errors


def classification(maximum: Maximum) -> Classification:
    """Expected accuracy from the posteriors (Wang, Song, Chen, Meng and Ding, 2015)."""
    likelihood, sample = maximum.likelihood, maximum.likelihood.sample
    within = likelihood.spread(np.ones(likelihood.states))
    shares = np.array([np.bincount(likelihood.merged.of, within * row) for row in likelihood.has])
    shares = shares[:, likelihood.possible]
    by_state, accuracy, overall = np.ascontiguousarray(shares.T, sample.precision), np.zeros(len(shares)), 0.0
    for rows, posterior in maximum.posteriors():
        marginals, weights = posterior @ by_state, sample.weights[rows] / sample.subjects
        accuracy += weights @ np.maximum(marginals, 1 - marginals)
        overall += float(weights @ posterior.max(axis=1))
    return Classification((shares @ maximum.prior).clip(0, 1), accuracy.clip(0, 1), min(overall, 1))
