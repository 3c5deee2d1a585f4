"""The thread in each server process that starts jobs, one at a time, and watches over them."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from app.database import Database
from app.jobs.attempts import JobAttempt, claim
from app.jobs.tables import Job
from app.logs import or_next_time

_POLL_SECONDS = 0.5
_GRACE_SECONDS = 2
"""For a job to tidy up in before it is killed."""
_MOST_LOST = 3
_LOST = "The job stopped without a result, perhaps for lack of memory. The server's log may say more."


@contextmanager
def in_background(name: str, work: Callable[[Database, threading.Event], None], database: Database) -> Iterator[None]:
    """Run `work` in a thread. It is to return once its event is set."""
    stopping = threading.Event()
    thread = threading.Thread(target=work, args=(database, stopping), name=name, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


def running_jobs(database: Database) -> AbstractContextManager[None]:
    return in_background("jobs", _serve, database)


def _serve(database: Database, stopping: threading.Event) -> None:
    while not stopping.wait(_POLL_SECONDS):
        with or_next_time("Jobs are held up"):  # The lease runs out, and the job is tried again.
            with database.transaction() as db:
                attempt = claim(db)
            if attempt:
                _supervise(database, attempt, stopping)


def _supervise(database: Database, attempt: JobAttempt, stopping: threading.Event) -> None:
    if attempt.lost < _MOST_LOST:
        _run(database, attempt, stopping)
    with database.transaction() as db:  # Neither touches a job that has ended.
        if stopping.is_set():
            attempt.set(db, status="queued", restarts=Job.restarts + 1)
        else:
            attempt.end(db, "failed", error=_LOST)


def _run(database: Database, attempt: JobAttempt, stopping: threading.Event) -> None:
    # -P keeps the working folder off the path. A group of its own keeps Ctrl-C for the server to handle.
    command = [sys.executable, "-P", "-m", "app.cli.work", attempt.job_id, str(attempt.number)]
    environment = os.environ | {"ASCERTAIN_DATABASE_URL": database.engine.url.render_as_string(hide_password=False)}
    with subprocess.Popen(command, env=environment, process_group=0) as process:
        try:
            if hasattr(os, "setpriority"):  # Examinees' answers come first, even before the job's imports.
                os.setpriority(os.PRIO_PROCESS, process.pid, os.getpriority(os.PRIO_PROCESS, 0) + 10)
            while process.returncode is None and not stopping.is_set():
                with database.transaction() as db:
                    if not attempt.renew(db):
                        return
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE_SECONDS)
            process.kill()
