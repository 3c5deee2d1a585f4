"""Grades, by Assignment and Grade Services.

A delivery names only a seat. Its score is worked out when it is sent, so a late or repeated one is never stale.
Only finished grades are sent: on Moodle, a report of progress would erase the grade before it.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import select, update

from app.assignments import access, standings
from app.assignments.access import Assigned
from app.assignments.standings import Attempt
from app.assignments.tables import Assignment, Seat, Sitting
from app.columns import now
from app.database import Database, Db
from app.instruments.kinds.poset_documents import PosetDocument
from app.lms import line_items
from app.lms.line_items import MAXIMUM, MEDIA, SCOPE, below
from app.lms.tables import Activity, Course, Grade, Registration
from app.lms.tokens import Services
from app.outbox import queue
from app.outbox.courier import HopelessError, NothingToSendError
from app.outbox.outgoing import CallError, Outgoing, succeeded
from app.outbox.tables import Delivery, Event
from app.sessions.tables import Session

_NO_COLUMN_YET = "It follows once the gradebook has a column for it."
_REFUSALS = 400, 409, 422
_UNFINISHED = "cut_short", "out_of_time"


class Score(NamedTuple):
    share: float
    finished: str | None


def listen(db: Db, events: Sequence[Event]) -> Iterator[Delivery]:
    closed = [event.data["session"] for event in events if event.type == "session.closed"]
    seats = select(Seat.id, Activity).join(Activity, Activity.assignment_id == Seat.assignment_id).join(Sitting)
    for seat_id, activity in db.execute(seats.where(Sitting.session_id.in_(closed))).all():
        yield from _deliveries(db, activity, [seat_id])


def send_all(db: Db, activity: Activity) -> None:
    """Of everyone who has finished. Call it when the activity has got another line item or way of grading."""
    finished = select(Seat.id).join(Sitting).join(Session).where(Session.status == "closed").distinct()
    seat_ids = db.scalars(finished.where(Seat.assignment_id == activity.assignment_id)).all()
    queue.add(db, _deliveries(db, activity, seat_ids))


def takes_grades(activity: Activity) -> bool:
    return activity.grading != "none" and bool(activity.line_item_url or activity.line_items_url)


def lane_of(kind: str, own_id: str) -> str:
    return f"{kind}:{own_id}"


def score_of(assigned: Assigned, grading: str, attempts: Sequence[Attempt]) -> Score:
    """Of the attempt that counts. A skill that is undetermined is not counted as mastered."""
    attempts = [one for one in attempts if one.answered]
    if grading == "mastery":  # A retake that is cut short must not hide a grade that has yet to arrive.
        attempts = [one for one in attempts if one.digest and one.digest["reason"] not in _UNFINISHED] or attempts
    counted = standings.counted(assigned.assignment, attempts)
    if counted is None or counted.digest is None:
        raise NothingToSendError("No attempt with an answer is finished.")
    digest, document = counted.digest, assigned.instrument.document
    if grading != "mastery":
        return Score(1, digest["closed"])
    if digest["reason"] in _UNFINISHED:
        raise NothingToSendError("The attempt was cut short.")
    if not digest["conclusive"]:
        raise NothingToSendError("There is not enough evidence of what is mastered.")
    skills = set(assigned.instrument.names)
    if isinstance(document, PosetDocument) and len(lowest := [s.id for s in document.states if not s.covers]) == 1:
        skills -= {*lowest}  # Everyone is at or above it.
    return Score(len(skills.intersection(digest["holds"])) / max(1, len(skills)), digest["closed"])


def send(database: Database, outgoing: Outgoing, delivery: Delivery) -> str:
    seat_id = delivery.payload["seat"]
    with database.transaction() as db:
        activity, assignment = _graded(db, delivery)
        found = standings.of_everyone(db, assignment, seat_id=seat_id)
        if not (found and (learner := found[0].external_id)):
            raise NothingToSendError("The platform does not know this student.")
        score = score_of(access.with_its_parts(db, assignment), activity.grading, found[0].attempts)
        services = Services(database, outgoing, db.get_one(Registration, delivery.target))
        message = _message(learner, score, _stamp(db, seat_id, score))
        if not (line_item := activity.line_item_url):
            send_all(db, activity)
    if not line_item:
        raise NothingToSendError(_NO_COLUMN_YET)
    reply = services.post(below(line_item, "scores"), SCOPE + "score", MEDIA + "v1.score+json", message)
    try:
        succeeded(reply)
    except CallError as error:
        if error.status in line_items.MISSING:
            if not line_items.can_add(activity):
                raise CallError(f"{error} Its column may have been deleted. {line_items.REMEDY}") from error
            if line_items.is_deleted(services, activity, line_item):
                _forget_line_item(database, delivery, line_item)
                raise NothingToSendError(_NO_COLUMN_YET) from error
        if error.status not in _REFUSALS:
            raise
        if not _holds(services, line_item, learner, score):
            # The next try bears a later timestamp. The space tells a complaint from an echo of our own JSON.
            if error.status == 409 or "timestamp " in reply.text.lower():
                raise
            raise HopelessError(f"{error} Check that they are a student of the course.") from error
    return f"{round(MAXIMUM * score.share, 1):g} of {MAXIMUM}"


def find_line_item(database: Database, outgoing: Outgoing, delivery: Delivery) -> None:
    """For a link that has none. An activity has one lane for this, so a class makes one column between them."""
    with database.transaction() as db:
        activity, assignment = _graded(db, delivery)
        services = Services(database, outgoing, db.get_one(Registration, delivery.target))
    url = activity.line_item_url or line_items.own(services, activity, assignment.title)
    with database.transaction() as db:
        activity, _ = _graded(db, delivery)
        activity.line_item_url = activity.line_item_url or url
        send_all(db, activity)


def _forget_line_item(database: Database, delivery: Delivery, url: str) -> None:
    """Unless another has taken its place meanwhile. A new one is then made, and gets every grade."""
    with database.transaction() as db:
        same = Activity.assignment_id == delivery.payload["assignment"], Activity.line_item_url == url
        if activity := db.scalar(update(Activity).where(*same).values(line_item_url=None).returning(Activity)):
            send_all(db, activity)


def _deliveries(db: Db, activity: Activity, seat_ids: Sequence[str]) -> list[Delivery]:
    if not (takes_grades(activity) and seat_ids):
        return []
    platform = db.get_one(Registration, db.get_one(Course, activity.group_id).registration_id)
    topic, title = activity.assignment_id, db.get_one(Assignment, activity.assignment_id).title

    def delivery(kind: str, what: str, own_id: str, **payload: str) -> Delivery:
        where = {"workspace_id": platform.workspace_id, "target": platform.id, "lane": lane_of(kind, own_id)}
        named = f"{what} for {title} to {platform.name}"
        return Delivery(kind=kind, topic=topic, title=named, payload={"assignment": topic, **payload}, **where)

    if not activity.line_item_url:
        return [delivery("line_item", "Gradebook column", topic)]
    return [delivery("grade", "Grade", seat_id, seat=seat_id) for seat_id in seat_ids]


def _graded(db: Db, delivery: Delivery) -> tuple[Activity, Assignment]:
    activity = db.get(Activity, delivery.payload["assignment"])
    if activity is None or not takes_grades(activity):
        raise NothingToSendError("The activity no longer takes grades.")
    return activity, db.get_one(Assignment, activity.assignment_id)


def _stamp(db: Db, seat_id: str, score: Score) -> datetime:
    """A whole second after the last at least, as Moodle compares seconds. It is stored before it is used."""
    stamp = now().replace(microsecond=0)
    if last := db.get(Grade, seat_id):
        stamp = max(stamp, last.stamped_at + timedelta(seconds=1))
    db.merge(Grade(seat_id=seat_id, score=score.share, stamped_at=stamp))
    return stamp


def _message(learner: str, score: Score, stamp: datetime) -> dict[str, Any]:
    finished = datetime.fromisoformat(score.finished) if score.finished else stamp
    return {
        "userId": learner,
        "scoreGiven": round(MAXIMUM * score.share, 4),
        "scoreMaximum": MAXIMUM,
        "activityProgress": "Completed",
        "gradingProgress": "FullyGraded",
        "timestamp": stamp.isoformat(timespec="milliseconds"),
        "submission": {"submittedAt": finished.isoformat(timespec="milliseconds")},
    }


def _holds(services: Services, line_item: str, learner: str, score: Score) -> bool:
    """Whether the platform has this score already, as after a try whose reply was lost."""
    url = below(line_item, "results", user_id=learner)
    try:
        return any(
            abs(float(result["resultScore"]) / float(result.get("resultMaximum") or 1) - score.share) < 1e-4
            for page in services.get(url, SCOPE + "result.readonly", MEDIA + "v2.resultcontainer+json")
            for result in page
            if str(result["userId"]) == learner
        )
    except (CallError, KeyError, TypeError, ValueError):
        return False
