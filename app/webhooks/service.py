"""Webhooks tell of every session in a workspace, so only administrators manage them."""

from typing import Annotated, Literal, get_args

from pydantic import Field, StringConstraints
from sqlalchemy import Select, delete, func, select

from app.accounts.actor import Actor
from app.columns import now
from app.database import Db
from app.errors import InvalidError, NotFoundError
from app.instruments.fields import Part
from app.outbox import queue
from app.outbox.outgoing import CallError, Outgoing
from app.outbox.tables import Delivery, Event
from app.paging import Batch, Window, newest
from app.webhooks import sending
from app.webhooks.tables import Webhook

MAX_WEBHOOKS = 20

EventType = Literal["session.closed", "job.finished"]
EVENTS: list[EventType] = [*get_args(EventType)]
Url = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=2000), Field(examples=["https://example.org/hooks"])
]


class NewWebhook(Part):
    url: Url
    events: list[EventType] = Field(default=EVENTS, min_length=1, max_length=10)


class WebhookChanges(NewWebhook):
    """What is left out stays."""

    url: Url = ""
    active: bool = Field(default=True, description="While it is false, events are not kept for it.")


def create(db: Db, actor: Actor, outgoing: Outgoing, wanted: NewWebhook) -> Webhook:
    if db.scalars(_visible(actor).with_only_columns(func.count())).one() >= MAX_WEBHOOKS:
        raise InvalidError(f"A workspace has at most {MAX_WEBHOOKS} webhooks. Delete one first.")
    url, events = _checked(outgoing, wanted.url), sorted(set(wanted.events))
    webhook = Webhook(workspace_id=actor.workspace_id, url=url, events=events, secret=sending.new_secret())
    db.add(webhook)
    db.flush()
    return webhook


def listed(db: Db, actor: Actor, window: Window) -> Batch[Webhook]:
    return newest(db, Webhook, _visible(actor), window)


def find(db: Db, actor: Actor, webhook_id: str) -> Webhook:
    webhook = db.scalar(_visible(actor).where(Webhook.id == webhook_id))
    if webhook is None:
        raise NotFoundError("There is no such webhook.")
    return webhook


def change(db: Db, actor: Actor, outgoing: Outgoing, webhook_id: str, changes: WebhookChanges) -> Webhook:
    webhook, given = find(db, actor, webhook_id), changes.model_fields_set
    if "url" in given and changes.url != webhook.url:
        webhook.url = _checked(outgoing, changes.url)
    if "events" in given:
        webhook.events = sorted(set(changes.events))
    if "active" in given:
        webhook.active = changes.active
    return webhook


def replace_secret(db: Db, actor: Actor, webhook_id: str) -> Webhook:
    webhook = find(db, actor, webhook_id)
    webhook.secret = sending.new_secret()
    return webhook


def send_test(db: Db, actor: Actor, webhook_id: str) -> Delivery:
    webhook = find(db, actor, webhook_id)
    delivery = sending.delivery_of(webhook, Event(type=sending.TEST, data={"webhook": webhook.id}, created_at=now()))
    queue.add(db, [delivery])
    return delivery


def remove(db: Db, actor: Actor, webhook_id: str) -> None:
    """With its deliveries."""
    webhook = find(db, actor, webhook_id)
    db.execute(delete(Delivery).where(Delivery.target == webhook.id))
    db.execute(delete(Webhook).where(Webhook.id == webhook.id))


def _checked(outgoing: Outgoing, url: str) -> str:
    try:
        outgoing.check(url)
    except CallError as error:
        raise InvalidError(str(error), "url") from error
    return url


def _visible(actor: Actor) -> Select[Webhook]:
    actor.must_administer()
    return select(Webhook).where(Webhook.workspace_id == actor.workspace_id)
