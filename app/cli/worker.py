"""What each process that serves requests starts with."""

import gc
import multiprocessing
import signal
import sys
import threading
from multiprocessing.process import BaseProcess

from app.logs import keep_discreet
from app.machine import collect_rarely


def application() -> object:
    keep_discreet()
    if parent := multiprocessing.parent_process():
        threading.Thread(target=_end_with, args=[parent], name="parent", daemon=True).start()
    collect_rarely()
    from app.server import create_app

    app = create_app()
    gc.freeze()
    # A thread that holds the database's write lock waits this long for the interpreter after every statement.
    sys.setswitchinterval(0.001)
    return app


def _end_with(parent: BaseProcess) -> None:
    """A parent that is killed cannot stop its workers, and they would keep the port from the next server."""
    parent.join()
    signal.raise_signal(signal.SIGTERM)
