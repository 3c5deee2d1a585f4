"""The people of a workspace, and what an administrator can do for them."""

from collections.abc import Sequence

from sqlalchemy import Select, func, select

from app.accounts import keys, links, names, sign_in, throttle, workspaces
from app.accounts.actor import Actor, Role
from app.accounts.tables import User
from app.database import Db
from app.errors import ConflictError, NotFoundError


def anybody_exists(db: Db) -> bool:
    return db.scalar(select(User.id).limit(1)) is not None


def everyone(db: Db, actor: Actor) -> Sequence[User]:
    """Active people first, then the deactivated."""
    actor.must_administer()
    return db.scalars(_of_workspace(actor)).all()


def colleagues(db: Db, actor: Actor) -> Sequence[User]:
    """The other active people of the workspace, to share with."""
    actor.must_examine()
    return db.scalars(_of_workspace(actor).where(User.active, User.id != actor.user_id)).all()


def get(db: Db, actor: Actor, user_id: str) -> User:
    actor.must_administer()
    user = db.scalar(_of_workspace(actor).where(User.id == user_id))
    if user is None:
        raise NotFoundError("There is no such person.")
    return user


def is_last_administrator(db: Db, user: User) -> bool:
    return not workspaces.has_administrator(db, user.workspace_id, besides=user.id)


def change_role(db: Db, actor: Actor, user_id: str, role: Role) -> User:
    user = _to_change(db, actor, user_id)
    if role is not Role.ADMINISTRATOR:
        _step_down(db, user)
    user.role = role
    return user


def deactivate(db: Db, actor: Actor, user_id: str) -> User:
    """Ends the person's sign-ins, keys and links for good. Their work stays."""
    user = _to_change(db, actor, user_id)
    _step_down(db, user)
    _set_active(db, user, False)
    return user


def reactivate(db: Db, actor: Actor, user_id: str) -> User:
    user = _to_change(db, actor, user_id)
    _set_active(db, user, True)
    return user


def reset_link(db: Db, actor: Actor, user_id: str) -> str:
    user = _to_change(db, actor, user_id)
    if user.id == actor.user_id:
        raise ConflictError("Change your own password on the Account page.")
    if not user.active:
        raise ConflictError(f"{user.name} is deactivated. Reactivate them first.")
    return links.reset(db, user, actor.user_id)


def recover(db: Db, email: str | None) -> tuple[User, str]:
    """Let an administrator back in, by default the first workspace's earliest. For the command line only."""
    wanted = User.workspace_id == workspaces.FIRST_ID if email is None else User.email == names.email(email)
    user = db.scalar(select(User).where(wanted, User.role == Role.ADMINISTRATOR).order_by(User.id).limit(1))
    if user is None:
        raise NotFoundError(
            "There is no administrator yet. Start the server and open the link that it prints."
            if email is None
            else f"No administrator has the email {email}. Leave it out to recover the first administrator."
        )
    _set_active(db, user, True)
    throttle.clear(db, user.email)
    return user, links.reset(db, user, issuer_id=None)


def _of_workspace(actor: Actor) -> Select[User]:
    query = select(User).where(User.workspace_id == actor.workspace_id)
    return query.order_by(User.active.desc(), func.lower(User.name), User.id)


def _to_change(db: Db, actor: Actor, user_id: str) -> User:
    """The person as they are once it is our turn: two administrators may be removing each other."""
    user = get(db, actor, user_id)
    workspaces.lock(db, actor.workspace_id)
    db.refresh(user)
    return user


def _step_down(db: Db, user: User) -> None:
    if user.role is Role.ADMINISTRATOR and is_last_administrator(db, user):
        raise ConflictError(f"{user.name} is the only administrator. Make someone else one first.")
    links.revoke_issued_by(db, user.id)


def _set_active(db: Db, user: User, active: bool) -> None:
    """Reactivating also starts clean, in case a request under way made a key during the deactivation."""
    if user.active != active:
        user.active = active
        sign_in.end_all(db, user.id)
        keys.revoke_all(db, user.id)
        links.revoke_resets(db, user.id)
        links.revoke_issued_by(db, user.id)
