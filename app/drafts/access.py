"""The draft or instrument that a path names, for routes that serve both."""

from typing import Annotated

from fastapi import Depends, Request

from app.accounts.access import Caller, SignedIn
from app.drafts import sources
from app.web.context import Transaction


def _for_page(source_id: str, request: Request, actor: SignedIn, db: Transaction) -> sources.Source:
    return sources.find(db, actor, source_id, is_draft="/drafts/" in request.url.path)


def _for_api(source_id: str, request: Request, actor: Caller, db: Transaction) -> sources.Source:
    return _for_page(source_id, request, actor, db)


PageSource = Annotated[sources.Source, Depends(_for_page)]
ApiSource = Annotated[sources.Source, Depends(_for_api)]
