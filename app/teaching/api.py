"""Class reports over REST. In a poset, a skill is a state."""

from typing import Annotated, Generic, Literal, Self, TypeVar

from fastapi import APIRouter, Query
from pydantic import BaseModel

from app.accounts.access import Caller
from app.teaching import change, findings, lesson, sheets
from app.teaching.change import Change
from app.teaching.lesson import Lesson
from app.teaching.sheets import Leaf, Sheet
from app.teaching.states import Occupancy, Occupied
from app.web.context import Transaction

router = APIRouter(prefix="/assignments/{assignment_id}/report", tags=["Class reports"])

T = TypeVar("T")
PageNumber = Annotated[int, Query(ge=1)]
Sort = Literal["roster", "name", "mastered"]


class Paged(BaseModel, Generic[T]):
    items: list[T]
    page: int
    pages: int

    @classmethod
    def of(cls, leaf: Leaf[T]) -> Self:
        return cls(items=[*leaf.rows], page=leaf.number, pages=leaf.pages)


@router.get("")
def get_class_report(assignment_id: str, actor: Caller, db: Transaction, groups: int = lesson.USUAL_GROUPS) -> Lesson:
    """What the class has, what to teach next, and as many teaching groups as asked for."""
    return lesson.plan(findings.find(db, actor, assignment_id), groups)


@router.get("/students")
def list_student_reports(
    assignment_id: str,
    actor: Caller,
    db: Transaction,
    page: PageNumber = 1,
    sort: Sort = "roster",
    skill: Annotated[str, Query(description="Sort by the chance of this skill instead.")] = "",
    falling: bool = False,
) -> Paged[Sheet]:
    """Each student's result and starting skill, from the attempt that counts."""
    return Paged[Sheet].of(sheets.page_of(findings.find(db, actor, assignment_id), page, sort, skill, falling))


@router.get("/students/{seat_id}")
def get_student_report(assignment_id: str, seat_id: str, actor: Caller, db: Transaction) -> Sheet:
    """One student's result and starting skill."""
    return sheets.only(findings.find(db, actor, assignment_id, seat_id))


@router.get("/states")
def list_class_states(assignment_id: str, actor: Caller, db: Transaction, page: PageNumber = 1) -> Paged[Occupied]:
    """Who is in each state, fullest first."""
    return Paged[Occupied].of(Occupancy(findings.find(db, actor, assignment_id)).page(page))


@router.get("/change")
def get_class_change(
    assignment_id: str, actor: Caller, db: Transaction, against: str = "", page: PageNumber = 1
) -> Change:
    """Change by skill and student. `against` is `attempts`, or another assignment of the group on the same skills."""
    return change.between(db, actor, findings.find(db, actor, assignment_id), against, page)
