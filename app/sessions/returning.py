"""The address to which the last page offers an examinee the way back."""

from typing import Annotated, NamedTuple
from urllib.parse import urlsplit

from pydantic import AfterValidator, HttpUrl

from app.sessions.tables import Session


def _without_credentials(address: HttpUrl) -> HttpUrl:
    if address.username or address.password:
        raise ValueError("Leave the user name and the password out of the address, as the examinee can read it")
    return address


ReturnUrl = Annotated[HttpUrl, AfterValidator(_without_credentials)]


class WayBack(NamedTuple):
    address: str
    host: str


def way_back(session: Session) -> WayBack | None:
    """It carries the session's id and never the result, which the examinee could alter."""
    if not session.return_url:
        return None
    parts = urlsplit(session.return_url)
    kept = [pair for pair in parts.query.split("&") if pair and pair.partition("=")[0] != "session"]
    return WayBack(parts._replace(query="&".join([*kept, f"session={session.id}"])).geturl(), parts.hostname or "")
