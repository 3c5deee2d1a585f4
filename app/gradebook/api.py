"""An assignment's grades over REST."""

from pydantic import BaseModel, Field

from app.accounts.access import Caller
from app.accounts.routing import api_router
from app.assignments import access
from app.gradebook import service
from app.groups import browsing
from app.outbox.api import DeliverySummary, summary_of
from app.web.context import Paging, Transaction
from app.web.lists import Listing, listing_of

router = api_router("Deliveries")


class StudentGrade(BaseModel):
    subject: str
    external_id: str | None = Field(description="The platform's id for them.")
    delivery: DeliverySummary


def _shown(student: service.Student) -> StudentGrade:
    return StudentGrade(subject=student.id, external_id=student.external_id, delivery=summary_of(student.delivery))


@router.get("/assignments/{assignment_id}/grades")
def list_grades(assignment_id: str, window: Paging, actor: Caller, db: Transaction) -> Listing[StudentGrade]:
    """Where each grade stands on its way to the learning platform, in the order of the roster."""
    book = service.of(db, access.find(db, actor, assignment_id).assignment)
    return listing_of(browsing.after(book.students, window), _shown)


@router.post("/assignments/{assignment_id}/grades/resend", status_code=204)
def resend_grades(assignment_id: str, actor: Caller, db: Transaction) -> None:
    """Sends the grade of everyone who has finished."""
    service.resend(db, access.find(db, actor, assignment_id).assignment)


@router.post("/assignments/{assignment_id}/grades/roster", status_code=204)
def read_course_roster(assignment_id: str, actor: Caller, db: Transaction) -> None:
    """Has the course's roster read from the learning platform in a moment."""
    service.read_roster(db, access.find(db, actor, assignment_id).assignment)
