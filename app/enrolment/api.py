"""Groups and their subjects over REST."""

from collections.abc import Mapping
from datetime import datetime
from functools import partial
from typing import Annotated

from fastapi import Form, UploadFile
from pydantic import BaseModel, Field

from app.accounts.access import Caller
from app.accounts.routing import api_router
from app.database import Db
from app.enrolment import service
from app.groups import access, browsing, rosters
from app.groups import service as groups
from app.groups.forms import Search
from app.groups.service import MAX_SUBJECTS, Enrolment, Person
from app.groups.tables import Group
from app.instruments.fields import Name, Part
from app.web.context import Paging, Transaction
from app.web.lists import Listing, listing_of

router = api_router("Groups")


class GroupChanges(Part):
    """What is left out stays."""

    name: Name | None = None
    archived: bool | None = Field(default=None, description="Leaves it and its assignments out of lists.")


class People(Part):
    subjects: list[Person] = Field(default=[], max_length=MAX_SUBJECTS)


class NewGroup(People):
    name: Name


class GroupView(BaseModel):
    id: str
    name: str
    size: int = Field(description="Without those who have left.")
    simulated: bool
    archived: bool
    created_at: datetime


class SubjectView(BaseModel, from_attributes=True):
    id: str
    name: str | None
    external_id: str | None
    active: bool
    extra_percent: int


class RosterImport(Enrolment):
    understood: list[str] = Field(description="How the file was read.")


def _view(sizes: Mapping[str, int], group: Group) -> GroupView:
    stored = GroupView.model_fields.keys() - {"size"}
    return GroupView(size=sizes[group.id], **{name: getattr(group, name) for name in stored})


def _one(db: Db, group: Group) -> GroupView:
    return _view(access.sizes(db, [group]), group)


@router.post("/groups", status_code=201)
def create_group(wanted: NewGroup, actor: Caller, db: Transaction) -> GroupView:
    """A class or a cohort. Each subject has a `name`, an `external_id` of your own, or both."""
    return _one(db, groups.create(db, actor, wanted.name, wanted.subjects))


@router.get("/groups")
def list_groups(window: Paging, actor: Caller, db: Transaction, archived: bool = False) -> Listing[GroupView]:
    """Newest first: those in use, or the `archived` ones."""
    batch = access.listed(db, actor, window, archived=archived)
    return listing_of(batch, partial(_view, access.sizes(db, batch.rows)))


@router.get("/groups/{group_id}")
def get_group(group_id: str, actor: Caller, db: Transaction) -> GroupView:
    """Its name and size."""
    return _one(db, access.find(db, actor, group_id))


@router.patch("/groups/{group_id}")
def change_group(group_id: str, wanted: GroupChanges, actor: Caller, db: Transaction) -> GroupView:
    """Rename or archive it."""
    return _one(db, service.change(db, actor, group_id, name=wanted.name, archived=wanted.archived))


@router.delete("/groups/{group_id}", status_code=204)
def delete_group(group_id: str, actor: Caller, db: Transaction) -> None:
    """With its subjects and assignments. Once anyone has begun a test, this gets 409: archive it instead."""
    service.remove(db, actor, group_id)


@router.get("/groups/{group_id}/subjects")
def list_subjects(
    group_id: str, window: Paging, actor: Caller, db: Transaction, q: Search = ""
) -> Listing[SubjectView]:
    """In the order of the roster. `q` searches names and ids."""
    members = service.members(db, access.find(db, actor, group_id))
    return listing_of(browsing.after(members, window, q), SubjectView.model_validate)


@router.post("/groups/{group_id}/subjects")
def add_subjects(group_id: str, people: People, actor: Caller, db: Transaction) -> Enrolment:
    """Those already in the group, by id or else by name, are updated. The new get seats in its assignments."""
    return service.enrol(db, actor, group_id, people.subjects)


@router.post("/groups/{group_id}/roster")
def import_roster(
    group_id: str, file: UploadFile, actor: Caller, db: Transaction, ids_only: Annotated[bool, Form()] = False
) -> RosterImport:
    """Add and update subjects from a CSV file or a workbook. With `ids_only`, no names are stored."""
    access.find(db, actor, group_id)
    given = rosters.read((file.filename or "The roster", file.file.read()), ids_only=ids_only)
    return RosterImport(**dict(service.enrol(db, actor, group_id, given.people)), understood=given.understood)


@router.patch("/groups/{group_id}/subjects/{subject_id}")
def change_subject(
    group_id: str, subject_id: str, changes: service.SubjectChanges, actor: Caller, db: Transaction
) -> SubjectView:
    """What is left out stays."""
    return SubjectView.model_validate(service.change_subject(db, actor, group_id, subject_id, changes))


@router.delete("/groups/{group_id}/subjects/{subject_id}", status_code=204)
def remove_subject(group_id: str, subject_id: str, actor: Caller, db: Transaction) -> None:
    """Someone who has begun a test gets 409: set `active` to false instead."""
    service.remove_subject(db, actor, group_id, subject_id)
