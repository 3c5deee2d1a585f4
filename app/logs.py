"""The server's log, which says what failed and where in the code, and never with what data.

An exception's message may quote a name, an answer or a link, so only its type and database code are written.
"""

import logging
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

_TRUSTED = "app.", "uvicorn"
"""Loggers whose messages hold no data. Of the others', only the first line is written, with its blanks unfilled."""


def kind_of(error: BaseException) -> str:
    cause = getattr(error, "orig", error)
    code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None)
    return f"{type(error).__name__} ({code})" if code else type(error).__name__


@contextmanager
def or_next_time(warning: str) -> Iterator[None]:
    """For work that is tried again and again, and so outlasts a failure."""
    try:
        yield
    except Exception as error:
        logging.getLogger(__name__).warning("%s: %s", warning, kind_of(error))


class Discreet(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        said = record.getMessage() if record.name.startswith(_TRUSTED) else str(record.msg).partition("\n")[0]
        lines = [f"{self.formatTime(record, '%Y-%m-%dT%H:%M:%S%z')} {record.levelname} {record.name}: {said.strip()}"]
        if record.exc_info and record.exc_info[1]:
            lines += _trace(record.exc_info[1], set())
        return "\n".join(lines)


def _trace(error: BaseException, seen: set[int]) -> Iterator[str]:
    """Causes first, as Python prints them."""
    seen.add(id(error))
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for earlier in (error.__cause__ or error.__context__, *members):
        if earlier and id(earlier) not in seen:
            yield from _trace(earlier, seen)
    yield from (frame.rstrip() for frame in traceback.format_tb(error.__traceback__))
    yield kind_of(error)


def keep_discreet() -> None:
    """Send all that this process logs, warns of or fails to catch through `Discreet`, to standard error."""
    handler = logging.StreamHandler()
    handler.setFormatter(Discreet())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    log = logging.getLogger(__name__)
    sys.excepthook = lambda _, error, __: log.error("A process failed.", exc_info=error)
    threading.excepthook = lambda failure: log.error("A thread failed.", exc_info=failure.exc_value)
