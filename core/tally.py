"""What a comparison keeps of its subjects: sums, which add up from chunk to chunk."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.belief import Label
from core.simulation import CHECKPOINTS, Trial
from core.stopping import MAX_ITEMS, Reason

MEASURES = ("items", "cost", "risk", "agreement", "accuracy")
"""Of each subject. `agreement` is with the trial's reference, and `accuracy` with the truth."""

EDGES = np.array([0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.875, 0.925, 0.96, 0.98, 1])
"""Of the bands of stated probability, narrower where tests stop."""

MOST_FEATURES = 200
"""With more, there is no accuracy for each."""


@dataclass(frozen=True)
class Tally:
    """One strategy's sums. An axis of 2 is for a sum and the sum of squares, unless it says otherwise."""

    subjects: int
    approximate: int
    measures: Floats
    """`[measures, 2]`."""
    differences: Floats
    """`[measures, 2]`: from the same subjects under the first strategy."""
    lengths: Ints
    """`[lengths]`: how many tests had each."""
    reasons: Ints
    exposure: Counter[int]
    """How many subjects were given each item."""
    features: Ints
    """`[features, 2]`: for how many it was decided rightly, and for how many the truth determines it."""
    capped: Ints
    """`[checkpoints]`: how many decisions would have been right had no test been longer."""
    bands: Floats
    """`[bands, 3]`: decisions, the sum of their stated probabilities, and how many came true."""

    def __add__(self, other: Self) -> Self:
        return type(self)(*(getattr(self, part.name) + getattr(other, part.name) for part in fields(self)))


def tallies(
    compared: Sequence[Sequence[Trial]], features: Sequence[str], truth: Sequence[Sequence[str]] | None = None
) -> list[Tally]:
    """From each strategy's trials, in detail, of the same subjects. Without `truth`, the references stand for it."""
    stated = [Label((), tuple(holds), ()) for holds in truth] if truth else None
    found, first = [], None
    for trials in compared:
        runs, true = [trial.run for trial in trials], stated or [trial.reference for trial in trials]
        same = _same_features if stated else Label.__eq__
        decided = [run.decision.label for run in runs]
        lengths, right = np.array([run.length for run in runs]), np.array(list(map(same, decided, true)))
        agreed = [trial.run.decision.label == trial.reference for trial in trials]
        costs, losses = np.array([(run.cost, run.risk) for run in runs]).T
        measures = np.array([lengths, costs, costs + losses, agreed, right], np.float64)
        first = measures if first is None else first
        capped = np.repeat(right[:, None], len(CHECKPOINTS), axis=1)
        for row, run, label in zip(capped, runs, true, strict=True):
            row[: len(run.interim)] = [same(early, label) for early in run.interim]
        probabilities = np.array([run.decision.probability for run in runs])
        band = np.digitize(probabilities, EDGES[1:-1])
        weights = (None, probabilities, np.array(list(map(_within, true, decided)), np.float64))
        found.append(
            Tally(
                subjects=len(runs),
                approximate=sum(not run.exact for run in runs),
                measures=_sums(measures),
                differences=_sums(measures - first),
                lengths=np.bincount(lengths, minlength=MAX_ITEMS + 1),
                reasons=np.bincount([run.reason for run in runs], minlength=max(Reason) + 1),
                exposure=Counter(item for run in runs if run.items is not None for item in set(run.items.tolist())),
                features=_by_feature(decided, true, features if len(features) <= MOST_FEATURES else ()),
                capped=capped.sum(axis=0),
                bands=np.array([np.bincount(band, each, len(EDGES) - 1) for each in weights], np.float64).T,
            )
        )
    return found


def _sums(values: Floats) -> Floats:
    return np.stack([values.sum(axis=1), np.square(values).sum(axis=1)], axis=1)


def _same_features(decided: Label, true: Label) -> bool:
    return not decided.undetermined and set(decided.holds) == set(true.holds)


def _within(true: Label, decided: Label) -> bool:
    """A decision that leaves something undetermined states the probability of all that it covers."""
    if true == decided:
        return True
    return {*decided.holds} <= {*true.holds} and {*true.holds, *true.undetermined} <= {
        *decided.holds,
        *decided.undetermined,
    }


def _by_feature(decided: Sequence[Label], true: Sequence[Label], features: Sequence[str]) -> Ints:
    def marked(names: Sequence[str]) -> Bools:
        return np.array([feature in names for feature in features], np.bool_)

    counts = np.zeros((len(features), 2), np.intp)
    for (ours, theirs), subjects in Counter(zip(decided, true, strict=True)).items():
        known = ~marked(theirs.undetermined)
        counts[known & ~marked(ours.undetermined) & (marked(ours.holds) == marked(theirs.holds)), 0] += subjects
        counts[known, 1] += subjects
    return counts
