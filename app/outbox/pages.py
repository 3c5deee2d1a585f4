"""The administrator's page of deliveries."""

from fastapi import Response

from app.accounts.access import SignedIn
from app.outbox import service
from app.web.context import Paging, Transaction
from app.web.pages import Pages, page_router

router = page_router()


@router.get("/deliveries")
def deliveries(page: Pages, window: Paging, actor: SignedIn, db: Transaction, everything: bool = False) -> Response:
    batch = service.listed(db, actor, window, None if everything else "failing")
    return page.show("outbox/list.html", batch=batch, counts=service.counts(db, actor), everything=everything)


@router.post("/deliveries/resend")
def resend_failing(page: Pages, actor: SignedIn, db: Transaction) -> Response:
    return page.go("/deliveries", f"Sending {service.resend_failing(db, actor):,} again.")


@router.post("/deliveries/{delivery_id}/resend")
def resend(delivery_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    return page.go("/deliveries", f"Sending again: {service.resend(db, actor, delivery_id).title}")


@router.post("/deliveries/{delivery_id}/give-up")
def give_up(delivery_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    service.give_up(db, actor, delivery_id)
    return page.go("/deliveries", "It is given up. You can still resend it from the list of all deliveries.")
