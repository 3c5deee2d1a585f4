"""The examiner's forms: start a session, withdraw a response, close it and share it."""

from typing import Annotated

from fastapi import Form, Response
from pydantic import TypeAdapter

from app.accounts.access import SignedIn
from app.errors import InvalidError
from app.instruments import service as instruments
from app.instruments.documents import validated
from app.instruments.pages import show_overview
from app.instruments.strategy_form import read_strategy
from app.sessions import access, service
from app.sessions.log import Conclusion
from app.web.context import Transaction
from app.web.pages import Pages, page_router

router = page_router()

Text = Annotated[str, Form()]
Step = Annotated[int, Form(ge=0)]
Place = Annotated[str, Form(pattern=r"^(/desk|/console(\?[\w=&%+.~/-]*)?)?$")]
"""Which page of the session a form goes back to."""
Several = Annotated[list[str], Form(default_factory=list)]

_CONCLUSION = TypeAdapter(Conclusion)
_NEW_SESSION = TypeAdapter(service.NewSession)


@router.post("/sessions")
def start(
    page: Pages,
    actor: SignedIn,
    db: Transaction,
    instrument: Text,
    context: Several,
    subject: Text = "",
    place: Place = "",
) -> Response:
    sent = {"instrument": instrument, "subject": subject, "context": [*filter(None, context)]}
    try:
        shown = instruments.load_for(db, actor, instrument).strategy
        wanted = validated(_NEW_SESSION, sent).model_copy(update={"strategy": read_strategy(page.form, shown)})
        log = service.start(db, actor, wanted)
    except InvalidError as error:
        return show_overview(page, db, actor, instrument, error)
    return page.go(f"/sessions/{log.session.id}{place}")


@router.post("/sessions/{session_id}/context")
def set_context(
    session_id: str, page: Pages, actor: SignedIn, db: Transaction, context: Several, place: Place = ""
) -> Response:
    service.set_context(db, actor, session_id, [*filter(None, context)])
    return page.go(f"/sessions/{session_id}{place}")


@router.post("/sessions/{session_id}/undo")
def undo(
    session_id: str,
    page: Pages,
    actor: SignedIn,
    db: Transaction,
    step: Step,
    response: Step,
    place: Place = "",
) -> Response:
    service.undo(db, actor, session_id, step, response)
    return page.go(f"/sessions/{session_id}{place}", "The entry is withdrawn.")


@router.post("/sessions/{session_id}/close")
def close(
    session_id: str, page: Pages, actor: SignedIn, db: Transaction, conclusion: Text = "", note: Text = ""
) -> Response:
    written = validated(_CONCLUSION, {"conclusion": conclusion, "note": note.replace("\r\n", "\n")})
    service.close(db, actor, session_id, None, written)
    return page.go(f"/sessions/{session_id}")


@router.post("/sessions/{session_id}/link")
def replace_link(session_id: str, page: Pages, actor: SignedIn, db: Transaction) -> Response:
    access.replace_link(db, actor, session_id)
    return page.go(f"/sessions/{session_id}", "Here is a new link. The old one has stopped working.")


@router.post("/sessions/{session_id}/share")
def share(session_id: str, page: Pages, actor: SignedIn, db: Transaction, email: Text, place: Place = "") -> Response:
    access.share(db, actor, session_id, email)
    return page.go(f"/sessions/{session_id}{place}", f"Shared with {email}.")


@router.post("/sessions/{session_id}/unshare")
def unshare(session_id: str, page: Pages, actor: SignedIn, db: Transaction, email: Text, place: Place = "") -> Response:
    access.unshare(db, actor, session_id, email)
    return page.go(f"/sessions/{session_id}{place}", "No longer shared with that person.")
