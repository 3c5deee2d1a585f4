"""An instrument ready for use: a document with its model and its strategies.

The engine for networks is imported only when one is met, as SciPy would double the start-up time of a command.
"""

import math
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from threading import Condition, Lock
from typing import Self

from cachetools import LRUCache, cached

from app.errors import InvalidError, listing
from app.instruments import engines, plans, strategies
from app.instruments.bank_rules import BankRules, with_pilots_unscored
from app.instruments.documents import Document
from app.instruments.kinds import losses, pools, posets
from app.instruments.kinds.base import Item
from app.instruments.kinds.network_document import NetworkDocument
from app.instruments.kinds.pooling_document import PoolingDocument
from app.instruments.kinds.poset_documents import ScoredItem
from app.instruments.outcomes import is_binary
from app.instruments.strategies import Inference, StrategyChoice, StrategyInForce
from app.wording import spoken
from core.belief import Model
from core.errors import ModelError
from core.lazy import cached_property
from core.losses import Loss
from core.pooling.rounds import Procedure
from core.progress import Progress, Response, as_round
from core.stopping import MAX_ITEMS
from core.strategy import Strategy

_CACHED_NUMBERS = 2**23
_OVERHEAD = 2000
"""What a cached belief takes besides its arrays, in numbers."""


class Instrument:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.network = document if isinstance(document, NetworkDocument) else None
        self.pooling = pools.Pooling(document) if isinstance(document, PoolingDocument) else None
        self.items: dict[str, Item] = {item.id: item for item in document.items}
        self.factors = {factor.id: factor for factor in self.network.factors} if self.network else {}
        self.names = {feature.id: feature.name or spoken(feature.id) for feature in document.features}
        self.rules = strategies.NETWORK_RULES if self.network else strategies.POSET_RULES
        self.strategy = strategies.DEFAULT
        if self.network:
            self.strategy = strategies.EXCLUSIVE_DEFAULT if self.network.exclusive else strategies.NETWORK_DEFAULT
        if self.pooling:
            self.names = {feature.id: feature.name or feature.id for feature in document.features}
            self.rules, self.strategy = strategies.POOLING_RULES, strategies.POOLING_DEFAULT
        self.bank_rules, self.size_if_built = BankRules(document), math.inf
        self._usual_stop = self.strategy.stop
        self.strategy = self._resolved(document.strategy)

    @property
    def model(self) -> Model:
        """Built when first needed, which a list of sessions never does."""
        return self.model_for(self.strategy)

    def model_for(self, strategy: StrategyInForce) -> Model:
        model = _model(self, strategy.inference)
        self.size_if_built = model.size
        return model

    def verified(self) -> Self:
        """Raises the faults that show only when the model is built: a cycle, a size past the limits."""
        if not self.pooling or "loss" in self.document.model_fields_set:
            _ = self.loss
        self.strategy_with(None)
        return self

    def strategy_with(self, choice: StrategyChoice | None, before: StrategyInForce | None = None) -> StrategyInForce:
        """A plan or exposure control is worked out now, so that one out of reach is refused before any test begins."""
        strategy = self._resolved(choice, before)
        if self.pooling:
            self.procedure(strategy)
        elif strategy.select == "optimal" or strategy.constraints.exposure:
            self.engine(strategy)
        return strategy

    def _resolved(self, choice: StrategyChoice | None, before: StrategyInForce | None = None) -> StrategyInForce:
        before = before or self.strategy
        strategy = before.for_batch(choice) if self.pooling else before.but(choice, self._usual_stop)
        if strategy.select not in self.rules:
            suited = listing(self.rules, len(self.rules))
            raise InvalidError(f"The rule {strategy.select} does not suit this instrument. Its rules are {suited}.")
        if strategy.target and strategy.target not in self.names:
            raise InvalidError(
                f"The instrument has no condition {strategy.target!r}.{_hint(strategy.target, self.names)}"
            )
        if strategy.inference != "exact" and (not self.network or self.network.exclusive):
            raise InvalidError("Only a network with any number of conditions has a choice of inference.")
        strategy.must_suit(batch=bool(self.pooling))
        self.bank_rules.must_suit(strategy)
        return strategy

    def engine(self, strategy: StrategyInForce) -> Strategy:
        self.must_not_be_a_batch("Testing item by item")
        return engines.build(self, strategy)

    def procedure(self, strategy: StrategyInForce) -> Procedure:
        """What `engine` is to the other kinds, for a batch."""
        planned, most = strategy.select in strategies.PLANNED, strategy.stop.max_items or MAX_ITEMS
        return pools.procedure_of(strategy, plans.rule(self, self.model, strategy.select, most) if planned else None)

    def must_not_be_a_batch(self, what: str) -> None:
        if self.pooling:
            raise InvalidError(f"{what} does not suit a batch of specimens, which is tested in rounds of pools.")

    @cached_property
    def loss(self) -> Loss:
        return losses.build(self.document.loss, self.model)

    @cached_property
    def calibrated(self) -> bool:
        defaults = any(isinstance(item, ScoredItem) and item.on_defaults for item in self.items.values())
        return not (defaults or self.document.uncalibrated)

    @cached_property
    def all_binary(self) -> bool:
        return all(map(is_binary, self.items.values()))

    @property
    def has_questions(self) -> bool:
        return any(item.question for item in self.items.values())

    def item(self, name: str | Sequence[str]) -> Item:
        """A factor is told as an item is. A pool's specimens can be given in any order."""
        if self.pooling:
            return Item.model_construct(id=self.pooling.name_of(self.pooling.pool(name)), repeatable=True)
        if not isinstance(name, str):
            raise InvalidError("Give the item's id as text. A list is a pool, for a batch of specimens.")
        if name in self.factors:
            return Item(id=name)
        if name not in self.items:
            raise InvalidError(f"The instrument has no item {name!r}.{_hint(name, self.items)}")
        return self.items[name]

    def is_scored(self, name: str) -> bool:
        """Neither a factor nor a pilot item is evidence."""
        return name in self.items and not self.items[name].pilot

    def title_of(self, item: str) -> str:
        """What people call a finding, a factor or a pool."""
        if self.pooling:
            return " + ".join(self.pooling.ids(self.pooling.pool(item)))
        return getattr(self.factors.get(item) or self.items[item], "name", "") or spoken(item)


