"""Assignments in the browser: making and changing one, and handing out its links and codes."""

from typing import Annotated

from fastapi import Form, Response

from app.accounts.access import SignedIn
from app.accounts.actor import Actor
from app.assignments import access, api, seating, service, slips, tallies, zones
from app.assignments.access import Assigned
from app.assignments.tables import Assignment
from app.database import Db
from app.errors import InvalidError
from app.groups import access as groups
from app.groups import browsing, rosters
from app.groups.forms import First, Search, posted, posted_roster
from app.groups.service import MAX_SUBJECTS, Enrolment
from app.instruments import service as instruments
from app.instruments.strategies import StrategyInForce
from app.instruments.strategy_form import read_strategy
from app.outbox import service as deliveries
from app.paging import Window
from app.web.context import Configuration, Paging, Transaction
from app.web.pages import Page, Pages, page_router, templates

router = page_router()
templates.filters.update(in_zone=zones.spoken, on_the_clock=zones.on_the_clock)

Text = Annotated[str, Form()]

_A_PAGE = 15
_TYPED = "title", "time_zone", "opens_at", "closes_at", "minutes", "attempts", "counting"


@router.get("/assignments")
def assignments(page: Pages, window: Paging, actor: SignedIn, db: Transaction, group: str = "") -> Response:
    found, cursor = tallies.listed(db, actor, window._replace(limit=_A_PAGE), group_id=group)
    return page.show("assignments/list.html", batch={"rows": found, "next_cursor": cursor})


@router.get("/assignments/new")
def new(
    page: Pages, window: Paging, actor: SignedIn, db: Transaction, instrument: str = "", group: str = ""
) -> Response:
    refusal = None
    if instrument:
        try:
            return _show_new(page, db, actor, instrument, group)
        except InvalidError as error:
            refusal = error
    batch = instruments.listed(db, actor, window._replace(limit=_A_PAGE), superseded=False)
    loaded = [(row, instruments.load(db, row.id)) for row in batch.rows if row.kind != "network"]
    fit = [(row, ready) for row, ready in loaded if not service.unfit(ready)]
    return page.show("assignments/choose.html", batch=batch, fit=fit, group=group, error=refusal)


@router.post("/assignments")
def create(
    page: Pages, actor: SignedIn, db: Transaction, instrument: Text, group: Text = "", name: Text = ""
) -> Response:
    shown, notice = service.usual_strategy(service.suitable(db, actor, instrument)), ""
    try:
        terms = _terms(page, shown)
        if group:
            wanted = service.NewAssignment(**dict(terms), group=group, instrument=instrument)
            assigned = service.create(db, actor, wanted)
        else:
            given = posted_roster(page)
            assigned = service.create_with_group(db, actor, instrument, terms, name.strip() or given.name, given.people)
            notice = rosters.notice(given, Enrolment(added=groups.sizes(db, [assigned.group])[assigned.group.id]))
    except InvalidError as error:
        return _show_new(page, db, actor, instrument, group, error)
    return page.go(f"/assignments/{assigned.assignment.id}", notice)


@router.get("/assignments/{assignment_id}")
def overview(
    assignment_id: str, page: Pages, actor: SignedIn, db: Transaction, q: Search = "", first: First = 0
) -> Response:
    assigned = access.find(db, actor, assignment_id)
    if actor.scope:
        return page.go(f"/assignments/{assignment_id}/monitor")
    return page.show(
        "assignments/overview.html",
        assigned=assigned,
        published=instruments.find(db, actor, assigned.assignment.instrument_id),
        tally=tallies.of(db, [assigned.assignment])[0],
        sent=deliveries.counts_about(db, assigned.assignment.id, assigned.group.id),
        leaf=browsing.leaf(seating.everyone(db, assigned.assignment), q, first),
    )


