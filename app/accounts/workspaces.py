"""Workspaces. Everything belongs to one, and nothing is seen across them."""

from collections.abc import Sequence

from sqlalchemy import exists, func, select, update

from app.accounts import names
from app.accounts.actor import Actor, Role
from app.accounts.tables import User, Workspace
from app.database import Db, upsert
from app.errors import ConflictError

# With a fixed id, two processes that start together cannot each make a first workspace.
FIRST_ID = "first"


def first(db: Db) -> Workspace:
    """The workspace that every installation has, created if the database is new."""
    if found := db.get(Workspace, FIRST_ID):
        return found
    db.execute(upsert(db, Workspace).values(id=FIRST_ID, name="Main").on_conflict_do_nothing())
    return db.get_one(Workspace, FIRST_ID)


def command_line(db: Db) -> Actor:
    """Whoever can run commands on the database administers the first workspace."""
    return Actor(first(db).id, None, "Command line", Role.ADMINISTRATOR)


def create(db: Db, name: str) -> Workspace:
    """A new workspace, or the one of that name if it still waits for its administrator."""
    name = names.name(name)
    first(db)
    workspace = db.scalar(select(Workspace).where(Workspace.name == name))
    if workspace is None:
        workspace = Workspace(name=name)
        db.add(workspace)
        db.flush()
    elif has_administrator(db, workspace.id):
        raise ConflictError(f"There is already a workspace named {name}. Choose another name.")
    return workspace


def with_headcounts(db: Db) -> Sequence[tuple[Workspace, int]]:
    """Every workspace, oldest first, with the number of its active people."""
    headcount = select(func.count()).where(User.workspace_id == Workspace.id, User.active).scalar_subquery()
    rows = db.execute(select(Workspace, headcount).order_by(Workspace.created_at))
    return [(workspace, people) for workspace, people in rows]


def has_administrator(db: Db, workspace_id: str, besides: str | None = None) -> bool:
    """Whether an active person, other than the one with the id `besides`, administers the workspace."""
    others = exists().where(User.workspace_id == workspace_id, User.id != besides)
    return bool(db.scalar(select(others.where(User.active, User.role == Role.ADMINISTRATOR))))


def lock(db: Db, workspace_id: str) -> None:
    """Have changes to a workspace's people take turns, until the end of the transaction."""
    db.execute(update(Workspace).where(Workspace.id == workspace_id).values(name=Workspace.name))