def progress_after(model: Model, presenting: Sequence[Response], responses: Sequence[Response]) -> Progress:
    """Where these responses lead: one step on from the cache, or else all the way from the prior."""
    first, told = tuple(presenting), tuple(responses)
    with _lock:
        known = _recent.get((model, first, told)) or _recent.get((model, first, told[:-1]))
    progress = known[0] if known else Progress.start(model)
    if first and not known:
        progress = progress.presented(*as_round(first))
    if progress.given < len(told):
        progress = progress.after(*told[progress.given :])
    with _lock:
        _recent[model, first, told] = progress, model.size + 3 * len(told) + _OVERHEAD
    return progress


@cached(LRUCache(_CACHED_NUMBERS, lambda model: max(model.size, _CACHED_NUMBERS // 64)), condition=Condition())
def _model(instrument: Instrument, inference: Inference) -> Model:
    if isinstance(instrument.document, PoolingDocument):
        assert instrument.pooling
        return instrument.pooling.whole()
    try:
        if not isinstance(instrument.document, NetworkDocument):
            return posets.build(with_pilots_unscored(instrument.document))
        from app.instruments.kinds import networks

        return networks.build(instrument.document, inference)
    except ModelError as error:
        raise InvalidError(str(error)) from None


def _hint(name: str, known: Iterable[str]) -> str:
    return "".join(f" Did you mean {near}?" for near in get_close_matches(name, known, 1, 0.75))


_lock = Lock()
_recent: LRUCache[object, tuple[Progress, int]] = LRUCache(_CACHED_NUMBERS, getsizeof=lambda entry: entry[1])
