"""Any number of conditions, each independent of the others beforehand."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Literal

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.belief import Statistic
from core.enumeration import MAX_CELLS, Enumeration, binary_rows
from core.lazy import cached_property
from core.logs import NEVER, log_of, normalised
from core.network import exact
from core.network.combination import CombinationPosterior, table_of
from core.network.enumerated import EveryCombination, log_products
from core.network.groups import DRAWS, Group, Solution, Solver, all_subsets
from core.network.network import Evidence, Network
from core.network.noisy_or import chance_of, strength
from core.network.posterior import Cloud, Combination, Posterior, Quality
from core.network.table import Table

Method = Literal["exact", "sampling", "bp", "max_product"]

_SMALL = 14
_SMALL_CELLS = 2**20
"""Items are scored exactly on networks of at most so many conditions, and so many combinations times items."""


def _compiled(module: str, name: str) -> Solver:
    """Loaded on first use, as Numba takes longer to load than most cases take to solve."""
    return lambda group, generator: getattr(import_module(f"core.network.{module}"), name)(group, generator)


def _exact_within_reach(group: Group, generator: np.random.Generator) -> Solution:
    return exact.solve(group, generator) or _SOLVERS["sampling"](group, generator)


_SOLVERS: dict[Method, Solver] = {
    "exact": _exact_within_reach,
    "sampling": _compiled("sampling", "solve"),
    "bp": _compiled("propagation", "belief_propagation"),
    "max_product": _compiled("propagation", "max_product"),
}


class AnyConditions:
    def __init__(self, network: Network, method: Method) -> None:
        self.network, self._solver = network, _SOLVERS[method]
        self._log_on, self._log_off = log_of(network.priors[None]), log_of(1 - network.priors[None])
        conditions, items = network.links.shape
        self._small = conditions <= _SMALL and items << conditions <= _SMALL_CELLS
        self._at_once = self._small and method == "exact"
        self.size = 1 << conditions if self._at_once else DRAWS * conditions // 16

    def enumeration(self) -> Enumeration | None:
        conditions, items = self.network.links.shape
        if max(2 * items, conditions) << conditions > MAX_CELLS:
            return None
        sets = all_subsets(conditions)
        success = chance_of(strength(self.network.leaks)[:, None] + self.network.strengths.T @ sets.T)
        return Enumeration(*binary_rows(success), sets.T.astype(np.float64), np.arange(len(sets)))

    def possible(self, evidence: Evidence) -> Bools:
        log_on, log_off = self._folded(evidence)
        leaks = self.network.leaks
        caused = (leaks > 0) | ((log_on > NEVER / 2) @ self.network.links > 0)
        impossible = (evidence.present > 0) & ~caused | (evidence.absent > 0) & (leaks == 1)
        return np.asarray(~impossible.any(axis=1) & (np.maximum(log_on, log_off) > NEVER / 2).all(axis=1))

    def posterior(self, evidence: Evidence) -> Posterior:
        """A small network's combinations are all weighed. Otherwise subjects with the same evidence share the work."""
        log_on, log_off = self._folded(evidence)
        if self._at_once and (table := self._everything):
            seen = np.flatnonzero(evidence.present.any(axis=0))
            log_weights = evidence.present[:, seen] @ table.logs[seen] + log_products(log_on, log_off)
            return EveryCombination(table, all_subsets(log_on.shape[1]), log_weights)
        log_total = np.logaddexp(log_on, log_off)
        solved: dict[bytes, CombinationPosterior] = {}
        subjects = []
        for on, off, counts in zip(log_on - log_total, log_off - log_total, evidence.present, strict=True):
            present = np.arange(len(counts)).repeat(counts.astype(np.intp))
            if (key := on.tobytes() + present.tobytes()) not in solved:
                solved[key] = CombinationPosterior(self.network, self._solver, self._everything, on, off, present)
            subjects.append(solved[key])
        return Cohort(subjects)

    def respond(self, states: Bools, items: Ints, shares: Floats) -> Floats:
        strengths = strength(self.network.links_to(items).T)
        success = chance_of(strength(self.network.leaks[items]) + (strengths * states[:, :-1]).sum(axis=1))
        return (shares < success).astype(np.float64)

    def _folded(self, evidence: Evidence) -> tuple[Floats, Floats]:
        """`[subjects, conditions]` log weights of present and absent, given the factors and the absent findings."""
        network = self.network
        log_on = self._log_on + network.log_odds_factors(evidence) + (network.log_misses @ evidence.absent.T).T
        return log_on, self._log_off.repeat(len(log_on), axis=0)

    @cached_property
    def _everything(self) -> Table | None:
        return table_of(self.network, all_subsets(len(self.network.conditions))) if self._small else None


@dataclass(frozen=True)
class Cohort:
    """A batch whose subjects are solved one by one."""

    subjects: list[CombinationPosterior]

    @property
    def marginals(self) -> Floats:
        return np.array([subject.marginals for subject in self.subjects])

    @property
    def none(self) -> Floats:
        return np.array([subject.none for subject in self.subjects])

    @property
    def confidence(self) -> Floats:
        return np.array([subject.confidence for subject in self.subjects])

    @property
    def quality(self) -> Quality:
        exact, converged, drawn = zip(*(subject.quality for subject in self.subjects), strict=True)
        return Quality(all(exact), all(converged), any(drawn))

    def take(self, subjects: Ints) -> "Cohort":
        return Cohort([self.subjects[subject] for subject in subjects])

    def expect(self, statistic: Statistic) -> Floats:
        return np.array([subject.expect(statistic) for subject in self.subjects])

    def success_given(self, condition: int) -> Floats:
        given = {subject: subject.success_given(condition) for subject in set(self.subjects)}
        return np.array([given[subject] for subject in self.subjects])

    def clouds(self) -> Iterable[Cloud]:
        return (subject.cloud() for subject in self.subjects)

    def weights(self) -> Floats:
        weights = {subject: np.exp(normalised(subject.log_probabilities())) for subject in set(self.subjects)}
        return np.array([weights[subject] for subject in self.subjects])

    def between(self, least: Bools, most: Bools) -> Floats:
        return np.array(list(map(CombinationPosterior.between, self.subjects, least, most)))

    def likeliest(self, count: int) -> list[list[Combination]]:
        return [subject.likeliest(count) for subject in self.subjects]

    def draw(self, generator: np.random.Generator) -> Bools:
        return np.array([np.append(subject.draws(generator, 1), False) for subject in self.subjects])
