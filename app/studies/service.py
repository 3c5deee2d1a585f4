"""A study as a job: submitting it, doing it, and reading its result."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from pydantic import BaseModel

from app.accounts.actor import Actor
from app.calibration.service import Responses
from app.database import Database, Db
from app.errors import ConflictError, InvalidError
from app.instruments import service as instruments
from app.instruments.instrument import Instrument
from app.instruments.strategies import StrategyChoice, StrategyInForce
from app.instruments.studies import read_recorded
from app.jobs import service as jobs
from app.jobs.attempts import JobAttempt
from app.jobs.tables import Job
from app.settings import Settings
from app.studies import MAX_SUBJECTS, contenders
from app.studies.chunks import Cohort
from app.studies.results import Study
from app.studies.workers import Workers

KIND = "study"


class Subjects(NamedTuple):
    """Recorded ones if there are `responses`, and otherwise so many `simulated` ones."""

    simulated: int | None
    responses: Responses | None
    seed: int


class _Request(BaseModel):
    instrument: str
    strategies: list[StrategyInForce]
    subjects: int
    seed: int
    file: str | None
    missing_absent: bool

    def cohort(self, instrument: Instrument, content: bytes) -> Cohort:
        if self.file is None:
            return Cohort(instrument, self.subjects, self.seed)
        recorded = read_recorded(instrument, self.file, content, missing_absent=self.missing_absent)
        return Cohort(instrument, recorded, self.seed)


def instrument_for(db: Db, actor: Actor, instrument_id: str) -> Instrument:
    actor.must_examine()
    instrument = instruments.load_for(db, actor, instrument_id)
    instrument.must_not_be_a_batch("A study")
    return instrument


def submit(db: Db, actor: Actor, instrument_id: str, choices: Sequence[StrategyChoice] | None, who: Subjects) -> Job:
    """Without `choices`, the usual comparison. A file or a strategy that cannot be used is refused now."""
    instrument = instrument_for(db, actor, instrument_id)
    count = contenders.usual_subjects(instrument) if who.simulated is None else who.simulated
    if not 2 <= count <= MAX_SUBJECTS:
        raise InvalidError(f"Simulate from 2 to {MAX_SUBJECTS:,} subjects.", "subjects")
    if who.seed < 0:
        raise InvalidError("The seed cannot be negative.", "seed")
    file, content, missing_absent = who.responses or (None, b"", False)
    request = _Request(
        instrument=instrument_id,
        strategies=contenders.usual(instrument) if choices is None else list(map(instrument.strategy_with, choices)),
        subjects=count,
        seed=who.seed,
        file=file,
        missing_absent=missing_absent,
    )
    try:
        cohort = request.cohort(instrument, content)
    except InvalidError as error:
        raise InvalidError(str(error), "file") from None
    contenders.must_be_comparable(request.strategies, cohort.size)
    return jobs.submit(db, actor, KIND, instrument.document.title, request.model_dump(mode="json"), content)


def run(database: Database, attempt: JobAttempt) -> None:
    """Where it runs is a setting of the server, never a part of the request."""
    from app.studies.comparison import compare

    _, stored, content = attempt.job(database)
    request, settings = _Request.model_validate(stored), Settings(database_url=str(database.engine.url))
    with database.transaction() as db:
        instrument = instruments.load(db, request.instrument)
    workers, report = Workers(settings.study_workers, settings.scheduler), partial(attempt.report, database)
    study = compare(request.cohort(instrument, content), request.strategies, workers, report)
    result = {"instrument": request.instrument, "study": study.model_dump(mode="json")}
    with database.transaction() as db:
        attempt.finish(db, result)


def find(db: Db, actor: Actor, job_id: str) -> tuple[Job, Study | None]:
    job = jobs.find(db, actor, job_id, KIND)
    return job, Study.model_validate(job.result["study"]) if job.result else None


def figures_of(study: Study | None) -> str:
    if study is None:
        raise ConflictError("The study has not finished.")
    return study.as_csv()
