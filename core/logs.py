"""Probabilities as logarithms."""

import numpy as np

from core.arrays import Floats, Ints

NEVER = -1e200
"""The logarithm of 0. It is finite so that it can pass through a matrix product."""

SAME_ODDS = 1e-9
"""States whose log probabilities are this close tie."""


def log_of(probabilities: Floats) -> Floats:
    return np.log(probabilities, out=np.full(probabilities.shape, NEVER), where=probabilities > 0)


def entropy_of(probabilities: Floats) -> Floats:
    """Along the last axis, in nats."""
    return np.asarray(-np.einsum("...s,...s->...", probabilities, np.log(probabilities + 1e-300)))


def normalised(log_weights: Floats) -> Floats:
    """Log probabilities along the last axis."""
    shifted = log_weights - log_weights.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


def greatest(log_odds: Floats, count: int) -> Ints:
    """The places of the `count` greatest, in falling order; ties go by place."""
    rounded = np.rint(log_odds / SAME_ODDS)
    place = max(0, len(rounded) - count)
    floor = np.partition(rounded, place)[place]
    chosen = np.concatenate([np.flatnonzero(rounded > floor), np.flatnonzero(rounded == floor)[:count]])
    return chosen[np.argsort(-rounded[chosen], kind="stable")][:count]
