"""Where calibrations and studies name people: in the file of responses, the table of people, warnings and errors."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import undefer

from app.database import Db
from app.errors import InvalidError
from app.files.text import decode
from app.files.workbooks import is_workbook
from app.groups.service import folded
from app.jobs import service as jobs
from app.jobs.tables import Job
from app.privacy.finding import Found

_OF_PEOPLE = "calibration", "study"
_NO_ROWS = b"subject\r\n"


class Labels:
    """All that somebody may be called in a job. A namesake is called the same, and cannot be told from them."""

    def __init__(self, records: Sequence[Found]) -> None:
        called = (label for one in records for label in (one.name, one.external_id, *one.sessions, one.id))
        self.all = {folded(label) for label in called} - {""}
        self._pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, self.all))})(?!\w)")

    def occur_in(self, text: str | None) -> bool:
        return bool(self._pattern.search(folded(text)))


def edits(db: Db, workspace_id: str, labels: Labels) -> list[Callable[[], object]]:
    """One for each job that may name them. Calling it takes them out, or cancels a job that has yet to finish."""
    return [edit for job in _jobs(db, workspace_id) if (edit := _edit(db, job, labels))]


def older_than(workspace_id: str, moment: datetime) -> ColumnElement[bool]:
    """The calibrations that still have their table of people."""
    has_rows = func.length(Job.output) > len(_NO_ROWS)
    return (Job.workspace_id == workspace_id) & (Job.kind == "calibration") & (Job.created_at < moment) & has_rows


def empty(job: Job) -> None:
    """Any of its warnings may name someone."""
    job.output, job.result = _NO_ROWS, _without_warnings(job.result, lambda _: True)


def _jobs(db: Db, workspace_id: str) -> Iterator[Job]:
    ids = db.scalars(select(Job.id).where(Job.workspace_id == workspace_id, Job.kind.in_(_OF_PEOPLE))).all()
    for own in ids:
        yield db.scalars(select(Job).where(Job.id == own).options(undefer("*"))).one()


def _edit(db: Db, job: Job, labels: Labels) -> Callable[[], object] | None:
    if job.status in jobs.OPEN:
        cancelled = (Job.id == job.id) & Job.status.in_(jobs.OPEN)
        return (lambda: jobs.end(db, cancelled, "cancelled")) if _may_name(job.attachment or b"", labels) else None
    cleaned = {
        "output": job.output and _without_rows(job.output, labels),
        "result": _without_warnings(job.result, labels.occur_in),
        "error": "The message was erased." if labels.occur_in(job.error) else job.error,
    }
    changes = {column: value for column, value in cleaned.items() if value != getattr(job, column)}

    def edit() -> None:
        for column, value in changes.items():
            setattr(job, column, value)

    return edit if changes else None


def _may_name(file: bytes, labels: Labels) -> bool:
    """A workbook is packed, and is taken to."""
    try:
        text = "" if not file or is_workbook(file) else decode("responses", file)
    except InvalidError:
        return True
    unescaped = re.sub(r"\\u([0-9a-f]{4})", lambda code: chr(int(code[1], 16)), text)
    return labels.occur_in(unescaped) if text else bool(file)


def _without_rows(table: bytes, labels: Labels) -> bytes:
    heading, *rows = csv.reader(io.StringIO(table.decode(), newline=""))
    kept = [row for row in rows if not {folded(row[0]), folded(row[0].removeprefix("'"))} & labels.all]
    if len(kept) == len(rows):
        return table
    csv.writer(text := io.StringIO()).writerows([heading, *kept])
    return text.getvalue().encode()


def _without_warnings(result: Any, unwanted: Callable[[str], bool]) -> Any:
    if not isinstance(result, dict):
        return result
    return {
        key: [one for one in value if not unwanted(str(one))]
        if key == "warnings"
        else _without_warnings(value, unwanted)
        for key, value in result.items()
    }
