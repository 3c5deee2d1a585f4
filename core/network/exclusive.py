"""Exactly one condition, which may be unlisted.

An unlisted condition is taken to be a look-alike of some listed one: each of its findings occurs at a rate halfway
between that condition's and the average. So any one finding occurs at its average rate, but a few typical findings
do not prove a listed condition, as they would against a condition that was average throughout. The same goes for
each value of a finding that has several.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from core.arrays import Bools, Floats, Ints
from core.belief import Statistic
from core.enumeration import MAX_CELLS, Enumeration, binary_rows
from core.errors import ModelError
from core.lazy import cached_property
from core.logs import NEVER, greatest, log_of, normalised
from core.network.network import Evidence, Network, with_data
from core.network.posterior import Cloud, Combination, Quality
from core.network.table import Table

_CELLS_AT_ONCE = 2**22


class OneCondition:
    """The states are the conditions, then their look-alikes."""

    def __init__(self, network: Network) -> None:
        if not network.priors.max() > 0:
            raise ModelError("The prior gives no condition any weight.")
        self.network, self.size = network, len(network.values.default) if network.values else 0
        self._log_priors = normalised(log_of(network.priors))
        leaks, links = network.leaks, network.links
        listed = with_data(links, leaks[links.indices] + (1 - leaks[links.indices]) * links.data)
        caused = np.exp(self._log_priors) @ links
        caused[caused > 1 - 1e-14] = 1  # What every condition is certain to cause stays certain despite rounding.
        self.average = leaks + (1 - leaks) * caused
        alike = with_data(links, (listed.data + self.average[links.indices]) / 2)
        self.table = Table(np.array([leaks, (leaks + self.average) / 2]), csr_array(vstack([listed, alike])))
        self.value_table = None
        if values := network.values:
            chances = np.vstack([values.chances, (values.chances + np.exp(self._log_priors) @ values.chances) / 2])
            self.value_table = Table(np.zeros((1, chances.shape[1])), csr_array(chances))

    def enumeration(self) -> Enumeration | None:
        (conditions, items), values = self.network.links.shape, self.network.values
        states, more = np.arange(2 * conditions), len(values.default) - 2 * len(values.items) if values else 0
        if max(2 * items + more, conditions) * len(states) > MAX_CELLS:
            return None
        chances, starts, outcomes = binary_rows(self.table.rows(states).T)
        if values and self.value_table:
            item_of = np.arange(items).repeat(2)
            kept = ~np.isin(item_of, values.items)
            item_of = np.append(item_of[kept], values.item_of)
            order = np.argsort(item_of, kind="stable")
            chances = np.vstack([chances[kept], self.value_table.rows(states).T])[order]
            outcomes = np.append(outcomes[kept], values.outcomes)[order]
            starts = item_of[order].searchsorted(np.arange(items + 1))
        return Enumeration(chances, starts, outcomes, np.eye(conditions, len(states)), states.clip(max=conditions))

    def possible(self, evidence: Evidence) -> Bools:
        return np.asarray(self._log_weights(evidence).max(axis=1) > NEVER / 2)

    def posterior(self, evidence: Evidence) -> "OnePosterior":
        return OnePosterior(self.table, self.value_table, normalised(self._log_weights(evidence)))

    def respond(self, states: Bools, items: Ints, shares: Floats) -> Floats:
        rows = states[:, :-1].argmax(axis=1) + states[:, -1] * len(self._log_priors)
        outcomes = (shares < self.table.rows(rows)[np.arange(len(items)), items]).astype(np.float64)
        if (values := self.network.values) and self.value_table:
            valued = np.isin(items, values.items)
            outcomes[valued] = values.drawn(self.value_table.rows(rows[valued]), items[valued], shares[valued])
        return outcomes

    def _log_weights(self, evidence: Evidence) -> Floats:
        listed = self._log_priors + self.network.log_odds_factors(evidence)
        listed = np.where(listed < NEVER / 2, NEVER, normalised(listed))
        shares = log_of(np.array([1 - self.network.unlisted, self.network.unlisted]))
        weights = np.concatenate([listed + shares[0], listed + shares[1]], axis=1)
        step = max(1, _CELLS_AT_ONCE // weights.shape[1])
        for counts, table, present in zip(
            evidence, (self.table, self.table, self.value_table), (True, False, True), strict=True
        ):
            if not table:
                continue
            seen = np.flatnonzero(counts.any(axis=0))
            for first in range(0, len(seen), step):
                findings = seen[first : first + step]
                chances = table.columns(findings)
                weights += counts[:, findings] @ log_of(chances if present else 1 - chances).T
        return weights


@dataclass(frozen=True, eq=False)
class OnePosterior:
    table: Table
    value_table: Table | None
    log_probabilities: Floats
    quality = Quality(exact=True, converged=True, scores_from_draws=False)

    @cached_property
    def _weights(self) -> Floats:
        return np.exp(self.log_probabilities)

    @property
    def marginals(self) -> Floats:
        return self._weights[:, : self._weights.shape[1] // 2]

    @cached_property
    def none(self) -> Floats:
        return np.asarray(self._weights[:, self._weights.shape[1] // 2 :].sum(axis=1))

    @property
    def confidence(self) -> Floats:
        top = self.marginals.max(axis=1)
        return np.where(top >= self.none, top, 0)

    def take(self, subjects: Ints) -> "OnePosterior":
        return OnePosterior(self.table, self.value_table, self.log_probabilities[subjects])

    def expect(self, statistic: Statistic) -> Floats:
        return self.table.total(statistic, self._weights)

    def success_given(self, condition: int) -> Floats:
        return self.table.rows(np.array([condition])).repeat(len(self._weights), axis=0)

    def clouds(self) -> list[Cloud]:
        return [Cloud(self.table, self._weights, self.log_probabilities, self.value_table)]

    def weights(self) -> Floats:
        return self._weights

    def between(self, least: Bools, most: Bools) -> Floats:
        needed = least.sum(axis=1)
        fitting = most & (least == needed[:, None])
        return np.asarray(self.marginals.sum(axis=1, where=fitting) + self.none * (needed == 0))

    def likeliest(self, count: int) -> list[list[Combination]]:
        return [
            [
                ((place,) if place < len(row) - 1 else (), float(row[place]))
                for place in greatest(log_of(row), count).tolist()
                if row[place] > 0
            ]
            for row in np.column_stack([self.marginals, self.none])
        ]

    def draw(self, generator: np.random.Generator) -> Bools:
        subjects, conditions = self.marginals.shape
        sums = self._weights.cumsum(axis=1)
        states = (sums <= generator.random() * sums[:, -1:]).sum(axis=1)
        drawn = np.zeros((subjects, conditions + 1), np.bool_)
        drawn[np.arange(subjects), states % conditions], drawn[:, -1] = True, states >= conditions
        return drawn
