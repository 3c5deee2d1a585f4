"""From a `network` document to the engine's model, and what its author should know."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np
from scipy.sparse import csr_array

from app.instruments.kinds.base import Weaknesses
from app.instruments.kinds.network_document import Finding, NetworkDocument
from core.arrays import Floats
from core.logs import log_of
from core.network.hierarchy import ancestors, passed_both_ways
from core.network.model import NetworkModel
from core.network.multiple import Method
from core.network.network import Network, with_data
from core.network.values import Values

LEAK, EXCLUSIVE_LEAK = 0.01, 0.001
HIGHEST_DEFAULT_PRIOR = 0.1
_COUNTABLE = 2**1000


def build(document: NetworkDocument, method: Method) -> NetworkModel:
    """The factors come after the findings, as items that are never asked."""
    conditions, findings, factors = document.conditions, document.items, document.factors
    names = [*(finding.id for finding in findings), *(factor.id for factor in factors)]
    ids, padding = [condition.id for condition in conditions], len(factors)
    prior, leak = _defaults(document)
    above = ancestors({finding.id: finding.implies for finding in findings} | {factor.id: [] for factor in factors})
    links = csr_array(_matrix([*(finding.links for finding in findings), *[{}] * padding], ids).T)
    links.eliminate_zeros()
    odds = _matrix([condition.factors for condition in conditions], names)
    leaks = _filled([finding.leak for finding in findings] + [0.5] * padding, leak)
    network = Network(
        conditions=tuple(ids),
        items=tuple(names),
        priors=_filled([condition.prior for condition in conditions], prior),
        leaks=leaks,
        links=passed_both_ways(links, above, leaks),
        log_factors=with_data(odds, log_of(odds.data)),
        above=above,
        costs=_filled([finding.cost for finding in findings] + [0] * padding, 1),
        repeatable=np.array([finding.repeatable for finding in findings] + [False] * padding, np.bool_),
        askable=np.arange(len(names)) < len(findings),
        thresholds=_filled([condition.cant_miss for condition in conditions], math.nan),
        exclusive=document.exclusive,
        unlisted=document.unlisted,
        values=_values(findings, ids),
    )
    return NetworkModel(network, method)


def states(model: NetworkModel) -> int | None:
    """Conditions with the same links can only be counted, and those with none not even that."""
    twins = _twins(model.network)
    if model.network.exclusive:
        return len(twins) + (model.network.unlisted > 0)
    count = math.prod(len(names) + 1 for links, names in twins.items() if links)
    return count if count < _COUNTABLE else None


def weaknesses(document: NetworkDocument, model: NetworkModel) -> Weaknesses:
    network, (prior, leak) = model.network, _defaults(document)
    twins = _twins(network)
    yield "Conditions with no finding", twins.get(b"", [])
    yield "Conditions with the same links", [" = ".join(names) for links, names in twins.items() if links and names[1:]]
    if not network.above.nnz:  # Most terms of an ontology are there only to be searched for.
        unlinked = network.askable & (np.diff(network.links_by_item.indptr) == 0)
        unlinked[[code for code, item in enumerate(document.items) if item.distributions]] = False
        yield "Findings with no link, which tell nothing", compress(network.items, unlinked)
    yield (
        "Findings with a link of exactly 1 or a leak of exactly 0 or 1, where one entry rules conditions out for good",
        [item.id for item in document.items if item.leak in (0, 1) or 1 in item.links.values()],
    )
    valued = [item for item in document.items if item.values]
    yield (
        "Findings with a value of chance exactly 0, where one entry rules conditions out for good",
        [item.id for item in valued if any(0 in one.values() for one in (item.default, *item.distributions.values()))],
    )
    yield (
        "Findings with no default, whose values are equally likely under the other conditions",
        [item.id for item in valued if not item.default and len(item.distributions) < len(document.conditions)],
    )
    if not document.exclusive:
        without = [condition.id for condition in document.conditions if condition.prior is None]
        yield f"Conditions with no prior, which get {prior:.2g}", _all_or(without, len(document.conditions))
    without = [item.id for item in document.items if item.leak is None and not item.values]
    yield f"Findings with no leak, which get {leak}", _all_or(without, len(document.items))


def _all_or(names: list[str], total: int) -> list[str]:
    return ["all"] if len(names) == total > 1 else names


def _defaults(document: NetworkDocument) -> tuple[float, float]:
    """The prior and the leak: a subject is expected to have about one condition."""
    return min(HIGHEST_DEFAULT_PRIOR, 1 / len(document.conditions)), EXCLUSIVE_LEAK if document.exclusive else LEAK


def _filled(values: Sequence[float | None], default: float) -> Floats:
    return np.array([default if value is None else value for value in values], np.float64)


def _values(findings: Sequence[Finding], conditions: Sequence[str]) -> Values | None:
    valued = {code: finding for code, finding in enumerate(findings) if finding.values}
    if not valued:
        return None
    place = {name: index for index, name in enumerate(conditions)}
    starts = np.cumsum([0, *(len(finding.values) for finding in valued.values())])
    default = np.concatenate([_completed(finding.default, finding.values) for finding in valued.values()])
    chances = np.tile(default, (len(conditions), 1))
    for finding, first, last in zip(valued.values(), starts, starts[1:], strict=False):
        for condition, given in finding.distributions.items():
            chances[place[condition], first:last] = _completed(given, finding.values)
    return Values(np.array([*valued], np.intp), starts, chances, default)


def _completed(given: Mapping[str, float], values: Sequence[str]) -> Floats:
    """A value that is left out is never impossible, even if no chance remains for it."""
    share = (1 - sum(given.values())) / max(1, len(values) - len(given))
    chances = _filled([given.get(value) for value in values], max(share, min(EXCLUSIVE_LEAK, 0.01 / len(values))))
    return np.asarray(chances / chances.sum())


def _matrix(rows: Sequence[Mapping[str, float]], columns: Sequence[str]) -> csr_array:
    place = {name: index for index, name in enumerate(columns)}
    data = np.array([value for row in rows for value in row.values()], np.float64)
    indices = np.array([place[name] for row in rows for name in row], np.intp)
    return csr_array((data, indices, np.cumsum([0, *map(len, rows)])), shape=(len(rows), len(columns)))


def _twins(network: Network) -> dict[bytes, list[str]]:
    links, twins = network.links.sorted_indices(), defaultdict(list)
    for place, (name, first, last) in enumerate(zip(network.conditions, links.indptr, links.indptr[1:], strict=False)):
        key = links.indices[first:last].tobytes() + links.data[first:last].tobytes()
        if (values := network.values) and (values.chances[place] != values.default).any():
            key += values.chances[place].tobytes()
        twins[key].append(name)
    return twins
