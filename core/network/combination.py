"""One subject's posterior over combinations of conditions."""

import heapq
import math
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from core import selection
from core.arrays import Bools, Floats, Ints
from core.belief import Statistic
from core.logs import NEVER
from core.network.groups import DRAWS, Group, Solver, all_subsets, connected
from core.network.network import Network, with_data
from core.network.noisy_or import chance_of, strength
from core.network.posterior import Cloud, Combination, Quality
from core.network.table import Table

_SCORED_CELLS = 200_000
"""Fewer draws are used for scoring when each raises many findings."""
_FEWEST_DRAWS = 128
_USUAL = (selection.success, selection.square, selection.entropy)
_FEW = 8


def table_of(network: Network, sets: Bools) -> Table:
    raised = csr_array(csr_array(sets.astype(np.float64)) @ network.strengths)
    return Table(
        network.leaks[None], with_data(raised, chance_of(raised.data + strength(network.leaks)[raised.indices]))
    )


class CombinationPosterior:
    """Absent findings are already folded into `log_on` and `log_off`; `present` lists the others, with repeats.

    A condition linked to no present finding is then independent of all else, and the rest fall into groups.
    `everything` is the table of all combinations, where they are few enough to score items on exactly.
    """

    def __init__(
        self, network: Network, solver: Solver, everything: Table | None, log_on: Floats, log_off: Floats, present: Ints
    ) -> None:
        self._network, self._solver, self._everything = network, solver, everything
        self._log_on, self._log_off, self._present = log_on, log_off, present
        self._expectations: dict[Statistic, Floats] = {}
        self._likeliest: dict[int, list[Combination]] = {}
        self._free, self.marginals = np.ones(len(log_on), np.bool_), np.exp(log_on)
        self._solutions = []
        generator, links = self._generator(0), network.links_by_item[:, present].toarray()
        for members, findings in connected(links > 0):
            leaks = network.leaks[present[findings]]
            solution = solver(
                Group(members, log_on[members], log_off[members], links[members][:, findings], leaks), generator
            )
            self._free[members], self.marginals[members] = False, solution.marginals.clip(0, 1)
            self._solutions.append((members, solution))
        exact = all(solution.exact for _, solution in self._solutions)
        self.quality = Quality(exact, all(solution.converged for _, solution in self._solutions), not everything)

    def log_probability(self, sets: Bools) -> Floats:
        total = sets @ (self._log_on * self._free) + ~sets @ (self._log_off * self._free)
        return np.asarray(
            total + sum(solution.log_probability(sets[:, members]) for members, solution in self._solutions)
        )

    def draws(self, generator: np.random.Generator, count: int) -> Bools:
        """Each group's come from its `DRAWS`."""
        sets = generator.random((count, len(self.marginals))) < self.marginals
        for members, solution in self._solutions:
            sets[:, members] = solution.draws[generator.choice(DRAWS, count, replace=False)]
        return sets

    def cloud(self) -> Cloud:
        if self._everything:
            log_probabilities = self.log_probability(all_subsets(len(self.marginals)))[None]
            weights = np.exp(log_probabilities - log_probabilities.max())
            return Cloud(self._everything, weights / weights.sum(), log_probabilities)
        sets = self._scoring_draws()
        return Cloud(
            table_of(self._network, sets), np.full((1, len(sets)), 1 / len(sets)), self.log_probability(sets)[None]
        )

    def expect(self, statistic: Statistic) -> Floats:
        """The usual statistics are taken together, so that the table of draws need not be kept."""
        if statistic not in self._expectations:
            wanted = _USUAL if statistic in _USUAL else (statistic,)
            self._expectations |= dict(zip(wanted, self._means(wanted), strict=True))
        return self._expectations[statistic]

    def given(self, condition: int) -> "CombinationPosterior":
        if self.marginals[condition] in (0, 1):
            return self
        log_on, log_off = self._log_on.copy(), self._log_off.copy()
        log_on[condition], log_off[condition] = 0, NEVER
        return CombinationPosterior(self._network, self._solver, self._everything, log_on, log_off, self._present)

    def likeliest(self, count: int) -> list[Combination]:
        """The best of each independent part, combined."""
        most = max(count, _FEW)
        if most not in self._likeliest:
            best: list[tuple[float, tuple[int, ...]]] = [(0, ())]
            for options in self._options(most):
                joined = ((score + more, some + others) for score, some in best for more, others in options)
                best = heapq.nlargest(most, joined, key=lambda option: option[0])
            self._likeliest[most] = [(tuple(sorted(on)), math.exp(score)) for score, on in best if score > NEVER / 2]
        return self._likeliest[most][:count]

    @cached_property
    def none(self) -> float:
        return math.exp(self.log_probability(np.zeros((1, len(self.marginals)), np.bool_))[0])

    def _options(self, count: int) -> list[list[tuple[float, tuple[int, ...]]]]:
        free = np.flatnonzero(self._free)
        free = free[np.argsort(abs(self._log_on - self._log_off)[free], kind="stable")]
        unsure, sure = free[:count].tolist(), free[count:]
        on, off = self._log_on[sure], self._log_off[sure]
        options = [[(float(np.maximum(on, off).sum()), tuple(sure[on > off].tolist()))]]
        options += [[(self._log_off[member], ()), (self._log_on[member], (member,))] for member in unsure]
        for members, solution in self._solutions:
            sets, scores = solution.likeliest(count)
            options.append(
                [(score, tuple(members[row].tolist())) for row, score in zip(sets, scores.tolist(), strict=True)]
            )
        return options

    def _generator(self, purpose: int) -> np.random.Generator:
        """Draws depend on the evidence alone."""
        return np.random.default_rng([purpose, *self._present.tolist()])

    def _scoring_draws(self) -> Bools:
        raised = min(float(self.marginals @ np.diff(self._network.links.indptr)), len(self._network.items))
        return self.draws(self._generator(1), int(np.clip(_SCORED_CELLS / (raised + 1), _FEWEST_DRAWS, DRAWS)))

    def _means(self, statistics: tuple[Statistic, ...]) -> list[Floats]:
        if self._everything:
            cloud = self.cloud()
            return [cloud.table.total(statistic, cloud.weights)[0] for statistic in statistics]
        # Draws hold each condition a little too often or too seldom, and may miss a rare one altogether. Its marginal
        # is known, so the difference is made up, as if the other conditions stood at their means.
        sets, network = self._scoring_draws(), self._network
        table, weights, drawn = table_of(network, sets), np.full((1, len(sets)), 1 / len(sets)), sets.mean(axis=0)
        links, findings = network.links.data, network.links.indices
        degrees = np.diff(network.links.indptr)
        absent = 1 - table.total(selection.success, weights)[0]
        without = (absent[findings] / (1 - drawn.repeat(degrees) * links).clip(1e-12)).clip(
            0, 1 - network.leaks[findings]
        )
        shortfall = (self.marginals - drawn).repeat(degrees)
        return [
            table.total(statistic, weights)[0]
            + np.bincount(
                findings, shortfall * (statistic(1 - without * (1 - links)) - statistic(1 - without)), len(absent)
            )
            for statistic in statistics
        ]
