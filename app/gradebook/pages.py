"""The page of an assignment's grades, and the button that reads its course's roster."""

from fastapi import Response

from app.accounts.access import SignedIn
from app.assignments import access
from app.gradebook import service
from app.groups import browsing
from app.groups.forms import First, Search
from app.web.context import Transaction
from app.web.pages import Pages, page_router

router = page_router()


@router.get("/assignments/{assignment_id}/grades")
def grades(
    assignment_id: str, page: Pages, actor: SignedIn, db: Transaction, q: Search = "", first: First = 0
) -> Response:
    assigned = access.find(db, actor, assignment_id)
    book = service.of(db, assigned.assignment)
    failing_first = sorted(book.students, key=lambda student: student.delivery.status == "delivered")
    return page.show("gradebook/grades.html", assigned=assigned, book=book, leaf=browsing.leaf(failing_first, q, first))


@router.post("/assignments/{assignment_id}/grades/resend")
def resend(assignment_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    service.resend(db, access.find(db, actor, assignment_id).assignment)
    return page.go(f"/assignments/{assignment_id}/grades", "The grades are on their way.")


@router.post("/assignments/{assignment_id}/roster")
def sync_roster(assignment_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    service.read_roster(db, access.find(db, actor, assignment_id).assignment)
    return page.go(f"/assignments/{assignment_id}/monitor", "The roster is being read. Changes show here in a moment.")
