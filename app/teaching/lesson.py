"""What to teach next, and to whom."""

import numpy as np
from pydantic import BaseModel, Field

from app.assignments.standings import Standing
from app.errors import InvalidError
from app.reports.summary import UNDETERMINED
from app.teaching.findings import Findings, Lack
from core.grouping import teaching_groups

USUAL_GROUPS, MOST_GROUPS = 4, 100


class SkillCount(BaseModel):
    """Of the students who gave enough evidence. In a poset, a skill is a state."""

    id: str
    name: str
    mastered: int
    ready: int = Field(description="Those who could start on it now.")
    undetermined: int


class Student(BaseModel):
    seat: str
    name: str


class Member(Student):
    start: str = Field(description="The group's skill if they are ready for it, or else their own starting skill.")
    undetermined: bool = Field(description="They may have that skill already: the test could not tell.")


class TeachingGroup(BaseModel):
    skill: str
    suited: int = Field(description="How many of the members are ready for it.")
    members: list[Member]


class Lesson(BaseModel):
    simulated: bool
    calibrated: bool
    students: int
    with_evidence: int
    most_have: list[str] = Field(description="The skills that two in three or more have, commonest first.")
    teach_next: str | None = Field(description="The skill that most are ready for.")
    skills: list[SkillCount]
    groups: list[TeachingGroup] = Field(
        description="As many as asked for, unless fewer students have a skill to learn."
    )
    extension: list[Student] = Field(description="Those who have mastered everything.")
    apart: dict[Lack, list[Student]]


def skill_counts(findings: Findings) -> list[SkillCount]:
    profiles = findings.profiles
    tallies = (
        marked.sum(axis=0).tolist() for marked in (profiles.held, profiles.ready, profiles.verdicts == UNDETERMINED)
    )
    return [
        SkillCount(id=feature, name=name, mastered=mastered, ready=ready, undetermined=undetermined)
        for (feature, name), mastered, ready, undetermined in zip(
            profiles.instrument.names.items(), *tallies, strict=True
        )
    ]


def plan(findings: Findings, groups: int = USUAL_GROUPS) -> Lesson:
    if not 1 <= groups <= MOST_GROUPS:
        raise InvalidError(f"Ask for 1 to {MOST_GROUPS} groups.", "groups")
    students, profiles, skills = findings.students, findings.profiles, skill_counts(findings)
    wanted = max((skills[place] for place in profiles.priority), key=lambda skill: skill.ready)
    common = sorted(skills, key=lambda skill: -skill.mastered)
    return Lesson(
        simulated=findings.assigned.group.simulated,
        calibrated=profiles.instrument.calibrated,
        students=len(findings.everyone),
        with_evidence=len(students),
        most_have=[skill.id for skill in common if students and 3 * skill.mastered >= 2 * len(students)],
        teach_next=wanted.id if wanted.ready else None,
        skills=skills,
        groups=_groups(findings, groups),
        extension=[named(one) for one, start in zip(students, profiles.starts, strict=True) if start is None],
        apart={lack: [*map(named, those)] for lack, those in findings.apart.items()},
    )


def named(standing: Standing) -> Student:
    return Student(seat=standing.seat_id, name=standing.label)


def _groups(findings: Findings, count: int) -> list[TeachingGroup]:
    """Learners go in weakest first, so that groups which share a skill are each of like strength."""
    profiles, features = findings.profiles, [*findings.profiles.instrument.names]
    learners = np.flatnonzero(profiles.ready.any(axis=1))
    learners = learners[profiles.held[learners].sum(axis=1).argsort(kind="stable")]
    groups = []
    for rank, places in teaching_groups(profiles.ready[learners][:, profiles.priority], count):
        skill, rows = profiles.priority[rank], np.sort(learners[places])
        suits = profiles.ready[rows, skill]
        starts = np.where(suits, skill, np.array([profiles.starts[row] for row in rows.tolist()]))
        doubts = profiles.verdicts[rows, starts] == UNDETERMINED
        students = [findings.students[row] for row in rows.tolist()]
        members = [
            Member(seat=student.seat_id, name=student.label, start=features[start], undetermined=doubt)
            for student, start, doubt in zip(students, starts.tolist(), doubts.tolist(), strict=True)
        ]
        groups.append(TeachingGroup(skill=features[skill], suited=int(suits.sum()), members=members))
    return groups
