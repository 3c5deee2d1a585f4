"""The administrator's pages of webhooks."""

from typing import Any, TypeVar

from fastapi import Response
from pydantic import TypeAdapter

from app.accounts.access import SignedIn
from app.accounts.actor import Actor
from app.database import Db
from app.errors import InvalidError
from app.instruments.documents import validated
from app.outbox import service as deliveries
from app.outbox.access import Calls
from app.paging import Window
from app.web.context import Paging, Transaction
from app.web.pages import Page, Pages, page_router
from app.webhooks import service
from app.webhooks.service import NewWebhook, WebhookChanges

router = page_router()

Posted = TypeVar("Posted", bound=NewWebhook)


@router.get("/webhooks")
def webhooks(page: Pages, actor: SignedIn, db: Transaction) -> Response:
    return _show_all(page, db, actor)


@router.post("/webhooks")
def create(page: Pages, actor: SignedIn, db: Transaction, outgoing: Calls) -> Response:
    try:
        webhook = service.create(db, actor, outgoing, _posted(page, NewWebhook))
    except InvalidError as error:
        return _show_all(page, db, actor, error)
    return page.show("webhooks/secret.html", webhook=webhook)


@router.get("/webhooks/{webhook_id}")
def webhook(webhook_id: str, page: Pages, window: Paging, actor: SignedIn, db: Transaction) -> Response:
    return _show_one(page, db, actor, webhook_id, window)


@router.post("/webhooks/{webhook_id}")
def change(webhook_id: str, page: Pages, actor: SignedIn, db: Transaction, outgoing: Calls) -> Response:
    try:
        service.change(db, actor, outgoing, webhook_id, _posted(page, WebhookChanges, active="active" in page.form))
    except InvalidError as error:
        return _show_one(page, db, actor, webhook_id, Window(), error)
    return page.go(f"/webhooks/{webhook_id}", "The webhook is saved.")


@router.post("/webhooks/{webhook_id}/secret")
def replace_secret(webhook_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    return page.show("webhooks/secret.html", webhook=service.replace_secret(db, actor, webhook_id))


@router.post("/webhooks/{webhook_id}/test")
def send_test(webhook_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    service.send_test(db, actor, webhook_id)
    return page.go(f"/webhooks/{webhook_id}", "A test event is on its way. Reload this page to see how it went.")


@router.post("/webhooks/{webhook_id}/delete")
def delete(webhook_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    service.remove(db, actor, webhook_id)
    return page.go("/webhooks", "The webhook is deleted.")


def _posted(page: Page, model: type[Posted], **more: Any) -> Posted:
    if not (events := page.form.getlist("events")):
        raise InvalidError("Choose at least one event.")
    return validated(TypeAdapter(model), {"url": page.form.get("url", ""), "events": events} | more)


def _show_all(page: Page, db: Db, actor: Actor, error: InvalidError | None = None) -> Response:
    return page.show("webhooks/list.html", error=error, webhooks=service.listed(db, actor, Window()).rows)


def _show_one(
    page: Page, db: Db, actor: Actor, webhook_id: str, window: Window, error: InvalidError | None = None
) -> Response:
    webhook = service.find(db, actor, webhook_id)
    batch = deliveries.listed(db, actor, window._replace(limit=20), target=webhook.id)
    return page.show("webhooks/webhook.html", error=error, webhook=webhook, batch=batch)
