"""A group, with its assignments and their results, is for its owner and for administrators."""

from sqlalchemy import ColumnElement, select

from app.accounts.actor import Actor
from app.database import Db
from app.errors import NotFoundError
from app.groups.tables import Group


def visible(actor: Actor) -> ColumnElement[bool]:
    actor.must_examine()
    ours = Group.workspace_id == actor.workspace_id
    return ours if actor.administers else ours & (Group.owner_id == actor.user_id)


def find(db: Db, actor: Actor, group_id: str) -> Group:
    group = db.scalar(select(Group).where(visible(actor), Group.id == group_id))
    if group is None:
        raise NotFoundError("There is no such group of yours.")
    return group
