"""The exact Bayes risk of each rule on random small posets. `python -m benchmarks.planning` prints the table."""

import time
from statistics import fmean

import numpy as np

from core.losses import ZeroOne
from core.planning.problem import Problem
from core.planning.risk import bayes_risk
from core.planning.rules import lookahead
from core.planning.solution import solve
from core.poset.items import Item
from core.poset.model import PosetModel
from core.poset.selection import RULES
from core.poset.space import explicit_poset
from core.progress import Progress, seeds_for
from core.stopping import Stopping
from core.strategy import Strategy

POSETS, MAX_ITEMS = 100, 8
HALVING, INFORMATION = "Halving, with optimal stopping", "Information, with optimal stopping"
LOOKAHEAD, OPTIMUM = "Lookahead", "The optimum"


def random_problem(seed: int) -> Problem:
    """Four to seven states, with a repeatable experiment for each above the bottom."""
    random = np.random.default_rng(seed)
    states, cost = int(random.integers(4, 8)), random.uniform(0.005, 0.04)
    order = {
        str(state): [str(low) for low in range(state) if not low or random.random() < 0.35] for state in range(states)
    }
    space = explicit_poset(order)
    items = [
        Item(name, space.rows([name]), "all", (random.uniform(0.05, 0.25), random.uniform(0.75, 0.95)), True, cost)
        for name in list(order)[1:]
    ]
    return Problem(PosetModel(space, items, random.dirichlet(np.full(states, 2))), ZeroOne(), MAX_ITEMS)


def risks(problem: Problem) -> dict[str, float]:
    solution, limit = solve(problem), Stopping(max_items=MAX_ITEMS)
    assert solution.proven
    planned = Strategy(lookahead(problem), Stopping(max_items=MAX_ITEMS, cost=True))
    return {
        HALVING: bayes_risk(problem, Strategy(RULES["halving"], limit), optimal_stopping=True).high,
        INFORMATION: bayes_risk(problem, Strategy(RULES["information"], limit), optimal_stopping=True).high,
        LOOKAHEAD: bayes_risk(problem, planned).high,
        OPTIMUM: solution.risk,
    }


def gap_closed(results: list[dict[str, float]]) -> float:
    """The share of the way from information with optimal stopping to the optimum that lookahead goes."""
    saved = sum(own[INFORMATION] - own[LOOKAHEAD] for own in results)
    return saved / sum(own[INFORMATION] - own[OPTIMUM] for own in results)


def _seconds_to_plan(problem: Problem) -> float:
    started = time.process_time()
    lookahead(problem)(Progress.start(problem.model), seeds_for(0))
    return time.process_time() - started


def main() -> None:
    started = time.perf_counter()
    results = [risks(random_problem(seed)) for seed in range(POSETS)]
    print("| Strategy | Mean Bayes risk | Above the optimum: mean | worst | Optimal on |\n|---|--:|--:|--:|--:|")
    for name in results[0]:
        excess = [abs(own[name] / own[OPTIMUM] - 1) for own in results]
        risk, optimal = fmean(own[name] for own in results), sum(share < 1e-8 for share in excess)
        print(f"| {name} | {risk:.5f} | {fmean(excess):.2%} | {max(excess):.2%} | {optimal} of {POSETS} |")
    first_steps = [_seconds_to_plan(random_problem(seed)) for seed in range(POSETS)]
    print(
        f"\nLookahead's first step takes {1e3 * fmean(first_steps):.1f} ms, and at most {1e3 * max(first_steps):.1f}."
    )
    print(f"It closes {gap_closed(results):.0%} of the gap. Took {time.perf_counter() - started:.0f} s.")


if __name__ == "__main__":
    main()
