"""Solving as a job: submitting it, doing it, and reading its result."""

import time

from app.accounts.actor import Actor
from app.database import Database, Db
from app.instruments import service as instruments
from app.instruments.instrument import Instrument
from app.jobs import service as jobs
from app.jobs.attempts import JobAttempt
from app.jobs.tables import Job
from app.planning import solving
from app.planning.results import Options, Plan

_REPORT_SECONDS = 0.5


def instrument_for(db: Db, actor: Actor, instrument_id: str) -> Instrument:
    return instruments.load_for(db, actor, instrument_id)


def submit(db: Db, actor: Actor, instrument_id: str, options: Options) -> Job:
    """An instrument that cannot be solved is refused now."""
    instrument = instrument_for(db, actor, instrument_id)
    solving.prepared(instrument, options)
    request = {"instrument": instrument_id, "options": options.model_dump()}
    return jobs.submit(db, actor, "plan", instrument.document.title, request)


def run(database: Database, attempt: JobAttempt) -> None:
    _, request, _ = attempt.job(database)
    with database.transaction() as db:
        instrument = instruments.load(db, request["instrument"])
    reported = time.monotonic()

    def report(share: float) -> None:
        nonlocal reported
        if time.monotonic() - reported > _REPORT_SECONDS:
            attempt.report(database, share)
            reported = time.monotonic()

    plan = solving.solve(instrument, Options.model_validate(request["options"]), report)
    with database.transaction() as db:
        attempt.finish(db, {"instrument": request["instrument"], "plan": plan.model_dump(mode="json")})


def find(db: Db, actor: Actor, job_id: str) -> tuple[Job, Plan | None]:
    job = jobs.find(db, actor, job_id, "plan")
    return job, Plan.model_validate(job.result["plan"]) if job.result else None
