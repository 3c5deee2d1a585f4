"""The processes that serve requests, and the sockets that they listen on.

Uvicorn's own supervisor has each worker import everything again, and lets the first to wake take every connection.
On Linux these are forked after one import, and the kernel deals the connections out evenly.
"""

import gc
import logging
import multiprocessing
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.process import BaseProcess
from typing import Any

import uvicorn

from app.errors import InvalidError
from app.logs import keep_discreet
from app.machine import collect_briefly

_LINUX = sys.platform == "linux"
_BACKLOG = 2048
_STOPS = signal.SIGINT, signal.SIGTERM

Factory = Callable[[], Callable[..., Any]]


def listeners(host: str, port: int, count: int) -> list[socket.socket]:
    """One for each worker. The first try shares its port with nobody, so another server on it is noticed."""
    family, both = socket.AF_INET6 if ":" in host else socket.AF_INET, host == "::" and socket.has_dualstack_ipv6()
    listen = partial(socket.create_server, family=family, backlog=_BACKLOG, dualstack_ipv6=both)
    try:
        alone = listen((host, port))
        if not _LINUX:
            return [alone] * count
        with alone:
            address = alone.getsockname()
        return [listen(address, reuse_port=True) for _ in range(count)]
    except OSError as error:
        raise InvalidError(f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port or --host.") from None


def keep_serving(factory: Factory, sockets: Sequence[socket.socket]) -> None:
    """Until Ctrl-C or SIGTERM. A worker that dies is replaced, and new connections wait on its socket meanwhile."""
    keep_discreet()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if len(sockets) == 1:
        _serve(factory, sockets[0], 1)
        return
    context = multiprocessing.get_context("fork") if _LINUX else multiprocessing.get_context("spawn")
    workers: dict[int, BaseProcess] = {}
    with suppress(KeyboardInterrupt):
        while True:
            for place, listener in enumerate(sockets):
                if place in workers and workers[place].is_alive():
                    continue
                if ended := workers.get(place):
                    logging.getLogger(__name__).warning("A worker ended with %s, and is replaced.", ended.exitcode)
                with _undisturbed():
                    workers[place] = context.Process(target=_serve, args=[factory, listener, len(sockets)])
                    workers[place].start()
            time.sleep(0.5)
    for worker in workers.values():
        worker.terminate()
    for worker in workers.values():
        worker.join()


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Python drops an interrupt that comes during a fork. The worker begins with these signals held, too."""
    _hold_stops(held=True)
    try:
        yield
    finally:
        _hold_stops(held=False)


def _hold_stops(*, held: bool) -> None:
    if _LINUX:
        signal.pthread_sigmask(signal.SIG_BLOCK if held else signal.SIG_UNBLOCK, _STOPS)


def _serve(factory: Factory, listener: socket.socket, count: int) -> None:
    keep_discreet()
    collect_briefly()
    # A thread that holds the database's write lock waits this long for the interpreter after every statement.
    sys.setswitchinterval(0.001)
    config = uvicorn.Config(
        factory(),
        workers=count,
        backlog=_BACKLOG,
        access_log=False,  # It would record the secrets in examinees' and invitees' links.
        log_config=None,
        log_level="warning",
        proxy_headers=False,  # The application reads them, from the proxies in its settings.
        server_header=False,
    )
    server = uvicorn.Server(config)
    for stop in _STOPS:  # Uvicorn listens for these only while it runs.
        signal.signal(stop, server.handle_exit)
    _hold_stops(held=False)
    if parent := multiprocessing.parent_process():
        threading.Thread(target=_end_with, args=[parent], name="parent", daemon=True).start()
    gc.freeze()
    server.run([listener])


def _end_with(parent: BaseProcess) -> None:
    """A parent that is killed cannot stop its workers, and they would keep the port from the next server."""
    parent.join()
    signal.raise_signal(signal.SIGTERM)
