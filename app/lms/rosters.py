"""A course's students, by Names and Role Provisioning Services. It is read through the outbox, so no launch waits."""

from datetime import timedelta

from pydantic import BaseModel, ValidationError
from sqlalchemy import select

from app.columns import now
from app.database import Database, Db
from app.enrolment import service as enrolment
from app.groups.service import Person
from app.groups.tables import Group, Subject
from app.lms.choices import acting_for
from app.lms.messages import TEACHING, Named, course_roles
from app.lms.tables import Course, Registration
from app.lms.tokens import Services
from app.outbox import queue
from app.outbox.courier import NothingToSendError
from app.outbox.outgoing import CallError, Outgoing
from app.outbox.tables import Delivery
from app.wording import counted

SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
_MEDIA_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
FRESH = timedelta(minutes=5)


class _Member(Named):
    user_id: str
    roles: tuple[str, ...] = ()
    status: str | None = None

    @property
    def learns(self) -> bool:
        roles = course_roles(self.roles)
        return "Learner" in roles and not roles & TEACHING and (self.status or "Active") == "Active"


class _Page(BaseModel):
    members: list[_Member]


def request(db: Db, course: Course, *, even_if_fresh: bool = False) -> None:
    """Have the roster read in a moment, if the platform offers it. Call it at a teacher's launch."""
    if course.roster_url and (even_if_fresh or not course.synced_at or course.synced_at < now() - FRESH):
        platform, group = db.get_one(Registration, course.registration_id), db.get_one(Group, course.group_id)
        where = {"workspace_id": group.workspace_id, "target": platform.id, "lane": f"roster:{group.id}"}
        title = f"Roster of {group.name} from {platform.name}"
        queue.add(db, [Delivery(kind="roster", topic=group.id, title=title, payload={"group": group.id}, **where)])


def read(database: Database, outgoing: Outgoing, delivery: Delivery) -> str:
    """Nothing changes until every page has been read."""
    began = now()
    with database.transaction() as db:
        course = _course(db, delivery)
        services = Services(database, outgoing, db.get_one(Registration, course.registration_id))
    try:
        pages = services.get(course.roster_url or "", SCOPE, _MEDIA_TYPE)
        members = [member for page in pages for member in _Page.model_validate(page).members]
        learners = {one.user_id: Person(external_id=one.user_id, name=one.person) for one in members if one.learns}
    except ValidationError as error:
        raise CallError("The platform's reply is not a roster.") from error
    if not members:
        raise NothingToSendError("The platform listed nobody, not even a teacher, so nothing was changed.")
    with database.transaction() as db:
        course = _course(db, delivery)
        added = enrolment.enrol(db, acting_for(services.registration), course.group_id, [*learners.values()]).added
        # Someone who first launched while the pages were being read may not be on them.
        known = Subject.group_id == course.group_id, Subject.active, Subject.created_at < began
        present = db.scalars(select(Subject).where(*known, Subject.external_id.is_not(None)))
        gone = [subject for subject in present if subject.external_id not in learners]
        for subject in gone:
            subject.active = False
        course.synced_at = began
    return f"{counted(len(learners), 'student')}: {added:,} new, {len(gone):,} left."


def _course(db: Db, delivery: Delivery) -> Course:
    course = db.get(Course, delivery.payload["group"])
    if course is None or not course.roster_url:
        raise NothingToSendError("The course no longer has a roster.")
    return course
