"""Where chunks of work run: in this process, in a pool of processes, or on a Dask cluster. Each is an `Executor`."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.metadata import version
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple, TypeVar

from app.errors import AscertainError, InvalidError
from app.machine import cores

A = TypeVar("A")
T = TypeVar("T")

_WORTH_A_POOL = 2.0
"""Seconds of work left, from which starting processes pays."""
_CONNECT_SECONDS = 10
_AHEAD = 4
"""How many chunks for each worker are handed out ahead of the one awaited. It bounds the memory."""

Place = tuple[Executor, int]
"""With how many chunks to hand it at a time."""


class Workers(NamedTuple):
    processes: int | None = None
    """By default one for each core, once the work proves long enough."""
    scheduler: str | None = None

    def map(self, work: Callable[[A], T], chunks: Sequence[A]) -> Generator[T, None, None]:
        """The results in order. No process is left when the iterator ends or is closed."""
        done, count = 0, min(self.processes or cores(), len(chunks))
        if not self.scheduler and (self.processes is None or count == 1):
            started = time.perf_counter()
            for done, result in enumerate(_results(nullcontext((_Here(), 1)), work, chunks), 1):
                yield result
                left = len(chunks) - done
                if min(count, left) > 1 and (time.perf_counter() - started) / done * left > _WORTH_A_POOL:
                    break
        if rest := chunks[done:]:
            yield from _results(_cluster(self.scheduler) if self.scheduler else _pool(count), work, rest)


def _results(
    place: AbstractContextManager[Place], work: Callable[[A], T], chunks: Sequence[A]
) -> Generator[T, None, None]:
    with place as (executor, most):
        pending: deque[Future[T]] = deque()
        for chunk in chunks:
            pending.append(executor.submit(work, chunk))
            if len(pending) == most:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


class _Here(Executor):
    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(fn(*args, **kwargs))
        return future


@contextmanager
def _pool(count: int) -> Iterator[Place]:
    """Its processes end at once when a pipe from this one closes, as it does even if this one is killed."""
    context = multiprocessing.get_context("spawn")
    watched, held = context.Pipe(duplex=False)
    with watched, held, ProcessPoolExecutor(count, context, _tether, (watched,)) as pool:
        try:
            yield pool, _AHEAD * count
        except BrokenExecutor:
            raise AscertainError("A worker process ended early, perhaps for lack of memory. Use fewer.") from None
        except BaseException:
            held.close()
            raise


def _tether(watched: Connection) -> None:
    def watch() -> None:
        wait([watched])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Place]:
    """Closing the client withdraws the chunks that have not begun."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InvalidError("A scheduler needs Dask, which is not installed. Install the extra `dask`.") from None
    try:
        client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InvalidError(f"No Dask scheduler can be reached at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise InvalidError(f"The Dask scheduler at {address} has no workers.") from None
        try:
            theirs = set(client.run(version, "ascertain").values())
        except ImportError:
            theirs = {None}
        if theirs != {ours := version("ascertain")}:
            raise InvalidError(f"Every worker of the cluster at {address} needs Ascertain {ours} installed.")
        try:
            yield client.get_executor(pure=False), _AHEAD * sum(client.nthreads().values())
        except (CancelledError, KilledWorker, OSError) as error:
            raise AscertainError(f"The cluster at {address} did not finish the work: {error}") from None
