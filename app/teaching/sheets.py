"""Each student's own result: a row of the heat map, or a page to hand over."""

from collections.abc import Sequence
from datetime import datetime
from typing import Generic, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, Field

from app.errors import InvalidError, NotFoundError
from app.reports.summary import VERDICTS
from app.teaching.findings import Findings, Lack
from app.teaching.lesson import Student

T = TypeVar("T")

_MOST_ROWS, _MOST_CELLS = 100, 4000


class Result(BaseModel):
    session: str
    attempt: int
    started_at: datetime
    answered: int
    revision: int = Field(description="Above 1 if the result has been revised since the test ended.")
    probability: float = Field(description="That the whole profile is right.")
    mastered: int
    start: str | None = Field(description="The skill to start on. Null for someone who has mastered everything.")
    verdicts: dict[str, str] = Field(description="For each skill: `holds`, `ready`, `lacks` or `undetermined`.")
    marginals: dict[str, float]


class Sheet(Student):
    status: Lack | Literal["finished"]
    result: Result | None


class Leaf(NamedTuple, Generic[T]):
    """One page of a list that is in memory."""

    rows: Sequence[T]
    number: int
    pages: int
    first: int
    total: int


def leaf(rows: Sequence[T], number: int, size: int) -> Leaf[T]:
    """A page past the end is the last."""
    pages = max(1, -(-len(rows) // size))
    start = (min(number, pages) - 1) * size
    return Leaf(rows[start : start + size], min(number, pages), pages, start + 1, len(rows))


def page_of(
    findings: Findings, number: int, sort: str = "roster", skill: str = "", falling: bool = False
) -> Leaf[Sheet]:
    """Sorted by the chance of a `skill`, or else by `sort`. In an order by results, those without one come last."""
    profiles, features = findings.profiles, [*findings.profiles.instrument.names]
    if skill and skill not in features:
        raise InvalidError(f"The instrument has no skill {skill!r} to sort by.")
    if skill or sort == "mastered":
        keys = (profiles.chances[:, features.index(skill)] if skill else profiles.held.sum(axis=1)).tolist()
        ordered = [findings.students[row] for row in sorted(range(len(keys)), key=keys.__getitem__, reverse=falling)]
        ordered += [student for those in findings.apart.values() for student in those]
    else:
        ordered = (
            sorted(findings.everyone, key=lambda one: one.label.casefold()) if sort == "name" else findings.everyone
        )
        ordered = ordered[::-1] if falling else ordered
    page = leaf(ordered, number, max(5, min(_MOST_ROWS, _MOST_CELLS // len(features))))
    rows = {student.seat_id: row for row, student in enumerate(findings.students)}
    lacks = {student.seat_id: lack for lack, those in findings.apart.items() for student in those}
    sheets = [
        Sheet(
            seat=student.seat_id,
            name=student.label,
            status=lacks.get(student.seat_id, "finished"),
            result=_result(findings, rows[student.seat_id]) if student.seat_id in rows else None,
        )
        for student in page.rows
    ]
    return Leaf(sheets, *page[1:])


def only(findings: Findings) -> Sheet:
    """Of findings about one seat."""
    if not findings.everyone:
        raise NotFoundError("There is no such student in this assignment.")
    return page_of(findings, 1).rows[0]


def _result(findings: Findings, row: int) -> Result:
    profiles, attempt = findings.profiles, findings.attempts[row]
    features, digest, start = [*profiles.instrument.names], profiles.digests[row], profiles.starts[row]
    return Result(
        session=attempt.session_id,
        attempt=attempt.number,
        started_at=attempt.started_at,
        answered=attempt.answered,
        revision=digest["revision"],
        probability=digest["probability"],
        mastered=len(digest["holds"]),
        start=None if start is None else features[start],
        verdicts={one: VERDICTS[code] for one, code in zip(features, profiles.verdicts[row].tolist(), strict=True)},
        marginals=dict(zip(features, digest["marginals"], strict=True)),
    )
