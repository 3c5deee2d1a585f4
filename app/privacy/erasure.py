"""Erasing one subject: a preview first, whose confirmation holds for just what it showed."""

import hashlib
from collections.abc import Collection, Sequence

from pydantic import BaseModel, Field
from sqlalchemy import delete, select

from app.accounts import replies, workspaces
from app.accounts.actor import Actor
from app.database import Db, leave_no_trace
from app.errors import ConflictError, InvalidError
from app.lms.tables import Login, Registration
from app.privacy import deleting, finding, mentions
from app.privacy.finding import Found


class Preview(BaseModel):
    records: list[Found]
    sessions: int
    jobs: int = Field(description="Calibrations and studies that may name them. Those under way are cancelled.")
    surely_one_person: bool = Field(description="If false, erasing needs `same_person`.")
    confirmation: str = Field(description="Send it to erase these records.")


class Erased(BaseModel):
    records: int
    sessions: int
    jobs: int


def preview(db: Db, actor: Actor, ids: Collection[str]) -> Preview:
    records = finding.chosen(db, actor, ids)
    return Preview(
        records=records,
        sessions=_sessions(records),
        jobs=len(mentions.edits(db, actor.workspace_id, mentions.Labels(records))),
        surely_one_person=finding.surely_one_person(records),
        confirmation=_confirmation(records),
    )


def erase(db: Db, actor: Actor, ids: Collection[str], confirmation: str, *, same_person: bool = False) -> Erased:
    actor.must_administer()
    workspaces.lock(db, actor.workspace_id)
    records = finding.chosen(db, actor, ids)
    if confirmation != _confirmation(records):
        raise ConflictError("Nothing was erased: these are not the records that were previewed. Preview them again.")
    if not (same_person or finding.surely_one_person(records)):
        raise InvalidError(
            "Nothing was erased: these records do not share both a name and an id, so they may be of different "
            "people. Choose fewer, or confirm that they are all of the same person."
        )
    edits = mentions.edits(db, actor.workspace_id, mentions.Labels(records))
    for edit in edits:
        edit()
    deleting.remove(db, actor.workspace_id, [one.id for one in records])
    _end_launches(db, actor.workspace_id, records)
    replies.erase(db, actor.workspace_id)
    leave_no_trace(db)
    return Erased(records=len(records), sessions=_sessions(records), jobs=len(edits))


def _end_launches(db: Db, workspace_id: str, records: Sequence[Found]) -> None:
    """A platform's hint of who is launching is often its id for them."""
    ours = Login.registration_id.in_(select(Registration.id).where(Registration.workspace_id == workspace_id))
    theirs = Login.asked["login_hint"].as_string().in_([one.external_id for one in records if one.external_id])
    db.execute(delete(Login).where(ours, theirs), execution_options={"synchronize_session": False})


def _sessions(records: Sequence[Found]) -> int:
    return sum(len(one.sessions) for one in records)


def _confirmation(records: Sequence[Found]) -> str:
    return hashlib.sha256("".join(one.model_dump_json() for one in records).encode()).hexdigest()[:12]
