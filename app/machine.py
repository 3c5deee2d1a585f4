"""The computer and the interpreter that we run on."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager


def cores() -> int:
    """Those that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def collect_rarely() -> None:
    """At Python's default of 700, importing or reading a large class sets off collections that take longer than it."""
    gc.set_threshold(100_000)


def collect_briefly() -> None:
    """For a server, where a pause holds every request up: at most 20,000 objects at a time, and all only rarely."""
    gc.set_threshold(10_000, 0, 200)


@contextmanager
def importing() -> Iterator[None]:
    """What is made here stays for good, so no collection looks at it, now or in a forked process."""
    gc.disable()
    yield
    gc.freeze()
    gc.enable()
