"""For whoever may see the assignment."""

from typing import NamedTuple

from app.assignments import standings
from app.assignments.tables import Assignment
from app.database import Db
from app.errors import ConflictError, NotFoundError
from app.lms import grades, rosters
from app.lms.tables import Activity, Course, Registration
from app.outbox import service as deliveries
from app.outbox.tables import Delivery


class Student(NamedTuple):
    id: str
    name: str | None
    external_id: str | None
    delivery: Delivery


class Gradebook(NamedTuple):
    """`students` are those with a grade to send. `column` is the search for a line item, while that has not ended."""

    platform: str
    grading: str
    takes_grades: bool
    has_roster: bool
    students: list[Student]
    column: Delivery | None
    roster: Delivery | None


def of(db: Db, assignment: Assignment) -> Gradebook:
    activity, course = _linked(db, assignment)
    sent = deliveries.about(db, assignment.id)
    students = [
        Student(one.subject_id, one.name, one.external_id, delivery)
        for one in standings.of_everyone(db, assignment, results=False)
        if (delivery := sent.get(grades.lane_of("grade", one.seat_id)))
    ]
    return Gradebook(
        platform=db.get_one(Registration, course.registration_id).name,
        grading=activity.grading,
        takes_grades=grades.takes_grades(activity),
        has_roster=bool(course.roster_url),
        students=students,
        column=None if activity.line_item_url else sent.get(grades.lane_of("line_item", assignment.id)),
        roster=next(iter(deliveries.about(db, course.group_id).values()), None),
    )


def resend(db: Db, assignment: Assignment) -> None:
    activity, _ = _linked(db, assignment)
    if not grades.takes_grades(activity):
        raise ConflictError("This activity sends no grades.")
    grades.send_all(db, activity)


def read_roster(db: Db, assignment: Assignment) -> None:
    _, course = _linked(db, assignment)
    if not course.roster_url:
        raise ConflictError("The platform does not share this course's roster.")
    rosters.request(db, course, even_if_fresh=True)


def _linked(db: Db, assignment: Assignment) -> tuple[Activity, Course]:
    activity = db.get(Activity, assignment.id)
    if activity is None:
        raise NotFoundError("This assignment did not come from a learning platform.")
    return activity, db.get_one(Course, activity.group_id)
