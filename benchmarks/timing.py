"""What every benchmark reports."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple, TypeVar

T = TypeVar("T")
U = TypeVar("U")

DATA, HPO = (Path(folder) if (folder := os.environ.get(name)) else None for name in ("ASCERTAIN_DATA", "ASCERTAIN_HPO"))


class Row(NamedTuple):
    work: str
    seconds: float
    remark: str = ""
    memory: float | None = None
    """In MB, for work done in a process that has ended."""


def timed_list(work: Iterable[T]) -> tuple[list[T], float]:
    return timed(lambda: list(work))


def timed(work: Callable[[], T]) -> tuple[T, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def warm_median(work: Callable[[U], T], cases: Sequence[U]) -> tuple[list[T], float]:
    """Each result, and the median time of a second pass: by the clock or the processor, whichever is less."""
    results, times = list(map(work, cases)), []
    for case in cases:
        started = time.process_time()
        _, seconds = timed(partial(work, case))
        times.append(min(seconds, time.process_time() - started))
    return results, median(times)
