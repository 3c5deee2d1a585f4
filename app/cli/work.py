"""The process that does one job. The server starts it."""

import signal
import sys
from importlib import import_module

import app.accounts.tables  # noqa: F401  (jobs and events refer to its tables)
from app.database import Database
from app.errors import AscertainError
from app.jobs.attempts import JobAttempt
from app.logs import keep_discreet
from app.settings import Settings


def work(database: Database, attempt: JobAttempt) -> None:
    try:
        job, *_ = attempt.job(database)
        import_module(job.about.module).run(database, attempt)
    except AscertainError as error:
        with database.transaction() as db:
            attempt.end(db, "failed", error=str(error))


if __name__ == "__main__":
    keep_discreet()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    work(Database(Settings().database_url), JobAttempt(sys.argv[1], int(sys.argv[2])))