@router.get("/assignments/{assignment_id}/edit")
def edit(assignment_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    return _show_edit(page, access.find(db, actor, assignment_id))


@router.post("/assignments/{assignment_id}/edit")
def change(assignment_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    assigned = access.find(db, actor, assignment_id)
    shown = StrategyInForce.model_validate(assigned.assignment.strategy)
    try:
        service.change(db, actor, assignment_id, _terms(page, shown))
    except InvalidError as error:
        return _show_edit(page, assigned, error)
    return page.go(f"/assignments/{assignment_id}", "The settings are saved.")


@router.get("/assignments/{assignment_id}/delete")
def ask_to_delete(assignment_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    assigned = access.find(db, actor, assignment_id)
    return page.show("assignments/delete.html", assigned=assigned, attempted=service.attempted(db, assigned.assignment))


@router.post("/assignments/{assignment_id}/delete")
def delete(assignment_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    service.remove(db, actor, assignment_id)
    return page.go("/assignments", "The assignment is deleted.")


@router.get("/assignments/{assignment_id}/sheet")
def sheet(
    assignment_id: str, page: Pages, actor: SignedIn, db: Transaction, q: Search = "", first: First = 0, seat: str = ""
) -> Response:
    assigned = access.find(db, actor, assignment_id)
    leaf = browsing.leaf(seating.everyone(db, assigned.assignment, seat), q, first, slips.A_PAGE)
    return page.show("assignments/sheet.html", assigned=assigned, leaf=leaf, qr_code=slips.qr_code)


@router.get("/assignments/{assignment_id}/links.csv")
def links(assignment_id: str, actor: SignedIn, db: Transaction, settings: Configuration) -> Response:
    return api.links(db, access.find(db, actor, assignment_id).assignment, settings)


@router.get("/assignments/{assignment_id}/seats/{seat_id}")
def seat(assignment_id: str, seat_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    return _show_seat(page, db, access.find(db, actor, assignment_id), seat_id)


@router.post("/assignments/{assignment_id}/seats/{seat_id}")
def allow(assignment_id: str, seat_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    assigned = access.find(db, actor, assignment_id)
    try:
        extras = posted(page, seating.Extras, seating.Extras.model_fields)
    except InvalidError as error:
        return _show_seat(page, db, assigned, seat_id, error)
    occupant = seating.allow(db, assigned.assignment, seat_id, extras)
    return page.go(f"/assignments/{assignment_id}", f"Saved for {occupant.label}.")


@router.post("/assignments/{assignment_id}/seats/{seat_id}/link")
def reissue(assignment_id: str, seat_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    seating.reissue(db, access.find(db, actor, assignment_id).assignment, seat_id)
    notice = "Here are a new link and a new code. The old ones have stopped working."
    return page.go(f"/assignments/{assignment_id}/seats/{seat_id}", notice)


def _terms(page: Page, shown: StrategyInForce) -> service.Terms:
    ticks = {name: name in page.form for name in ("shows_result", "shuffles")}
    return posted(page, service.Terms, _TYPED, strategy=read_strategy(page.form, shown), **ticks)


def _show_new(
    page: Page, db: Db, actor: Actor, instrument_id: str, group_id: str, error: InvalidError | None = None
) -> Response:
    instrument = service.suitable(db, actor, instrument_id)
    choices = [*groups.listed(db, actor, Window(limit=200)).rows]
    if group_id and (chosen := groups.find(db, actor, group_id)) not in choices:
        choices.append(chosen)
    latest = db.scalar(access.visible(actor).order_by(Assignment.id.desc()).limit(1))
    return page.show(
        "assignments/new.html",
        instrument_id=instrument_id,
        instrument=instrument,
        strategy=service.usual_strategy(instrument),
        terms=service.Terms(time_zone=latest.time_zone if latest else "UTC"),
        zones=zones.known(),
        groups=choices,
        sizes=groups.sizes(db, choices),
        group_id=group_id,
        most=MAX_SUBJECTS,
        error=error,
    )


def _show_edit(page: Page, assigned: Assigned, error: InvalidError | None = None) -> Response:
    strategy = StrategyInForce.model_validate(assigned.assignment.strategy)
    return page.show("assignments/edit.html", assigned=assigned, strategy=strategy, zones=zones.known(), error=error)


def _show_seat(page: Page, db: Db, assigned: Assigned, seat_id: str, error: InvalidError | None = None) -> Response:
    occupant = seating.find(db, assigned.assignment, seat_id)
    return page.show("assignments/seat.html", assigned=assigned, occupant=occupant, error=error)
