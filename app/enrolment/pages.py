"""Classes in the browser."""

from typing import Annotated

from fastapi import Form, Response

from app.accounts.access import SignedIn
from app.accounts.actor import Actor
from app.assignments import tallies
from app.database import Db
from app.enrolment import service
from app.errors import InvalidError
from app.groups import access, browsing, rosters
from app.groups import service as groups
from app.groups.forms import First, Search, posted, posted_roster
from app.paging import Window
from app.web.context import Paging, Transaction
from app.web.pages import Page, Pages, page_router

router = page_router()

Text = Annotated[str, Form()]


@router.get("/groups")
def classes(page: Pages, window: Paging, actor: SignedIn, db: Transaction, archived: bool = False) -> Response:
    return _show_list(page, db, actor, window, archived=archived)


@router.post("/groups")
def create(page: Pages, actor: SignedIn, db: Transaction, name: Text = "") -> Response:
    actor.must_examine()
    try:
        given = posted_roster(page)
        group = groups.create(db, actor, name.strip() or given.name, given.people)
    except InvalidError as error:
        return _show_list(page, db, actor, Window(), error)
    done = groups.Enrolment(added=access.sizes(db, [group])[group.id])
    return page.go(f"/groups/{group.id}", rosters.notice(given, done))


@router.get("/groups/{group_id}")
def show(group_id: str, page: Pages, actor: SignedIn, db: Transaction, q: Search = "", first: First = 0) -> Response:
    return _show(page, db, actor, group_id, search=q, first=first)


@router.post("/groups/{group_id}/name")
def rename(group_id: str, page: Pages, actor: SignedIn, db: Transaction, name: Text = "") -> Response:
    try:
        service.change(db, actor, group_id, name=name)
    except InvalidError as error:
        return _show(page, db, actor, group_id, error)
    return page.go(f"/groups/{group_id}", "The class is renamed.")


@router.post("/groups/{group_id}/archive")
def archive(
    group_id: str, page: Pages, actor: SignedIn, db: Transaction, archived: Annotated[bool, Form()] = True
) -> Response:
    group = service.change(db, actor, group_id, archived=archived)
    return page.go("/groups", f"{group.name} is {'archived' if archived else 'back in your lists'}.")


@router.post("/groups/{group_id}/subjects")
def enrol(group_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    access.find(db, actor, group_id)
    try:
        given = posted_roster(page)
        done = service.enrol(db, actor, group_id, given.people)
    except InvalidError as error:
        return _show(page, db, actor, group_id, error)
    return page.go(f"/groups/{group_id}", rosters.notice(given, done))


@router.get("/groups/{group_id}/delete")
def ask_to_delete(group_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    group = access.find(db, actor, group_id)
    return page.show("enrolment/delete.html", group=group, attempted=service.has_attempts(db, group))


@router.post("/groups/{group_id}/delete")
def delete(group_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    service.remove(db, actor, group_id)
    return page.go("/groups", "The class is deleted.")


@router.get("/groups/{group_id}/subjects/{subject_id}")
def subject(group_id: str, subject_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    return _show_subject(page, db, actor, group_id, subject_id)


@router.post("/groups/{group_id}/subjects/{subject_id}")
def change_subject(group_id: str, subject_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    fields = "name", "external_id", "extra_percent"
    try:
        changes = posted(page, service.SubjectChanges, fields, active="left" not in page.form)
        changed = service.change_subject(db, actor, group_id, subject_id, changes)
    except InvalidError as error:
        return _show_subject(page, db, actor, group_id, subject_id, error)
    return page.go(f"/groups/{group_id}", f"Saved {changed.label}.")


@router.post("/groups/{group_id}/subjects/{subject_id}/delete")
def remove_subject(group_id: str, subject_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    service.remove_subject(db, actor, group_id, subject_id)
    return page.go(f"/groups/{group_id}", "The student is removed.")


def _show_list(
    page: Page, db: Db, actor: Actor, window: Window, error: InvalidError | None = None, *, archived: bool = False
) -> Response:
    batch = access.listed(db, actor, window, archived=archived)
    sizes = access.sizes(db, batch.rows)
    others = bool(access.listed(db, actor, Window(limit=1), archived=not archived).rows)
    return page.show(
        "enrolment/list.html",
        batch=batch,
        sizes=sizes,
        archived=archived,
        others=others,
        most=groups.MAX_SUBJECTS,
        error=error,
    )


def _show(
    page: Page, db: Db, actor: Actor, group_id: str, error: InvalidError | None = None, search: str = "", first: int = 0
) -> Response:
    group = access.find(db, actor, group_id)
    members = service.members(db, group)
    given, more = tallies.listed(db, actor, Window(limit=5), group_id=group.id)
    return page.show(
        "enrolment/group.html",
        group=group,
        size=sum(member.active for member in members),
        leaf=browsing.leaf(members, search, first),
        tallies=given,
        more=more,
        most=groups.MAX_SUBJECTS,
        error=error,
    )


def _show_subject(
    page: Page, db: Db, actor: Actor, group_id: str, subject_id: str, error: InvalidError | None = None
) -> Response:
    subject = service.find_subject(db, actor, group_id, subject_id)
    group, attempted = access.find(db, actor, group_id), service.has_attempts(db, subject)
    return page.show("enrolment/subject.html", group=group, subject=subject, attempted=attempted, error=error)
