"""Other libraries' posteriors. `python -m benchmarks.network_solvers NAME` times one, from JSON to JSON.

It runs in the peers' own environment, and so imports nothing of Ascertain's.
"""

import json
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.timing import warm_median

Case = list[tuple[int, int]]
"""Findings with their outcomes."""
Solver = Callable[[Case], ArrayLike]

_SETTLED = 0.01
_ROUNDS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48)
_DAMPINGS = (0.0, 0.5)


class Problem(NamedTuple):
    priors: list[float]
    leaks: list[float]
    links: list[list[tuple[int, float]]]
    """For each finding, its conditions with their links."""
    cases: list[Case]


def pyagrum(problem: Problem) -> Solver:
    agrum: Any = import_module("pyagrum")
    network = agrum.BayesNet()
    conditions = [network.add(f"c{number}", 2) for number in range(len(problem.priors))]
    for condition, prior in zip(conditions, problem.priors, strict=True):
        network.cpt(condition).fillWith([1 - prior, prior])
    for number, (leak, links) in enumerate(zip(problem.leaks, problem.links, strict=True)):
        finding = network.addNoisyORCompound(agrum.LabelizedVariable(f"f{number}", "", 2), leak)
        for cause, link in links:
            # pyAgrum's weight is the chance of the finding with that cause alone, the leak included.
            network.addWeightedArc(conditions[cause], finding, 1 - (1 - link) * (1 - leak))

    def solve(case: Case) -> ArrayLike:
        inference = agrum.LazyPropagation(network)
        inference.setTargets(set(conditions))
        inference.setEvidence({f"f{finding}": outcome for finding, outcome in case})
        return [inference.posterior(condition)[1] for condition in conditions]

    return solve


def pgmpy(problem: Problem) -> Solver:
    """Variable elimination, asked only about the conditions that are linked to a known finding."""
    table = import_module("pgmpy.factors.discrete").TabularCPD
    arcs = [(f"c{cause}", f"f{number}") for number, links in enumerate(problem.links) for cause, _ in links]
    network = import_module("pgmpy.models").DiscreteBayesianNetwork(arcs)
    network.add_nodes_from(f"c{number}" for number in range(len(problem.priors)))
    network.add_cpds(*(table(f"c{number}", 2, [[1 - prior], [prior]]) for number, prior in enumerate(problem.priors)))
    for number, (leak, links) in enumerate(zip(problem.leaks, problem.links, strict=True)):
        absent = (1 - leak) * np.prod(list(product(*((1, 1 - link) for _, link in links))), axis=1)
        causes = [f"c{cause}" for cause, _ in links]
        network.add_cpds(table(f"f{number}", 2, [absent, 1 - absent], causes, [2] * len(causes)))
    inference = import_module("pgmpy.inference").VariableElimination(network)

    def solve(case: Case) -> ArrayLike:
        evidence, marginals = {f"f{finding}": outcome for finding, outcome in case}, list(problem.priors)
        for cause in {cause for finding, _ in case for cause, _ in problem.links[finding]}:
            marginals[cause] = inference.query([f"c{cause}"], evidence, show_progress=False).values[1]
        return marginals

    return solve


def pgmax(problem: Problem) -> Solver:
    """Loopy belief propagation, compiled once, and started from the messages that it has before any evidence.

    It gets the fewest rounds, damped or not, that bring most cases within 0.01 of where a long run ends.
    """
    jax: Any = import_module("jax")
    propagation, unknown, conditions, findings = _factor_graph(problem)

    @jax.jit  # type: ignore[untyped-decorator]
    def run(start: Any, evidence: Any, rounds: int, damping: float) -> Any:
        told = propagation.update(start, evidence_updates={findings: evidence})
        ended = jax.lax.fori_loop(0, rounds, lambda _, arrays: propagation.run(arrays, 1, damping), told)
        return ended, jax.nn.softmax(propagation.get_beliefs(ended)[conditions])[:, 1]

    nothing = np.zeros((len(problem.leaks), 2), np.float32)
    ready, _ = run(unknown, nothing, 4, 0.0)

    def solve(rounds: int, damping: float, case: Case) -> ArrayLike:
        evidence = nothing.copy()
        for finding, outcome in case:
            evidence[finding, 1 - outcome] = -20
        return np.asarray(run(ready, evidence, rounds, damping)[1])

    longest = partial(solve, 2 * _ROUNDS[-1], _DAMPINGS[-1])
    ends = np.array([longest(case) for case in problem.cases])
    for shorter in (partial(solve, *setting) for setting in product(_ROUNDS, _DAMPINGS)):
        if np.median(abs(ends - [shorter(case) for case in problem.cases]).max(axis=1)) < _SETTLED:
            return shorter
    return longest


def _factor_graph(problem: Problem) -> tuple[Any, Any, Any, Any]:
    """A finding is the OR of variables that say whether each link, or its leak, acted.

    The leak is in two halves, as PGMax gives NaN where all the parents of an OR but one are very unlikely.
    """
    fgraph, fgroup, infer, vgroup = (import_module(f"pgmax.{name}") for name in ("fgraph", "fgroup", "infer", "vgroup"))
    causes, links = zip(*(link for own in problem.links for link in own), strict=True)
    halves = (1 - np.sqrt(np.subtract(1, problem.leaks))).repeat(2)
    sizes = len(problem.priors), len(links), len(halves), len(problem.leaks)
    groups = [vgroup.NDVarArray(num_states=2, shape=(size,)) for size in sizes]
    conditions, acted, leaked, findings = (group[:] for group in groups)

    def logs(chances: ArrayLike) -> Any:
        return np.log(np.column_stack([np.subtract(1, chances), chances]).clip(1e-9))

    graph, each = fgraph.FactorGraph(groups), iter(acted)
    pairs = [[conditions[cause], own] for cause, own in zip(causes, acted, strict=True)]
    graph.add_factors(fgroup.PairwiseFactorGroup(pairs, np.stack([logs(np.zeros(len(links))), logs(links)], axis=1)))
    ors = [
        [*islice(each, len(own)), *leaked[2 * at : 2 * at + 2], findings[at]] for at, own in enumerate(problem.links)
    ]
    graph.add_factors(fgroup.ORFactorGroup(ors))
    propagation = infer.BP(graph.bp_state, temperature=1.0)
    unknown = propagation.init(evidence_updates={groups[0]: logs(problem.priors), groups[2]: logs(halves)})
    return propagation, unknown, groups[0], groups[3]


SOLVERS = {"pyAgrum": pyagrum, "pgmpy": pgmpy, "PGMax": pgmax}


def main(name: str) -> None:
    problem = Problem(*json.load(sys.stdin))
    if find_spec(name.lower()):
        found, seconds = warm_median(SOLVERS[name](problem), problem.cases)
        print(json.dumps([np.array(found).tolist(), seconds]))


if __name__ == "__main__":
    main(sys.argv[1])
