"""From an event to a signed request. See https://www.standardwebhooks.com."""

import hmac
import json
import secrets
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from http import HTTPStatus

from sqlalchemy import select, update

from app.columns import now
from app.database import Database, Db
from app.outbox.courier import HopelessError, NothingToSendError
from app.outbox.outgoing import CallError, Outgoing, address, succeeded
from app.outbox.tables import Delivery, Event
from app.webhooks.tables import Webhook

TEST = "webhook.test"
_PREFIX = "whsec_"


def new_secret() -> str:
    return _PREFIX + b64encode(secrets.token_bytes(32)).decode()


def listen(db: Db, events: Sequence[Event]) -> Iterator[Delivery]:
    theirs = Webhook.workspace_id.in_({event.workspace_id for event in events})
    for webhook in db.scalars(select(Webhook).where(theirs, Webhook.active)).all():
        for event in events:
            wanted = event.workspace_id == webhook.workspace_id and event.type in webhook.events
            if wanted and event.created_at >= webhook.created_at:
                yield delivery_of(webhook, event)


def delivery_of(webhook: Webhook, event: Event) -> Delivery:
    """A test has a lane of its own, and so does not wait behind failures."""
    return Delivery(
        workspace_id=webhook.workspace_id,
        kind="webhook",
        target=webhook.id,
        lane=f"{'test' if event.type == TEST else 'webhook'}:{webhook.id}",
        title=f"{event.type} to {address(webhook.url).host}",
        payload={"type": event.type, "timestamp": event.created_at.isoformat(), "data": event.data},
    )


def send(database: Database, outgoing: Outgoing, delivery: Delivery) -> None:
    is_test = delivery.payload["type"] == TEST
    with database.transaction() as db:
        webhook = db.get(Webhook, delivery.target)
    if webhook is None:
        raise NothingToSendError("The webhook was deleted.")
    if not (webhook.active or is_test):
        raise HopelessError("The webhook is switched off.")
    body = json.dumps(delivery.payload, separators=(",", ":")).encode()
    try:
        succeeded(outgoing.call("POST", webhook.url, headers=_headers(webhook.secret, delivery.id, body), content=body))
    except CallError as error:
        if is_test:
            raise HopelessError(str(error)) from error
        if error.status != HTTPStatus.GONE:
            raise
        with database.transaction() as db:
            db.execute(update(Webhook).where(Webhook.id == webhook.id).values(active=False))
        raise HopelessError(f"{error} The webhook was switched off.") from error


def _headers(secret: str, message_id: str, body: bytes) -> dict[str, str]:
    timestamp = str(int(now().timestamp()))
    signature = hmac.digest(
        b64decode(secret.removeprefix(_PREFIX)), f"{message_id}.{timestamp}.".encode() + body, "sha256"
    )
    return {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
