"""Class reports over REST. In a poset, a skill is a state."""

from typing import Annotated, Literal, TypeVar

from fastapi import Depends, Query
from pydantic import Field

from app.accounts.access import Caller
from app.accounts.routing import api_router
from app.paging import number_in
from app.teaching import change, findings, lesson, sheets
from app.teaching.change import Change
from app.teaching.lesson import Lesson
from app.teaching.sheets import Leaf, Sheet
from app.teaching.states import Occupancy, Occupied
from app.web.context import Cursor, Transaction
from app.web.lists import Listing, listing_of

router = api_router("Class reports", prefix="/assignments/{assignment_id}/report")

T = TypeVar("T")
PageNumber = Annotated[int, Query(ge=1)]
Sort = Literal["roster", "name", "mastered"]


class ChangePage(Change):
    next_cursor: str | None = Field(description="For more `students`.")


def _page(cursor: Cursor = None) -> int:
    return max(1, number_in(cursor, 1))


def _after(page: int, pages: int) -> str | None:
    return str(page + 1) if page < pages else None


def _listing(leaf: Leaf[T]) -> Listing[T]:
    return listing_of((leaf.rows, _after(leaf.number, leaf.pages)), lambda row: row)


Place = Annotated[int, Depends(_page)]


@router.get("")
def get_class_report(assignment_id: str, actor: Caller, db: Transaction, groups: int = lesson.USUAL_GROUPS) -> Lesson:
    """What the class has, what to teach next, and as many teaching groups as asked for."""
    return lesson.plan(findings.find(db, actor, assignment_id), groups)


@router.get("/students")
def list_student_reports(
    assignment_id: str,
    actor: Caller,
    db: Transaction,
    page: Place,
    sort: Sort = "roster",
    skill: Annotated[str, Query(description="Sort by the chance of this skill instead.")] = "",
    falling: bool = False,
) -> Listing[Sheet]:
    """Each student's result and starting skill, from the attempt that counts."""
    return _listing(sheets.page_of(findings.find(db, actor, assignment_id), page, sort, skill, falling))


@router.get("/students/{seat_id}")
def get_student_report(assignment_id: str, seat_id: str, actor: Caller, db: Transaction) -> Sheet:
    """One student's result and starting skill."""
    return sheets.only(findings.find(db, actor, assignment_id, seat_id))


@router.get("/states")
def list_class_states(assignment_id: str, actor: Caller, db: Transaction, page: Place) -> Listing[Occupied]:
    """Who is in each state, fullest first."""
    return _listing(Occupancy(findings.find(db, actor, assignment_id)).page(page))


@router.get("/change")
def get_class_change(assignment_id: str, actor: Caller, db: Transaction, page: Place, against: str = "") -> ChangePage:
    """Change by skill and student. `against` is `attempts`, or another assignment of the group on the same skills."""
    found = change.between(db, actor, findings.find(db, actor, assignment_id), against, page)
    return ChangePage(**dict(found), next_cursor=_after(found.page, found.pages))
