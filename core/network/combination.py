"""One subject's posterior over combinations of conditions."""

import heapq
import math
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from core import selection
from core.arrays import Bools, Floats, Ints
from core.belief import Statistic
from core.lazy import cached_property
from core.logs import NEVER
from core.network import exact, search
from core.network.groups import DRAWS, Group, Solution, Solver, all_subsets, connected, distinct
from core.network.network import Network
from core.network.noisy_or import chance_of, strength
from core.network.posterior import Cloud, Combination, Quality
from core.network.table import Table

_SCORED_CELLS = 200_000
"""Fewer draws are used for scoring when each raises many findings."""
_FEWEST_DRAWS = 128
_USUAL = (selection.success, selection.square, selection.entropy)
_FEW = 8
_MOST_SUMMED = 10


def table_of(network: Network, sets: Bools) -> Table:
    states, members = np.nonzero(sets)
    chosen = csr_array((np.ones(len(members)), members, states.searchsorted(np.arange(len(sets) + 1))), sets.shape)
    raised = chosen @ network.strengths
    raised.data = chance_of(raised.data + strength(network.leaks)[raised.indices])
    return Table(network.leaks[None], raised)


def _between(solution: Solution, least: Bools, most: Bools, generator: np.random.Generator) -> float:
    """A sum over the sets if they are few; or else by solving the group without the others, or by its draws."""
    group, [either] = solution.group, np.nonzero(most & ~least)
    if len(either) <= _MOST_SUMMED:
        sets = np.tile(least, (1 << len(either), 1))
        sets[:, either] = all_subsets(len(either))
        return float(np.exp(solution.log_probability(sets)).sum())
    narrowed = replace(group, log_on=np.where(most, group.log_on, NEVER), log_off=np.where(least, NEVER, group.log_off))
    if solution.exact and (within := exact.solve(narrowed, generator)):
        return math.exp(within.log_total - solution.log_total)
    return float(((least <= solution.draws) & (solution.draws <= most)).all(axis=1).mean())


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
        generator, links = self._generator(0), network.links_to(present)
        for members, findings in connected(links > 0):
            leaks = network.leaks[present[findings]]
            solution = solver(
                Group(members, log_on[members], log_off[members], links[members][:, findings], leaks), generator
            )
            self._free[members], self.marginals[members] = False, solution.marginals.clip(0, 1)
            self._solutions.append((members, solution))
        solutions = [solution for _, solution in self._solutions]
        self.quality = Quality(all(s.exact for s in solutions), all(s.converged for s in solutions), not everything)

    def log_probability(self, sets: Bools) -> Floats:
        total = sets @ (self._log_on * self._free) + ~sets @ (self._log_off * self._free)
        return np.asarray(
            total + sum(solution.log_probability(sets[:, members]) for members, solution in self._solutions)
        )

    def log_probabilities(self) -> Floats:
        """Of every combination."""
        return self.log_probability(all_subsets(len(self.marginals)))

    def between(self, least: Bools, most: Bools) -> float:
        free = math.exp(self._log_on[self._free & least].sum() + self._log_off[self._free & ~most].sum())
        return free * math.prod(
            _between(solution, least[members], most[members], self._generator(2))
            for members, solution in self._solutions
        )

    def draws(self, generator: np.random.Generator, count: int) -> Bools:
        """Each group's come from its `DRAWS`."""
        sets = generator.random((count, len(self.marginals))) < self.marginals
        for members, solution in self._solutions:
            sets[:, members] = solution.draws.take(generator.integers(DRAWS) + np.arange(count), axis=0, mode="wrap")
        return sets

    def cloud(self) -> Cloud:
        if self._everything:
            log_probabilities = self.log_probabilities()[None]
            weights = np.exp(log_probabilities - log_probabilities.max())
            return Cloud(self._everything, weights / weights.sum(), log_probabilities)
        sets, weights = self._scoring_draws()
        return Cloud(table_of(self._network, sets), weights, self.log_probability(sets)[None])

    def expect(self, statistic: Statistic) -> Floats:
        """The usual statistics are taken together, so that the table of draws need not be kept."""
        if statistic not in self._expectations:
            wanted = _USUAL if statistic in _USUAL else (statistic,)
            self._expectations |= dict(zip(wanted, self._means(wanted), strict=True))
        return self._expectations[statistic]

    def success_given(self, condition: int) -> Floats:
        """Just the findings of the condition's group can change, so that the noise of draws moves no other."""
        overall, chance = self.expect(selection.success), self.marginals[condition]
        if chance in (0, 1):
            return overall
        if self._free[condition]:
            links = self._network.links[[condition]].toarray()[0]
            return np.asarray(overall + (1 - overall) * links * (1 - chance) / (1 - chance * links))
        # The rarer side is worked out afresh, as taking it from the other would magnify the noise.
        log_on, log_off = self._log_on.copy(), self._log_off.copy()
        log_on[condition], log_off[condition] = (0, NEVER) if chance <= 0.5 else (NEVER, 0)
        rarer = CombinationPosterior(self._network, self._solver, self._everything, log_on, log_off, self._present)
        given = rarer.expect(selection.success)
        [members] = (members for members, _ in self._solutions if condition in members)
        reached = self._network.links[members].sum(axis=0) > 0
        return np.where(reached, given if chance <= 0.5 else (overall - (1 - chance) * given) / chance, overall)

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
    def confidence(self) -> float:
        """With no search: a combination that is likely enough to stop on is sure to be among the draws."""
        best = self.marginals > 0.5
        for members, solution in self._solutions:
            if np.minimum(solution.marginals, 1 - solution.marginals).sum() >= 0.5:  # Or else `best` is over a half.
                sets = np.vstack([best[members], solution.draws])
                best[members] = sets[solution.log_probability(sets).argmax()]
        return math.exp(self.log_probability(best[None])[0]) if best.any() else 0.0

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
            sets, scores = search.likeliest(solution, count)
            options.append(
                [(score, tuple(members[row].tolist())) for row, score in zip(sets, scores.tolist(), strict=True)]
            )
        return options

    def _generator(self, purpose: int) -> np.random.Generator:
        """Draws depend on the evidence alone."""
        return np.random.default_rng([purpose, *self._present.tolist()])

    def _scoring_draws(self) -> tuple[Bools, Floats]:
        """Distinct sets, with their `[1, sets]` shares of the draws."""
        raised = min(float(self.marginals @ np.diff(self._network.links.indptr)), len(self._network.items))
        count = int(np.clip(_SCORED_CELLS / (raised + 1), _FEWEST_DRAWS, DRAWS))
        sets, counts = distinct(self.draws(self._generator(1), count))
        return sets, counts[None] / count

    def _means(self, statistics: tuple[Statistic, ...]) -> list[Floats]:
        if self._everything:
            cloud = self.cloud()
            return [cloud.table.total(statistic, cloud.weights)[0] for statistic in statistics]
        # Draws hold each condition a little too often or too seldom, and may miss a rare one altogether. Its marginal
        # is known, so the difference is made up, as if the other conditions stood at their means.
        (sets, weights), network = self._scoring_draws(), self._network
        table, drawn = table_of(network, sets), weights[0] @ sets
        links, findings = network.links.data, network.links.indices
        degrees = np.diff(network.links.indptr)
        absent = 1 - table.total(selection.success, weights)[0]
        absent[absent < selection.TIE] = 0  # Or rounding would make a certain finding seem worth asking.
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
