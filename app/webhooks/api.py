"""Webhooks over REST, for administrators."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field

from app.accounts.access import Caller
from app.accounts.routing import api_router
from app.outbox.access import Calls
from app.outbox.api import DeliverySummary, summary_of
from app.web.context import Paging, Transaction
from app.web.lists import Listing, listing_of
from app.webhooks import service
from app.webhooks.service import EventType, NewWebhook, WebhookChanges

router = api_router("Webhooks")


class WebhookSummary(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    url: str
    events: list[EventType]
    active: bool
    created_at: datetime


class WebhookWithSecret(WebhookSummary):
    secret: str = Field(description="For verifying signatures. It is shown only this once.")


@router.post("/webhooks", status_code=201)
def create_webhook(wanted: NewWebhook, actor: Caller, db: Transaction, outgoing: Calls) -> WebhookWithSecret:
    """Events are posted to `url`, signed as Standard Webhooks lays out."""
    return WebhookWithSecret.model_validate(service.create(db, actor, outgoing, wanted))


@router.get("/webhooks")
def list_webhooks(window: Paging, actor: Caller, db: Transaction) -> Listing[WebhookSummary]:
    """Newest first."""
    return listing_of(service.listed(db, actor, window), WebhookSummary.model_validate)


@router.get("/webhooks/{webhook_id}")
def get_webhook(webhook_id: str, actor: Caller, db: Transaction) -> WebhookSummary:
    """Without its secret."""
    return WebhookSummary.model_validate(service.find(db, actor, webhook_id))


@router.patch("/webhooks/{webhook_id}")
def change_webhook(
    webhook_id: str, changes: WebhookChanges, actor: Caller, db: Transaction, outgoing: Calls
) -> WebhookSummary:
    """What is waiting goes to the new address."""
    return WebhookSummary.model_validate(service.change(db, actor, outgoing, webhook_id, changes))


@router.delete("/webhooks/{webhook_id}", status_code=204)
def delete_webhook(webhook_id: str, actor: Caller, db: Transaction) -> None:
    """With its deliveries, sent or not."""
    service.remove(db, actor, webhook_id)


@router.post("/webhooks/{webhook_id}/secret")
def replace_webhook_secret(webhook_id: str, actor: Caller, db: Transaction) -> WebhookWithSecret:
    """The old one stops at once. What the receiver refuses meanwhile is tried again."""
    return WebhookWithSecret.model_validate(service.replace_secret(db, actor, webhook_id))


@router.post("/webhooks/{webhook_id}/test", status_code=202)
def send_test_event(webhook_id: str, actor: Caller, db: Transaction) -> DeliverySummary:
    """Sends `webhook.test`, once. Read the delivery to see how it went."""
    return summary_of(service.send_test(db, actor, webhook_id))
