"""The states that a poset's items cannot tell apart, and what would."""

from typing import NamedTuple

import numpy as np

from core.belief import Label
from core.poset.model import PosetModel


class Confusion(NamedTuple):
    label: Label
    states: int
    prior: float
    feature: str
    """An item that asks about this alone would split them most evenly."""


def confusions(model: PosetModel, most: int) -> tuple[int, list[Confusion]]:
    """How many merged states have several possible members, and the likeliest of them."""
    merged = model.merged
    sizes = np.bincount(merged.of[merged.possible], minlength=len(merged.prior))
    groups = np.flatnonzero(sizes > 1)
    found = []
    for group in groups[np.argsort(-merged.prior[groups], kind="stable")[:most]].tolist():
        shares = model.space.has[:, (merged.of == group) & merged.possible].mean(axis=1)
        feature = model.features[int(abs(shares - 0.5).argmin())]
        found.append(Confusion(model.label(group), int(sizes[group]), float(merged.prior[group]), feature))
    return len(groups), found
