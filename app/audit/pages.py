"""The administrator's page of the audit trail."""

from typing import Annotated, get_args

from fastapi import Depends, Response

from app.accounts.access import SignedIn
from app.audit import service
from app.audit.routes import Action
from app.web.context import Paging, Storage, Transaction
from app.web.downloads import streamed
from app.web.pages import Pages, page_router

router = page_router()


async def _filters(who: str = "", thing: str = "", action: str = "") -> service.Filters:
    return service.Filters(who, thing, action)


Filtered = Annotated[service.Filters, Depends(_filters)]


@router.get("/audit")
def audit_page(filters: Filtered, window: Paging, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    batch, names = service.listed(db, actor, filters, window), service.names(db, actor)
    return page.show("audit/trail.html", batch=batch, names=names, filters=filters, actions=get_args(Action))


@router.get("/audit.csv")
def download_trail(filters: Filtered, actor: SignedIn, db: Transaction, database: Storage) -> Response:
    return streamed(service.table(database, db, actor, filters), "audit trail", "csv")
