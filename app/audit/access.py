"""Putting a request on the trail. Whatever asks who is calling, as `SignedIn` or `Caller`, comes through here."""

from fastapi import Request
from sqlalchemy import select

from app.accounts import tokens
from app.accounts.actor import Actor
from app.accounts.tables import Key
from app.audit import recording, routes
from app.audit.recording import Agent
from app.database import Db


def audit(request: Request, db: Db, actor: Actor, key: str | None = None) -> None:
    operation = routes.operation_of(request.method, request.scope["route"].path)
    if operation not in routes.UNRECORDED:
        meaning = routes.meaning_of(operation, request.path_params)
        recording.watch(db, _agent(request, db, actor, key), meaning, request.app.state.viewings)


def _agent(request: Request, db: Db, actor: Actor, key: str | None) -> Agent:
    if key:
        who = actor.user_id or db.scalar(select(Key.id).where(Key.secret_hash == tokens.digest(key)))
        return Agent(actor.workspace_id, who, "api")
    if actor.scope:
        return Agent(actor.workspace_id, actor.scope.teacher_id, "lms")
    return Agent(actor.workspace_id, actor.user_id, "page")
