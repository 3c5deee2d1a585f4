"""From a launch to the group, the assignment and the seat that it stands for. Each is made when first needed."""

from sqlalchemy import select, update

from app.accounts.names import LONGEST_NAME
from app.assignments import seats
from app.assignments import service as assignments
from app.assignments.tables import Assignment, Seat
from app.database import Db
from app.errors import InvalidError
from app.groups import service as groups
from app.groups.tables import Group, Subject
from app.lms import choices, grades
from app.lms.choices import Choices
from app.lms.messages import Launch, Titled
from app.lms.tables import Activity, Course, Registration


def activity_of(
    db: Db, registration: Registration, launch: Launch, link: Titled, picked: Choices | None = None
) -> Activity | None:
    """None if the link has no test yet. A link whose custom parameters have gone keeps the test that it had."""
    course = _course(db, registration, launch, link)
    activity = db.scalar(select(Activity).where(Activity.group_id == course.group_id, Activity.link_id == link.id))
    wanted = picked or _asked_for(launch) or (activity and Choices.model_validate(activity.choices))
    if not wanted:
        return None
    choices.checked(db, registration, wanted)
    actor = choices.acting_for(registration)
    if activity and activity.choices["instrument"] != wanted.instrument:
        activity.link_id = activity.line_item_url = activity.line_items_url = None
        db.flush()
        activity = None
    if activity is None:
        new = assignments.NewAssignment(group=course.group_id, instrument=wanted.instrument, **wanted.terms())
        made = assignments.create(db, actor, new).assignment
        db.add(activity := Activity(assignment_id=made.id, group_id=course.group_id, link_id=link.id))
    elif changes := {name: value for name, value in wanted.terms().items() if activity.choices[name] != value}:
        assignments.change(db, actor, activity.assignment_id, assignments.Terms(**changes))
    before = activity.grading, activity.line_item_url, grades.takes_grades(activity)
    activity.grading, activity.choices = wanted.grading, wanted.model_dump()
    activity.line_item_url = launch.grading.lineitem or activity.line_item_url
    activity.line_items_url = launch.grading.lineitems or activity.line_items_url
    activity.scopes = launch.grading.scope or activity.scopes or []
    if before != (activity.grading, activity.line_item_url, grades.takes_grades(activity)):
        grades.send_all(db, activity)
    if link.title:
        db.get_one(Assignment, activity.assignment_id).title = link.title
    return activity


def seat_of(db: Db, activity: Activity, launch: Launch) -> Seat:
    """A launch shows that the student is in the course, whatever its last roster said."""
    subject = db.scalar(select(Subject).where(Subject.group_id == activity.group_id, Subject.external_id == launch.sub))
    if subject is None:
        db.add(subject := Subject(group_id=activity.group_id, external_id=launch.sub))
    subject.name, subject.active = launch.person or subject.name, True
    db.flush()
    for assignment in db.scalars(select(Assignment).where(Assignment.group_id == activity.group_id)).all():
        seats.seat_everyone(db, assignment)
    own = Seat.assignment_id == activity.assignment_id, Seat.subject_id == subject.id
    return db.scalars(select(Seat).where(*own)).one()


def _asked_for(launch: Launch) -> Choices | None:
    try:
        return choices.read(launch.custom)
    except InvalidError as error:
        raise InvalidError(
            f"This activity’s custom parameters are wrong. {error} Its teacher can select its content again."
        ) from None


def _course(db: Db, registration: Registration, launch: Launch, link: Titled) -> Course:
    """A link outside any course is a course of its own. The group is held until the transaction ends."""
    context = launch.context or link.model_copy(update={"id": f"link:{link.id}"})
    place = {"registration_id": registration.id, "deployment_id": launch.deployment_id, "context_id": context.id}
    query = select(Course).filter_by(**place)
    if (course := db.scalar(query)) is None:
        # A whole class may launch for the first time at once: all but one wait here, and then find the course.
        db.execute(update(Registration).where(Registration.id == registration.id).values(name=Registration.name))
        if (course := db.scalar(query)) is None:
            name = (context.title or context.label or f"A course of {registration.name}")[:LONGEST_NAME]
            db.add(course := Course(group_id=groups.create(db, choices.acting_for(registration), name).id, **place))
    groups.hold(db, db.get_one(Group, course.group_id))
    course.roster_url = launch.roster.context_memberships_url or course.roster_url
    return course
