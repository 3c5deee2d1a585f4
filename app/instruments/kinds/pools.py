"""From a `pooling` document to the engine's batch, its pools and its procedure, and what its author should know."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from app.errors import InvalidError, listing
from app.instruments.kinds.base import Weaknesses
from app.instruments.kinds.pooling_document import PoolingDocument
from app.instruments.strategies import PLANNED, POOLING_DEFAULT, StrategyInForce
from core.errors import ModelError
from core.lazy import cached_property
from core.pooling.batch import Batch, Pool
from core.pooling.calls import Thresholds
from core.pooling.model import MAX_SPECIMENS, SEPARATOR, Assay, PoolModel
from core.pooling.rounds import MAX_ROUNDS, Procedure
from core.poset.selection import RULES
from core.selection import Rule
from core.stopping import MAX_ITEMS

MAX_PLANNED = 10
"""The most specimens whose states and pools can be written out for the planner."""
_NO_SAVING = 0.3


class Pooling:
    """Within the application a pool is named by its specimens' ids, in the batch's order, with commas between."""

    def __init__(self, document: PoolingDocument) -> None:
        self.document, self.assay = document, Assay(**dict(document.assay))
        self.specimens = tuple(specimen.id for specimen in document.specimens)
        self._places = {name: place for place, name in enumerate(self.specimens)}

    @cached_property
    def batch(self) -> Batch:
        return Batch(self.specimens, np.array([specimen.prior for specimen in self.document.specimens]), self.assay)

    def whole(self) -> PoolModel:
        """One model of all the specimens, for the planner."""
        if len(self.specimens) > MAX_PLANNED:
            raise InvalidError(
                f"Plans and losses are for batches of up to {MAX_PLANNED} specimens, and this has "
                f"{len(self.specimens):,}. The rule information suits a batch of any size."
            )
        return PoolModel.independent(self.specimens, self.batch.priors, self.assay)

    def pool(self, item: str | Sequence[str]) -> Pool:
        """From a name or a list of ids, in any order. One that cannot be run is refused."""
        ids = [name.strip() for name in (item.split(SEPARATOR) if isinstance(item, str) else item)]
        if not any(ids):
            raise InvalidError("A pool needs at least one specimen.")
        if unknown := [repr(name[:200]) for name in ids if name not in self._places]:
            raise InvalidError(f"The batch has no specimen {listing(unknown)}.")
        if repeated := [name for name, count in Counter(ids).items() if count > 1]:
            raise InvalidError(f"The pool lists {listing(repeated)} more than once.")
        if len(ids) > self.assay.max_pool:
            raise InvalidError(f"The pool has {len(ids)} specimens, and the assay takes at most {self.assay.max_pool}.")
        pool = tuple(sorted(self._places[name] for name in ids))
        try:
            self.batch.coded(pool)
        except ModelError as error:
            raise InvalidError(str(error)) from None
        return pool

    def ids(self, pool: Pool) -> list[str]:
        return [self.specimens[place] for place in pool]

    def name_of(self, pool: Pool) -> str:
        return SEPARATOR.join(self.ids(pool))

    @property
    def largest(self) -> int:
        """The size of the largest pool that the assay and the batch allow, blocks aside."""
        return min(self.assay.max_pool, len(self.specimens))

    @property
    def pools(self) -> int:
        """How many different ones there can be."""
        sizes = range(1, min(self.assay.max_pool, MAX_SPECIMENS) + 1)
        return sum(math.comb(len(block), size) for block in self.batch.blocks for size in sizes)

    def weaknesses(self) -> Weaknesses:
        specimens, assay = self.document.specimens, self.assay
        yield (
            "Specimens with a prior of exactly 0 or 1, which is moved by a millionth so that they are tested",
            [specimen.id for specimen in specimens if specimen.prior in (0, 1)],
        )
        yield (
            f"Specimens with a prior over {_NO_SAVING}, for which pooling saves next to nothing",
            [specimen.id for specimen in specimens if specimen.prior > _NO_SAVING],
        )
        yield (
            "The assay is taken never to err, so one wrong result would stand, as these are exactly 1",
            [name for name in ("sensitivity", "specificity") if getattr(assay, name) == 1],
        )
        if (block := max(map(len, self.batch.blocks))) < self.largest:
            yield (
                "The batch is pooled in separate blocks, so the largest pool is under max_pool",
                [f"{block} specimens"],
            )


def thresholds_of(strategy: StrategyInForce) -> Thresholds:
    stop, usual = strategy.stop, Thresholds()
    return Thresholds(stop.probability or usual.probability, stop.miss or usual.miss, strategy.constraints.confirm)


def procedure_of(strategy: StrategyInForce, planner: Rule | None) -> Procedure:
    stop, constraints = strategy.stop, strategy.constraints
    return Procedure(
        select=RULES[POOLING_DEFAULT.select if strategy.select in PLANNED else strategy.select],
        thresholds=thresholds_of(strategy),
        max_rounds=stop.max_rounds or MAX_ROUNDS,
        max_aliquots=constraints.max_aliquots or MAX_ITEMS,
        pools_a_round=constraints.pools_a_round or MAX_ITEMS,
        max_pools=stop.max_items or MAX_ITEMS,
        planner=planner,
    )
