"""The optimal strategy, or the best found in the time allowed, with a bound that no strategy can beat."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count, pairwise

import numpy as np

from core.arrays import Floats, Ints
from core.belief import Estimate
from core.planning.problem import Problem, Stage
from core.planning.rollout import by_information
from core.planning.search import Search
from core.progress import Progress
from core.selection import TIE

_FIRST_WORK = 2**24
_PATTERN_BITS = 23


@dataclass
class Step:
    """A point of a strategy's tree."""

    row: int | None
    """The outcome that led here, as a row of the model's enumeration."""
    reach: float
    """The share of subjects who come here."""
    item: int | None
    """What to give, or None to stop."""
    decision: Estimate
    """If the test ended here."""
    branches: list["Step"] = field(default_factory=list)
    """Empty where the strategy stops, and where the tree is cut off."""


@dataclass(frozen=True, eq=False)
class Solution:
    problem: Problem
    stages: list[Stage]
    risk: float
    """Of this strategy, exactly: the expected cost of its items, plus its expected loss."""
    lower_bound: float
    proven: bool
    """Whether the two have met."""

    @property
    def first(self) -> int | None:
        return self.tree(1, 0).item

    @property
    def mean_items(self) -> float:
        return sum(float(reach[giving >= 0].sum()) for giving, reach in self._flows())

    @property
    def mean_cost(self) -> float:
        costs = np.append(self.problem.costs, 0)
        return sum(float(reach @ costs[giving]) for giving, reach in self._flows())

    def tree(self, steps: int, items: int) -> Step:
        """The likeliest part of the strategy: about so many steps, and no more than so many items deep."""
        problem = self.problem
        order, waiting = count(), list[tuple[float, int, Step, Progress, int]]()

        def step(row: int | None, reach: float, progress: Progress, node: int) -> Step:
            made = Step(row, reach, None, problem.loss.decisions(progress.belief)[0])
            if node >= 0 and (kind := self.stages[progress.given].kinds[node]) >= 0:
                suited = progress.belief.candidates().open[0] & (problem.kind_of_item == kind)
                made.item = int(problem.items[suited.argmax()])
                if progress.given < items:
                    heapq.heappush(waiting, (-reach, next(order), made, progress, node))
            return made

        root, size = step(None, 1.0, Progress.start(problem.model), 0), 1
        while waiting and size < steps:
            *_, parent, progress, node = heapq.heappop(waiting)
            assert parent.item is not None
            stage = self.stages[progress.given]
            shift = problem.enumeration.starts[parent.item] - problem.starts[stage.kinds[node]]
            for edge in np.flatnonzero(stage.parents == node):
                row, reach = int(stage.rows[edge] + shift), parent.reach * float(stage.chances[edge])
                after = progress.after((parent.item, float(problem.enumeration.outcomes[row])))
                parent.branches.append(step(row, reach, after, int(stage.children[edge])))
            size += len(parent.branches)
        return root

    def _flows(self) -> Iterator[tuple[Ints, Floats]]:
        return zip((stage.kinds for stage in self.stages), reaches(self.stages), strict=True)


def solve(problem: Problem, going: Callable[[int], bool] = lambda _: True) -> Solution:
    """`going` is asked often, with a count of the work so far, whether to search on.

    A search that weighs every item at every belief cannot go deep in a large bank. So unless it ends early, the
    information rule with optimal stopping is worked out too, and the better of the two is the solution.
    """
    search = Search(problem, problem.root, problem.max_items)
    search.run(lambda work: work < _FIRST_WORK and going(work))
    risk, stages = (np.inf, []) if search.proven else by_information(problem, lambda: going(search.work))
    search.run(going)
    if search.high <= risk + TIE:
        risk, stages = search.high, search.stages()
    low = search.low if search.proven else max(search.low, _with_every_item(problem))
    return Solution(problem, stages, risk, min(risk, low), search.proven)


def _with_every_item(problem: Problem) -> float:
    """A lower bound, for a bank whose patterns of outcomes can be listed: one item is paid for, and all are seen."""
    left, patterns = problem.root.left[0], problem.root.weights
    if left @ np.log2(np.diff(problem.starts)) + np.log2(patterns.size) > _PATTERN_BITS:
        return 0
    for kind in np.arange(len(left)).repeat(left):
        patterns = (patterns[:, None] * problem.chances[problem.kind_of_row == kind]).reshape(-1, patterns.shape[1])
    seen = problem.loss.risk_in(problem.enumeration, patterns).sum() + problem.cheapest
    return float(min(seen, problem.risks(problem.root, 0)[1][0]))


def reaches(stages: list[Stage]) -> list[Floats]:
    """For each stage, the `[nodes]` chances of coming there."""
    found = [np.ones(1)]
    for stage, following in pairwise(stages):
        flow = found[-1][stage.parents] * stage.chances
        found.append(np.bincount(stage.children + 1, flow, len(following.kinds) + 1)[1:].astype(np.float64))
    return found
