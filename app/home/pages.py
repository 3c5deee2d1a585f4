"""The home page."""

from fastapi import Response

from app.accounts.access import SignedIn
from app.home import service
from app.web.context import Transaction
from app.web.pages import Pages, page_router

router = page_router()


@router.get("/")
def home(page: Pages, actor: SignedIn, db: Transaction) -> Response:
    return page.show("home/home.html", work=service.work_of(db, actor))
