"""An instrument ready for use: a document with its model."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from threading import Condition, Lock
from typing import Self

from cachetools import LRUCache, cached

from app.errors import InvalidError
from app.instruments import posets, strategies
from app.instruments.documents import Document, Item, SkillsDocument
from core.errors import ModelError
from core.poset.model import PosetModel
from core.progress import Progress, Response

_CACHED_NUMBERS = 2**23
_OVERHEAD = 500
"""What a cached belief takes besides its arrays, in numbers."""


class Instrument:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.items: dict[str, Item] = {item.id: item for item in document.items}
        self.names = {feature.id: feature.name or _spoken(feature.id) for feature in document.features}
        self.strategy = strategies.DEFAULT.but(document.strategy)

    @property
    def model(self) -> PosetModel:
        """Built when first needed, which a list of sessions never does."""
        return _model(self)

    def verified(self) -> Self:
        """Raises the faults that show only when the model is built: a cycle, a size past the limits."""
        _model(self)
        return self

    @property
    def has_questions(self) -> bool:
        return any(item.question for item in self.items.values())

    def item(self, name: str) -> Item:
        if name not in self.items:
            hint = "".join(f" Did you mean {near}?" for near in get_close_matches(name, self.items, 1, 0.75))
            raise InvalidError(f"The instrument has no item {name!r}.{hint}")
        return self.items[name]

    def progress(self, responses: Sequence[Response]) -> Progress:
        """Where these responses lead: one step on from the cache, or else all the way from the prior."""
        told = tuple(responses)
        with _lock:
            known = _recent.get((self, told)) or _recent.get((self, told[:-1]))
        progress = (known[0] if known else None) or Progress.start(self.model)
        if progress.given < len(told):
            progress = progress.after(*told[progress.given :])
        with _lock:
            _recent[self, told] = progress, self.model.size + 3 * len(told) + _OVERHEAD
        return progress


@cached(LRUCache(_CACHED_NUMBERS, lambda model: max(model.size, _CACHED_NUMBERS // 64)), condition=Condition())
def _model(instrument: Instrument) -> PosetModel:
    document = instrument.document
    try:
        return posets.skills_model(document) if isinstance(document, SkillsDocument) else posets.poset_model(document)
    except ModelError as error:
        raise InvalidError(str(error)) from None


def _spoken(name: str) -> str:
    """`borrow_from_whole` reads better as "Borrow from whole"; any other id stays as it is."""
    return name.replace("_", " ").capitalize() if re.fullmatch(r"[a-z]+(_[a-z]+)+", name) else name


_lock = Lock()
_recent: LRUCache[tuple[Instrument, tuple[Response, ...]], tuple[Progress, int]] = LRUCache(
    _CACHED_NUMBERS, getsizeof=lambda entry: entry[1]
)
