"""What a document says about which items may be given: those that exclude each other, pilots, and what each covers."""

from collections.abc import Iterable
from typing import TypeVar, cast

import numpy as np

from app.errors import InvalidError, listing
from app.instruments.documents import Document
from app.instruments.kinds.network_document import NetworkDocument
from app.instruments.kinds.poset_documents import PosetDocument, SkillsDocument
from app.instruments.strategies import StrategyInForce
from core.arrays import Floats, Ints
from core.constraints import Constraints
from core.lazy import cached_property
from core.poset.model import PosetModel

D = TypeVar("D", bound=SkillsDocument | PosetDocument)


class BankRules:
    def __init__(self, document: Document) -> None:
        self._codes = {item.id: code for code, item in enumerate(document.items)}
        self._network = isinstance(document, NetworkDocument)
        self.pilots = dict.fromkeys(item.id for item in document.items if item.pilot).keys()
        self.enemies: dict[str, set[str]] = {}
        for item in document.items:
            for other in item.excludes:
                if other not in self._codes or other == item.id:
                    raise InvalidError(f"Item {item.id} excludes {other}, which is no other item of the instrument.")
                self.enemies.setdefault(item.id, set()).add(other)
                self.enemies.setdefault(other, set()).add(item.id)
        if self.pilots and self._network:
            raise InvalidError(f"A network has no pilot items: {listing(self.pilots)}.")

    def must_suit(self, strategy: StrategyInForce) -> None:
        wanted = strategy.constraints
        if unknown := [name for name in (*wanted.start, *wanted.seen) if name not in self._codes]:
            raise InvalidError(f"The strategy names {listing(unknown)}, which the instrument does not have.")
        if unscored := [name for name in wanted.start if name in self.pilots]:
            raise InvalidError(f"A test cannot start with the pilot item {listing(unscored)}.")
        for name in wanted.start:
            if both := self.enemies.get(name, set()).intersection(wanted.start):
                raise InvalidError(f"A test cannot start with both {name} and {min(both)}, which exclude each other.")
        if self._network and (wanted.per_skill or wanted.exposure):
            raise InvalidError("A minimum for each skill and exposure control are for skills and posets.")

    def constraints(self, strategy: StrategyInForce, model: object) -> Constraints:
        wanted = strategy.constraints
        return Constraints(
            start=tuple(self._codes[name] for name in wanted.start),
            withheld=self._coded(self.pilots),
            enemies=self.enemy_table,
            covers=_covers(model) if wanted.per_skill and isinstance(model, PosetModel) else None,
            per_feature=wanted.per_skill,
            variety=wanted.variety,
            seen=self._coded(wanted.seen),
        )

    def _coded(self, names: Iterable[str]) -> Ints:
        return np.array([self._codes[name] for name in names], np.intp)

    @cached_property
    def enemy_table(self) -> Ints | None:
        if not self.enemies:
            return None
        table = np.full((len(self._codes), max(map(len, self.enemies.values()))), -1)
        for name, others in self.enemies.items():
            table[self._codes[name], : len(others)] = self._coded(others)
        return table


def with_pilots_unscored(document: D) -> D:
    """Each pilot item becomes a toss of a coin, so that it can neither move a belief nor keep two states apart."""
    if not any(item.pilot for item in document.items):
        return document
    coin: dict[str, object] = {"guess": 0.5, "slip": 0.5, "response": None}
    if isinstance(document, SkillsDocument):
        coin |= {"skills": [], "model": "dina", "probabilities": None}
    items = [item.model_copy(update=coin) if item.pilot else item for item in document.items]
    return cast(D, document.model_copy(update={"items": items}))


def _covers(model: PosetModel) -> Floats:
    covers = np.zeros((len(model.bank.items), len(model.features)))
    for row, item in zip(covers, model.bank.items, strict=True):
        row[list(item.features)] = 1
    return covers
