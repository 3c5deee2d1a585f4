"""The class reports as pages."""

from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import Query, Response

from app.accounts.access import SignedIn
from app.errors import InvalidError
from app.reports.summary import UNSURE, VERDICTS
from app.teaching import change, findings, lesson, sheets
from app.teaching.api import PageNumber, Sort
from app.teaching.findings import Findings
from app.teaching.states import Occupancy
from app.web.context import Transaction
from app.web.pages import Page, Pages, page_router

router = page_router()


@router.get("/assignments/{assignment_id}/report")
def class_report(
    assignment_id: str, page: Pages, actor: SignedIn, db: Transaction, groups: Annotated[str, Query(max_length=9)] = ""
) -> Response:
    found, error = findings.find(db, actor, assignment_id), None
    asked = int(groups) if groups.isdecimal() else 0 if groups else lesson.USUAL_GROUPS
    try:
        planned = lesson.plan(found, asked)
    except InvalidError as refusal:
        error, asked, planned = refusal, lesson.USUAL_GROUPS, lesson.plan(found)
    return _show(page, "lesson", found, error, lesson=planned, asked=asked, most=lesson.MOST_GROUPS)


@router.get("/assignments/{assignment_id}/report/map")
def heat_map(
    assignment_id: str,
    pages: Pages,
    actor: SignedIn,
    db: Transaction,
    page: PageNumber = 1,
    sort: Sort = "roster",
    skill: str = "",
    falling: bool = False,
) -> Response:
    found = findings.find(db, actor, assignment_id)
    leaf, order = sheets.page_of(found, page, sort, skill, falling), ("" if skill else sort, skill)
    return _show(pages, "map", found, leaf=leaf, skills=lesson.skill_counts(found), order=order, falling=falling)


@router.get("/assignments/{assignment_id}/report/states")
def class_states(assignment_id: str, pages: Pages, actor: SignedIn, db: Transaction, page: PageNumber = 1) -> Response:
    found = findings.find(db, actor, assignment_id)
    occupancy = Occupancy(found)
    return _show(pages, "states", found, leaf=occupancy.page(page), drawn=occupancy.drawn())


@router.get("/assignments/{assignment_id}/report/change")
def class_change(
    assignment_id: str, pages: Pages, actor: SignedIn, db: Transaction, against: str = "", page: PageNumber = 1
) -> Response:
    found = findings.find(db, actor, assignment_id)
    changed = change.between(db, actor, found, against, page)
    return _show(pages, "change", found, change=changed, others=change.comparable(db, found.assigned))


@router.get("/assignments/{assignment_id}/report/students")
def student_reports(
    assignment_id: str, pages: Pages, actor: SignedIn, db: Transaction, page: PageNumber = 1
) -> Response:
    found = findings.find(db, actor, assignment_id)
    return _show(pages, "students", found, leaf=sheets.page_of(found._replace(everyone=found.students), page))


@router.get("/assignments/{assignment_id}/students/{seat_id}")
def student_report(assignment_id: str, seat_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    found = findings.find(db, actor, assignment_id, seat_id)
    return _show(page, "student", found, sheet=sheets.only(found), attempts=found.everyone[0].attempts)


def _show(page: Page, name: str, found: Findings, error: InvalidError | None = None, **values: object) -> Response:
    assignment, _, instrument = found.assigned
    words = findings.words_for(instrument)
    shared = {
        "assigned": found.assigned,
        "found": found,
        "names": instrument.names,
        "features": {feature.id: feature for feature in instrument.document.features},
        "words": words,
        "verdicts": dict(zip(VERDICTS, words.verdicts, strict=True)),
        "unsure": UNSURE,
        "zone": ZoneInfo(assignment.time_zone),
    }
    return page.show(f"teaching/{name}.html", error=error, status=0, **shared, **values)
