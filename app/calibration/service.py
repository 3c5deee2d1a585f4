"""Calibration as a job: submitting it, doing it, and reading its result."""

import json
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from app.accounts.actor import Actor, Role
from app.calibration.results import Calibration, Options
from app.database import Database, Db
from app.drafts import service as drafts
from app.drafts.sources import Source
from app.errors import ConflictError, InvalidError
from app.instruments import studies
from app.instruments.documents import as_json, parse
from app.instruments.instrument import Instrument
from app.instruments.kinds.base import Item
from app.instruments.outcomes import Outcome, categories_of, checked, is_binary, score_of
from app.jobs import service as jobs
from app.jobs.attempts import JobAttempt
from app.jobs.tables import Job
from app.questions.prompt import prompt_of
from app.sessions import access
from app.sessions.log import Given, Log
from app.sessions.marking import mark


class Responses(NamedTuple):
    name: str
    content: bytes
    missing_absent: bool = False


def submit(db: Db, actor: Actor, source: Source, responses: Responses | None, options: Options) -> Job:
    """Without `responses`, from the closed sessions of the instrument. A file that cannot be read is refused now."""
    actor.must_examine()
    instrument = source.instrument
    instrument.must_not_be_a_batch("Calibration")
    for anchor in options.anchors:
        instrument.item(anchor)
    responses = responses or _from_sessions(db, actor, source)
    studies.read_recorded(instrument, responses.name, responses.content, missing_absent=responses.missing_absent)
    request = {
        "document": as_json(instrument.document),
        "previous_id": source.published_id,
        "options": options.model_dump(),
        "name": responses.name,
        "missing_absent": responses.missing_absent,
    }
    return jobs.submit(db, actor, "calibration", instrument.document.title, request, responses.content)


def run(database: Database, attempt: JobAttempt) -> None:
    """The result and its draft are stored together, and only if the job has not been cancelled."""
    from app.calibration.fitting import calibrate

    job, request, content = attempt.job(database)
    report = partial(attempt.report, database)
    instrument = Instrument(parse(request["document"]))
    recorded = studies.read_recorded(instrument, request["name"], content, missing_absent=request["missing_absent"])
    fitted = calibrate(instrument, recorded, Options.model_validate(request["options"]), report)
    people = fitted.people_csv.encode()  # Slow work goes before the first write.
    with database.transaction() as db:
        owner = Actor(job.workspace_id, job.owner_id, job.owner_name, Role.EXAMINER)
        draft = drafts.create(db, owner, fitted.document, request["previous_id"])
        result = {"draft": draft.id, "calibration": fitted.calibration.model_dump(mode="json")}
        attempt.finish(db, result, people)


def result_of(job: Job) -> tuple[Calibration | None, str | None]:
    """With the id of its draft."""
    return (Calibration.model_validate(job.result["calibration"]), job.result["draft"]) if job.result else (None, None)


def people_of(job: Job) -> str:
    if job.output is None:
        raise ConflictError("The calibration has not finished.")
    return job.output.decode()


def _from_sessions(db: Db, actor: Actor, source: Source) -> Responses:
    logs = access.every(db, actor, source.published_id) if source.published_id else ()
    cases = [json.dumps(case) for log in logs if log.closings for case in _as_case(log, source.instrument)]
    if not cases:
        which = "whose conclusion names a listed condition" if source.instrument.network else "with responses"
        raise InvalidError(f"There is no finished session {which} yet. Choose a file of responses.", "file")
    return Responses("sessions.jsonl", "\n".join(reversed(cases)).encode())


def _outcome(given: Given, then: Item, now: Item | None) -> Outcome:
    """Under the item as it now stands. A new key rescores the raw answer; another question or scale voids it."""
    if now is None or (then.question and now.question and prompt_of(then.question)[:3] != prompt_of(now.question)[:3]):
        return None
    alike = _scale(then) == _scale(now)
    try:
        if given.answer and now.question and not (alike and (given.corrected or now.question == then.question)):
            return mark(now, now.question, given.answer)
        return checked(now, given.outcome) if alike else None
    except InvalidError:
        return None


def _scale(item: Item) -> object:
    """What its outcomes mean. A range may be widened, or a category added to those in words, without changing that."""
    if score := score_of(item):
        return score.better, score.norms, score.unit
    values = {category.value for category in categories_of(item)}
    return "words" if any(isinstance(value, str) for value in values) else values


def _as_case(log: Log, instrument: Instrument) -> Iterator[dict[str, object]]:
    """A clinical case is labelled by the clinician's conclusion, never by the engine's own decision."""
    first: dict[str, Outcome] = {}
    for given in log.responses:
        now = instrument.item(given.item) if given.item in instrument.factors else instrument.items.get(given.item)
        if (outcome := _outcome(given, log.instrument.item(given.item), now)) is not None:
            first.setdefault(given.item, outcome)
    values = {item: outcome for item, outcome in first.items() if not is_binary(instrument.item(item))}
    case: dict[str, object] = {
        "id": log.session.subject or log.session.id,
        "present": [item for item, outcome in first.items() if outcome and item not in values],
        "absent": [item for item, outcome in first.items() if not outcome and item not in values],
        "values": values,
    }
    if instrument.network:
        ids = {name.casefold(): condition for condition, name in instrument.names.items()}
        written = log.conclusion.conclusion.casefold()
        case["conditions"] = named = [
            ids.get(part.strip()) for part in ([written] if written in ids else written.split(" + "))
        ]
        if None in named:
            return
    if first:
        yield case
