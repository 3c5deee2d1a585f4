"""Deliveries over REST, for administrators."""

from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import Query
from pydantic import BaseModel, Field

from app.accounts.access import Caller
from app.accounts.routing import api_router
from app.outbox import service
from app.outbox.service import Status
from app.outbox.tables import Delivery
from app.web.context import Paging, Transaction
from app.web.lists import Listing, listing_of

router = api_router("Deliveries")


class DeliverySummary(BaseModel):
    id: str = Field(description="For a webhook, the `webhook-id`.")
    kind: str = Field(description="webhook, grade, line_item or roster.")
    target: str = Field(description="The id of the webhook or the platform.")
    title: str
    payload: dict[str, Any]
    status: Status
    note: str | None = Field(description="Why the last try failed or it was skipped, or what was sent.")
    attempt: int = Field(description="How often it has been tried.")
    created_at: datetime
    tried_at: datetime | None
    due_at: datetime = Field(description="While it waits, the earliest time of its next try.")


class Resent(BaseModel):
    count: int


def summary_of(delivery: Delivery) -> DeliverySummary:
    return DeliverySummary.model_validate(delivery, from_attributes=True)


@router.get("/deliveries")
def list_deliveries(
    window: Paging,
    actor: Caller,
    db: Transaction,
    status: Annotated[
        Literal[Status, "failing"] | None, Query(description="`failing` is failed, or waiting after a failed try.")
    ] = None,
    target: str | None = None,
) -> Listing[DeliverySummary]:
    """Webhooks, grades and requests for rosters, newest first."""
    return listing_of(service.listed(db, actor, window, status, target), summary_of)


@router.post("/deliveries/resend")
def resend_failing_deliveries(actor: Caller, db: Transaction) -> Resent:
    """All that have failed or wait for another try, in their first order."""
    return Resent(count=service.resend_failing(db, actor))


@router.get("/deliveries/{delivery_id}")
def get_delivery(delivery_id: str, actor: Caller, db: Transaction) -> DeliverySummary:
    """Its `note` says how the last try went."""
    return summary_of(service.find(db, actor, delivery_id))


@router.post("/deliveries/{delivery_id}/resend")
def resend_delivery(delivery_id: str, actor: Caller, db: Transaction) -> DeliverySummary:
    """Whatever its status. It keeps its id."""
    return summary_of(service.resend(db, actor, delivery_id))


@router.post("/deliveries/{delivery_id}/give-up")
def give_up_delivery(delivery_id: str, actor: Caller, db: Transaction) -> DeliverySummary:
    """Lets those that wait behind it go."""
    return summary_of(service.give_up(db, actor, delivery_id))
