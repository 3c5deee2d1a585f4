"""What every benchmark reports."""

import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")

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
