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
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

import uvicorn

from app.errors import InvalidError
from app.logs import keep_discreet
from app.machine import collect_briefly
from app.server import create_app

_LINUX = sys.platform == "linux"
_BACKLOG = 2048


def listeners(host: str, port: int, count: int) -> list[socket.socket]:
    """One for each worker. The first try shares its port with nobody, so another server on it is noticed."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        alone = socket.create_server((host, port), family=family, backlog=_BACKLOG)
        if not _LINUX:
            return [alone] * count
        with alone:
            address = alone.getsockname()
        return [socket.create_server(address, family=family, backlog=_BACKLOG, reuse_port=True) for _ in range(count)]
    except OSError as error:
        raise InvalidError(f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port or --host.") from None


def keep_serving(sockets: Sequence[socket.socket]) -> None:
    """Until Ctrl-C or SIGTERM. A worker that dies is replaced, and new connections wait on its socket meanwhile."""
    if len(sockets) == 1:
        return _serve(sockets[0], 1)
    keep_discreet()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    workers: list[BaseProcess] = []
    with suppress(KeyboardInterrupt):
        workers.extend(_started(listener, len(sockets)) for listener in sockets)
        while wait([worker.sentinel for worker in workers]):
            time.sleep(0.5)
            for place, worker in enumerate(workers):
                if not worker.is_alive():
                    logging.getLogger(__name__).warning("A worker ended with %s, and is replaced.", worker.exitcode)
                    workers[place] = _started(sockets[place], len(sockets))
    for worker in workers:
        worker.terminate()
    for worker in workers:
        worker.join()
    return None


def _started(listener: socket.socket, count: int) -> BaseProcess:
    context = multiprocessing.get_context("fork") if _LINUX else multiprocessing.get_context("spawn")
    worker = context.Process(target=_serve, args=[listener, count])
    worker.start()
    return worker


def _serve(listener: socket.socket, count: int) -> None:
    keep_discreet()
    collect_briefly()
    if parent := multiprocessing.parent_process():
        threading.Thread(target=_end_with, args=[parent], name="parent", daemon=True).start()
    # A thread that holds the database's write lock waits this long for the interpreter after every statement.
    sys.setswitchinterval(0.001)
    config = uvicorn.Config(
        create_app(),
        workers=count,
        backlog=_BACKLOG,
        access_log=False,  # It would record the secrets in examinees' and invitees' links.
        log_config=None,
        log_level="warning",
        proxy_headers=False,  # The application reads them, from the proxies in its settings.
        server_header=False,
    )
    gc.freeze()
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _end_with(parent: BaseProcess) -> None:
    """A parent that is killed cannot stop its workers, and they would keep the port from the next server."""
    parent.join()
    signal.raise_signal(signal.SIGTERM)
