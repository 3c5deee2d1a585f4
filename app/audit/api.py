"""The audit trail over REST, for administrators."""

from datetime import datetime
from typing import Annotated

from fastapi import Depends, Query, Response
from pydantic import BaseModel, Field

from app.accounts.access import Caller
from app.accounts.routing import api_router
from app.audit import service
from app.audit.recording import Via
from app.audit.routes import Action
from app.web.context import Paging, Storage, Transaction
from app.web.downloads import CsvResponse, streamed
from app.web.lists import Listing, Since, listing_of

router = api_router("Privacy")


class ActView(BaseModel, from_attributes=True):
    id: str
    created_at: datetime
    who: str | None = Field(description="The id of a person, of a key, or of a platform and its teacher.")
    via: Via
    action: Action
    thing: str = Field(description="Its kind, such as `session`.")
    thing_id: str | None = Field(description="Null for a list, and for what has been erased.")
    part_id: str | None = Field(description="The seat or subject within it.")
    operation: str = Field(description="The route or the command.")


async def _filters(
    who: Annotated[str | None, Query(description="Only by the person or key with this id.")] = None,
    thing: Annotated[str | None, Query(description="Only about this kind of thing, or this id.")] = None,
    action: Action | None = None,
    since: Since = None,
) -> service.Filters:
    return service.Filters(who, thing, action, since)


Filtered = Annotated[service.Filters, Depends(_filters)]


@router.get("/audit")
def list_audit_trail(filters: Filtered, window: Paging, actor: Caller, db: Transaction) -> Listing[ActView]:
    """Who viewed, exported, changed or overrode what, newest first. A viewing takes up to a second to appear."""
    return listing_of(service.listed(db, actor, filters, window), ActView.model_validate)


@router.get("/audit.csv", response_class=CsvResponse)
def export_audit_trail(filters: Filtered, actor: Caller, db: Transaction, database: Storage) -> Response:
    """All that the filters match, with the present name of each person."""
    return streamed(service.table(database, db, actor, filters), "audit trail", "csv", marked=False)
