"""A course: its people, its activities and its gradebook, which treats scores as Moodle 4.5 does."""

import itertools
from dataclasses import dataclass, field
from datetime import datetime

from tests.platform.wire import require

ACTIVITY_PROGRESS = {"Initialized", "Started", "InProgress", "Submitted", "Completed"}
GRADING_PROGRESS = {"FullyGraded", "Pending", "PendingManual", "Failed", "NotReady"}


@dataclass
class Person:
    id: str
    role: str
    name: str
    status: str = "Active"

    def details(self, claims):
        """Only what the tool asked for when it registered."""
        given, _, family = self.name.partition(" ")
        names = {"name": self.name, "given_name": given, "family_name": family}
        return (names if names.keys() & claims else {}) | (
            {"email": f"user{self.id}@example.org"} if "email" in claims else {}
        )


@dataclass
class LineItem:
    """`grades` maps a person's id to a grade out of `maximum`, or to None once erased. `scores` lists what was kept."""

    id: str
    fields: dict
    grades: dict = field(default_factory=dict)
    seconds: dict = field(default_factory=dict)
    scores: list = field(default_factory=list)

    @property
    def maximum(self):
        return self.fields["scoreMaximum"]

    def record(self, score):
        require(score.get("activityProgress") in ACTIVITY_PROGRESS, "unknown activityProgress")
        require(score.get("gradingProgress") in GRADING_PROGRESS, "unknown gradingProgress")
        moment = datetime.fromisoformat(score.get("timestamp", ""))
        require(moment.tzinfo and "." in score["timestamp"], "a timestamp needs a zone and milliseconds")
        given, maximum, person = score.get("scoreGiven"), score.get("scoreMaximum"), score["userId"]
        require(given is None or (given >= 0 and maximum and maximum > 0), "a score needs its maximum")
        require(int(moment.timestamp()) > self.seconds.get(person, 0), "not a whole second later", 409)
        counts = given is not None and score["gradingProgress"] == "FullyGraded"
        self.grades[person] = round(min(given / maximum, 1) * self.maximum, 5) if counts else None
        self.seconds[person] = int(moment.timestamp())
        self.scores.append(score)


@dataclass
class Activity:
    id: str
    title: str
    url: str
    custom: dict
    line_item: LineItem | None


class Course:
    def __init__(self, id, title, students=3):
        """Person 2 teaches. The students are 11, 12 and so on."""
        self.id, self.title, self.activities, self.line_items = id, title, [], {}
        self.numbers = itertools.count(1)
        self.people = {"2": Person("2", "Instructor", "Teacher One")}
        for number in range(1, students + 1):
            self.enrol(str(10 + number), f"Student {number}")

    def enrol(self, id, name, role="Learner"):
        self.people[id] = Person(id, role, name)

    def add_line_item(self, fields):
        require(fields.get("label") and fields.get("scoreMaximum", 0) > 0, "a line item needs a label and a maximum")
        item = LineItem(f"{self.id}{next(self.numbers):02}", {"resourceId": "", "tag": ""} | fields)
        self.line_items[item.id] = item
        return item

    def add_activity(self, title, url, custom=None, line_item=None):
        id = f"{self.id}{len(self.activities) + 1:02}"
        item = line_item and self.add_line_item({"label": title} | line_item | {"resourceLinkId": id})
        self.activities.append(Activity(id, title, url, custom or {}, item))
        return self.activities[-1]

    def require_student(self, id):
        require(id in self.people and self.people[id].role == "Learner", "not a student of this course")
