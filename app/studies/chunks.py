"""Subjects cut into chunks that any worker can test. The cut depends on the study alone, and so do the results."""

import json
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeVar

from app.files.responses import Recorded
from app.instruments.documents import as_json, parse
from app.instruments.instrument import Instrument
from app.instruments.strategies import StrategyInForce
from app.studies.workers import Workers
from core import simulation
from core.arrays import Bools, Floats, Seeds
from core.lazy import cached_property
from core.progress import seeds_for
from core.simulation import Trial

T = TypeVar("T")
Report = Callable[[float], None]
"""Told what share of the work is done."""

_CHUNKS = 32
_FEWEST_INFERRED = 4
"""Where each subject takes an inference of their own, nothing is lost by small chunks."""


class Chunk(NamedTuple):
    seeds: Seeds
    outcomes: Floats | None = None
    """Without them, the subjects are simulated."""
    presenting: Bools | None = None
    truth: Sequence[Sequence[str]] | None = None

    def trials(
        self, instrument: Instrument, strategy: StrategyInForce, marginals: bool = False, detail: bool = False
    ) -> list[Trial]:
        model, engine = instrument.model_for(strategy), instrument.engine(strategy)
        if self.outcomes is None:
            return list(simulation.simulate(model, engine, len(self.seeds), self.seeds, detail))
        return list(simulation.replay(model, engine, self.outcomes, self.seeds, self.presenting, marginals, detail))


class Cohort(NamedTuple):
    instrument: Instrument
    subjects: int | Recorded
    """How many to simulate, or their responses."""
    seed: int

    @property
    def size(self) -> int:
        return self.subjects if isinstance(self.subjects, int) else len(self.subjects.subjects)

    def map(
        self, work: Callable[[Instrument, Chunk], T], workers: Workers, report: Report, fewest: int = 1024
    ) -> Iterator[T]:
        """`work` must be picklable. A chunk has `fewest` subjects if the engine takes so many at a time."""
        chunks = list(self._chunks(fewest))
        with closing(workers.map(partial(_do, work, _Parcel(self.instrument)), chunks)) as results:
            for done, result in enumerate(results, 1):
                report(done / len(chunks))
                yield result

    def _chunks(self, fewest: int) -> Iterator[Chunk]:
        network, who, seeds = self.instrument.network, self.subjects, seeds_for(self.seed, self.size)
        fewest = _FEWEST_INFERRED if network and not network.exclusive else fewest
        size = min(simulation.batch_size(self.instrument.model), max(fewest, -(-self.size // _CHUNKS)))
        for first in range(0, self.size, size):
            part = slice(first, first + size)
            if isinstance(who, int):
                yield Chunk(seeds[part])
            else:
                yield Chunk(seeds[part], who.outcomes[part], who.presenting[part], who.truth and who.truth[part])


class _Parcel:
    """An instrument that travels as its document, from which each worker builds it once."""

    def __init__(self, instrument: Instrument) -> None:
        self.instrument = instrument

    @cached_property
    def _packed(self) -> bytes:
        return zlib.compress(json.dumps(as_json(self.instrument.document)).encode(), 1)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpacked, (self._packed,)


@lru_cache(maxsize=2)
def _unpacked(packed: bytes) -> _Parcel:
    parcel = _Parcel(Instrument(parse(json.loads(zlib.decompress(packed)))))
    parcel._packed = packed
    return parcel


def _do(work: Callable[[Instrument, Chunk], T], parcel: _Parcel, chunk: Chunk) -> T:
    return work(parcel.instrument, chunk)
