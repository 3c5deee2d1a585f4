"""A noisy-OR network as arrays, and the evidence about a batch of subjects."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from core.arrays import Bools, Floats, Ints
from core.lazy import cached_property
from core.logs import log_of
from core.network.noisy_or import strength
from core.network.values import Values


class Evidence(NamedTuple):
    """How often each finding was seen present and absent, `[subjects, findings]`."""

    present: Floats
    absent: Floats
    values: Floats
    """`[subjects, columns]`: the same for each value of the findings that have several."""

    def take(self, subjects: Ints | slice) -> "Evidence":
        return Evidence(self.present[subjects], self.absent[subjects], self.values[subjects])


@dataclass(frozen=True, eq=False)
class Network:
    """A factor (an age band, say) is an item with no links that is never asked. Present, it scales the prior odds."""

    conditions: tuple[str, ...]
    items: tuple[str, ...]
    priors: Floats
    """`[conditions]`: probabilities or, if exclusive, weights."""
    leaks: Floats
    links: csr_array
    """`[conditions, items]`, already passed along the hierarchy."""
    log_factors: csr_array
    """`[conditions, items]`."""
    above: csr_array
    """`[items, items]`: 1 where the row implies the column."""
    costs: Floats
    repeatable: Bools
    askable: Bools
    thresholds: Floats
    """`[conditions]`: what a can't-miss condition must fall under; NaN for the others."""
    exclusive: bool = False
    unlisted: float = 0
    values: Values | None = None

    @cached_property
    def strengths(self) -> csr_array:
        return with_data(self.links, strength(self.links.data))

    @cached_property
    def log_misses(self) -> csr_array:
        """Of 1 - link."""
        return with_data(self.links, log_of(1 - self.links.data))

    @cached_property
    def links_by_item(self) -> csc_array:
        return self.links.tocsc()

    @cached_property
    def has_certainties(self) -> bool:
        """Whether any responses could be impossible, the hierarchy aside."""
        numbers = np.concatenate([self.leaks, self.links.data, self.priors, np.exp(self.log_factors.data.clip(max=-1))])
        return bool(np.isin(numbers, (0, 1)).any() or (self.values and not self.values.chances.all()))

    def no_evidence(self, subjects: int) -> Evidence:
        nothing = np.zeros((subjects, len(self.items)))
        return Evidence(nothing, nothing, np.zeros((subjects, len(self.values.default) if self.values else 0)))

    def added(self, evidence: Evidence, items: Ints, outcomes: Floats) -> Evidence:
        """With a round of responses more."""
        present, absent, values = evidence.present.copy(), evidence.absent.copy(), evidence.values
        for counts, outcome in ((present, 1), (absent, 0)):
            subjects, responses = np.nonzero(outcomes == outcome)
            np.add.at(counts, (subjects, items[subjects, responses]), 1)
        if self.values:
            values = values + self.values.counted(items, outcomes)
            present[:, self.values.items] = absent[:, self.values.items] = 0
        return Evidence(present, absent, values)

    def links_to(self, items: Ints) -> Floats:
        """`[conditions, items]`, dense. For a few items this is much quicker than SciPy's indexing."""
        matrix, links = self.links_by_item, np.zeros((len(self.conditions), len(items)))
        for place, item in enumerate(items.tolist()):
            column = slice(matrix.indptr[item], matrix.indptr[item + 1])
            links[matrix.indices[column], place] = matrix.data[column]
        return links

    def implied(self, evidence: Evidence) -> tuple[Bools, Bools]:
        """What is present because a narrower finding is, and what is absent because a broader one is."""
        if not self.above.nnz:
            nothing = np.zeros(evidence.present.shape, np.bool_)
            return nothing, nothing
        return evidence.present @ self.above > 0, (self.above @ evidence.absent.T).T > 0

    def counted_once(self, evidence: Evidence) -> Evidence:
        if not self.above.nnz:
            return evidence
        present, absent = self.implied(evidence)
        return Evidence(evidence.present * ~present, evidence.absent * ~absent, evidence.values)

    def log_odds_factors(self, evidence: Evidence) -> Floats:
        """`[subjects, conditions]`."""
        if not self.log_factors.nnz:
            return np.zeros((len(evidence.present), len(self.conditions)))
        return np.asarray((self.log_factors @ evidence.present.clip(max=1).T).T)


def with_data(matrix: csr_array, data: Floats) -> csr_array:
    """Other values in the same places."""
    return csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)
