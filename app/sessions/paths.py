"""What the engine says after some responses, worked out once for all who come that way.

An adaptive test is a tree, so the examinees in a hall share their first steps.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache, partial
from threading import Lock
from typing import Any, NamedTuple, TypeVar, cast

from cachetools import LRUCache
from pydantic_core import to_json

from app.instruments.instrument import Instrument
from app.instruments.strategies import StrategyInForce
from app.sessions import views
from app.sessions.views import Offer, Told, View

T = TypeVar("T")

_lock = Lock()
_recent: LRUCache[Hashable, tuple[object, int]] = LRUCache(2**20, getsizeof=lambda kept: kept[1])
"""A unit of size is some 30 bytes."""


class Stored(NamedTuple):
    """A session's strategy, and the text by which its equals are found."""

    strategy: StrategyInForce
    text: bytes


def stored(strategy: Mapping[str, Any]) -> Stored:
    return _parsed(to_json(strategy))


@lru_cache(maxsize=256)
def _parsed(text: bytes) -> Stored:
    return Stored(StrategyInForce.model_validate_json(text), text)


class Path:
    def __init__(self, instrument: Instrument, strategy: Stored, responses: Sequence[Told]) -> None:
        self._instrument, self._strategy, self._responses = instrument, strategy.strategy, responses
        self._key = instrument, strategy.text, tuple((one.item, one.outcome, one.presenting) for one in responses)

    def offer(self, seed: int, void: Sequence[str]) -> Offer:
        instrument, strategy, wanted = self._instrument, self._strategy, self._strategy.constraints
        ask = partial(views.ask, instrument, strategy, seed, self._responses, void)
        by_chance = strategy.select == "random" or wanted.variety or wanted.exposure or instrument.bank_rules.pilots
        return ask() if by_chance else self._once(("offer", *void), ask)

    def view(self, offer: Offer, step: int) -> View:
        known = self._once(
            ("view", offer.reason), lambda: views.view(self._instrument, self._strategy, self._responses, offer, step)
        )
        return known.model_copy(update={"next": offer.next, "step": step})

    def _once(self, question: Hashable, work: Callable[[], T]) -> T:
        with _lock:
            kept = _recent.get((question, self._key))
        if kept is None:
            kept = work(), 120 + 3 * len(self._responses) + 6 * len(self._instrument.names)
            with _lock:
                _recent[question, self._key] = kept
        return cast(T, kept[0])
