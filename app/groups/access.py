"""A group, with its assignments and their results, is for its owner and for administrators."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import ColumnElement, func, select

from app.accounts.actor import Actor
from app.database import Db
from app.errors import NotFoundError
from app.groups.tables import Group, Subject
from app.paging import Batch, Window, newest


def visible(actor: Actor) -> ColumnElement[bool]:
    if actor.scope:
        return Group.id == actor.scope.group_id
    actor.must_examine()
    ours = Group.workspace_id == actor.workspace_id
    return ours if actor.administers else ours & (Group.owner_id == actor.user_id)


def find(db: Db, actor: Actor, group_id: str) -> Group:
    group = db.scalar(select(Group).where(visible(actor), Group.id == group_id))
    if group is None:
        raise NotFoundError("There is no such group of yours.")
    return group


def listed(db: Db, actor: Actor, window: Window, *, archived: bool = False) -> Batch[Group]:
    return newest(db, Group, select(Group).where(visible(actor), Group.archived == archived), window)


def sizes(db: Db, groups: Sequence[Group]) -> Counter[str]:
    """By group id, without those who have left."""
    present = Subject.group_id.in_([group.id for group in groups]), Subject.active
    return Counter(
        dict(db.execute(select(Subject.group_id, func.count()).where(*present).group_by(Subject.group_id)).all())
    )
