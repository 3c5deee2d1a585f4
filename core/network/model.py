"""A network as a model family: its belief is the evidence so far, from which inference follows when asked."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from core.arrays import Bools, Floats, Ints, Seeds
from core.belief import Candidates, Estimate, Label, Statistic, tell_by_halves
from core.enumeration import Enumeration
from core.lazy import cached_property
from core.logs import SAME_ODDS
from core.network.exclusive import OneCondition
from core.network.multiple import AnyConditions, Method
from core.network.network import Evidence, Network
from core.network.posterior import Combination, Inference, Posterior
from core.network.values import surprisal
from core.selection import binary_information, entropy, per_cost, success
from core.stock import Stock

RULED_IN = 0.95
_MOVES = 0.005
"""An item can move a condition if it would remove this share of the uncertainty (entropy) about it."""
_MOST_TIED = 512


class NetworkModel:
    """`method` applies where any number of conditions may be present. With exactly one, inference is always exact."""

    def __init__(self, network: Network, method: Method = "exact") -> None:
        self.network, self.features = network, network.conditions
        self.inference: Inference = OneCondition(network) if network.exclusive else AnyConditions(network, method)
        self.size = 2 * len(network.conditions) + 2 * len(network.items) + self.inference.size
        self._codes = {name: code for code, name in enumerate(network.items)}

    def item_code(self, name: str) -> int:
        return self._codes[name]

    def item_name(self, code: int) -> str:
        return self.network.items[code]

    def prior(self, subjects: int = 1) -> "NetworkBelief":
        stock = Stock.full(subjects, self.network.repeatable, self.network.costs)
        return NetworkBelief(self, self.network.no_evidence(subjects), stock, np.zeros(subjects, np.intp))

    def respond(self, states: Bools, items: Ints, shares: Floats) -> Floats:
        return self.inference.respond(states, items, shares)

    def labels(self, states: Bools) -> list[Label]:
        return [self.estimate([(() if row[-1] else tuple(np.flatnonzero(row)), 1)]).label for row in states]

    @cached_property
    def enumeration(self) -> Enumeration | None:
        """Under a hierarchy findings are not independent given the state, so there is none."""
        return None if self.network.above.nnz else self.inference.enumeration()

    def marked(self, names: Sequence[str]) -> Bools:
        """`[conditions]`."""
        wanted = set(names)
        return np.array([name in wanted for name in self.features])

    def estimate(self, tied: list[Combination]) -> Estimate:
        """One estimate for all of these combinations."""
        sets = [set(on) for on, _ in tied]
        always = set.intersection(*sets)
        holds, undetermined = (
            tuple(self.features[c] for c in sorted(some)) for some in (always, set.union(*sets) - always)
        )
        return Estimate(Label(holds, holds, undetermined), min(1, sum(probability for _, probability in tied)))


@dataclass(frozen=True, eq=False)
class NetworkBelief:
    model: NetworkModel
    evidence: Evidence
    stock: Stock
    conflicts: Ints
    _solved: Posterior | None = None
    _means: dict[Statistic, Floats] = field(default_factory=dict, init=False)

    @cached_property
    def posterior(self) -> Posterior:
        return self._solved or self.model.inference.posterior(self.model.network.counted_once(self.evidence))

    @property
    def exact(self) -> bool:
        return self.posterior.quality.exact

    def tell(self, items: Ints, outcomes: Floats) -> "NetworkBelief":
        network = self.model.network
        evidence = network.added(self.evidence, items, outcomes)
        impossible = (network.implied(evidence)[0] & (evidence.absent > 0)).any(axis=1)
        if network.has_certainties:
            impossible |= ~self.model.inference.possible(network.counted_once(evidence))
        if impossible.any():
            if items.shape[1] > 1:
                return tell_by_halves(self, items, outcomes)
            evidence = network.added(self.evidence, items, np.where(np.asarray(impossible)[:, None], np.nan, outcomes))
        return NetworkBelief(self.model, evidence, self.stock.after(items, outcomes), self.conflicts + impossible)

    def take(self, subjects: Ints) -> "NetworkBelief":
        solved = self.posterior.take(subjects) if "posterior" in vars(self) else None
        return NetworkBelief(
            self.model, self.evidence.take(subjects), self.stock.take(subjects), self.conflicts[subjects], solved
        )

    def limited_to(self, available: Bools) -> "NetworkBelief":
        return replace(self, stock=self.stock.limited_to(available))

    def candidates(self) -> Candidates:
        return self._candidates

    def expect(self, statistic: Statistic) -> Floats:
        if statistic not in self._means:
            self._means[statistic] = self.posterior.expect(statistic)
        return self._means[statistic]

    def information(self) -> Floats:
        scores = binary_information(self)
        if values := self.model.network.values:
            terms = surprisal(self.expect_of_values(success)) - self.expect_of_values(surprisal)
            return values.placed(scores, values.by_finding(terms))
        return scores

    def expect_of_values(self, statistic: Statistic) -> Floats:
        """`[subjects, columns]`: as `expect`, for each value of the findings that have several."""
        [cloud] = self.posterior.clouds()
        assert cloud.values
        return cloud.values.total(statistic, cloud.weights)

    def information_about(self, condition: int) -> Floats:
        """`[subjects, findings]`: the mutual information of each finding with this one condition.

        It rests on inference given the condition's presence, which draws from the posterior might never show.
        """
        chance = self.marginals()[:, [condition]]
        scores = _told_apart(entropy, chance, self.expect(success), self.posterior.success_given(condition))
        if values := self.model.network.values:
            terms = _told_apart(surprisal, chance, self.expect_of_values(success), values.chances[[condition]])
            return values.placed(scores, values.by_finding(terms))
        return scores

    def pressing(self, subjects: Ints) -> Floats:
        """What can move the likeliest can't-miss condition that anything can, of those neither out nor in."""
        marginals, still_open = self.marginals()[subjects], self.candidates().open[subjects]
        unsettled = np.where((marginals >= self.model.network.thresholds) & (marginals < RULED_IN), marginals, 0)
        scores = np.zeros(still_open.shape)
        while unsettled.any():
            turns = np.where(unsettled.any(axis=1), unsettled.argmax(axis=1), -1)
            rows = np.flatnonzero(turns == (condition := int(turns.max())))
            share = self.take(subjects[rows]).information_about(condition) / entropy(marginals[rows, condition, None])
            scores[rows] = np.where(still_open[rows] & (share > _MOVES), share, 0)
            unsettled[rows, condition] = 0
            unsettled[scores.any(axis=1)] = 0
        return per_cost(scores, self.stock.costs)

    def weights(self) -> Floats:
        return self.posterior.weights()

    def marginals(self) -> Floats:
        return self.posterior.marginals

    def confidence(self) -> Floats:
        return self.posterior.confidence

    def decisions(self) -> list[Estimate]:
        decisions = []
        for subject, best in enumerate(self.posterior.likeliest(2)):
            if len(tied := _tied(best)) > 1:
                [best] = self.posterior.take(np.array([subject])).likeliest(8)
                if len(tied := _tied(best)) == 8:
                    tied = _tied(self.posterior.take(np.array([subject])).likeliest(_MOST_TIED)[0])
            decisions.append(self.model.estimate(tied))
        return decisions

    def estimates_of(self, labels: Sequence[Label]) -> list[Estimate]:
        least = np.array([self.model.marked(label.holds) for label in labels])
        most = least | np.array([self.model.marked(label.undetermined) for label in labels])
        return list(map(Estimate, labels, self.posterior.between(least, most).clip(max=1).tolist()))

    def likeliest(self, count: int) -> list[list[Estimate]]:
        return [[self.model.estimate([one]) for one in best] for best in self.posterior.likeliest(count)]

    def draw(self, seeds: Seeds) -> Bools:
        return np.stack([self.posterior.draw(np.random.default_rng(seed)) for seed in seeds], axis=1)

    @cached_property
    def _candidates(self) -> Candidates:
        present, absent = self.model.network.implied(self.evidence)
        candidates = self.stock.candidates()
        return candidates._replace(open=candidates.open & self.model.network.askable & ~present & ~absent)


def _told_apart(uncertainty: Statistic, chance: Floats, overall: Floats, present: Floats) -> Floats:
    """How much less uncertain an outcome is once it is known whether a condition of this chance is present."""
    present = present.clip(0, 1)
    absent = ((overall.clip(0, 1) - chance * present) / (1 - chance).clip(1e-300)).clip(0, 1)
    mixed = chance * present + (1 - chance) * absent
    return np.asarray(uncertainty(mixed) - chance * uncertainty(present) - (1 - chance) * uncertainty(absent))


def _tied(best: list[Combination]) -> list[Combination]:
    return [one for one in best if one[1] >= best[0][1] * (1 - SAME_ODDS)]
