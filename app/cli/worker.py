"""What each process that serves requests starts with."""

import multiprocessing
import signal
import threading
from multiprocessing.process import BaseProcess

from app.logs import keep_discreet
from app.server import create_app


def start() -> object:
    """Gives the application."""
    keep_discreet()
    if parent := multiprocessing.parent_process():
        threading.Thread(target=_end_with, args=[parent], name="parent", daemon=True).start()
    return create_app()


def _end_with(parent: BaseProcess) -> None:
    """A parent that is killed cannot stop its workers, and they would keep the port from the next server."""
    parent.join()
    signal.raise_signal(signal.SIGTERM)
