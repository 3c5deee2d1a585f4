"""The browser's secret, and the CSRF token that is derived from it.

A visitor gets a random secret with their first form. Signing in replaces it with one that the database knows,
so a token is good for one browser and one sign-in.
"""

import hmac

from fastapi import Request, Response

from app.errors import ForbiddenError

SECRET = "ascertain"
SEAT = "ascertain_seat"
NOTICE = "ascertain_notice"
COURSE_NOTICE = "ascertain_course_notice"
COURSE = "ascertain_course"
"""Of a teacher who comes from a learning platform. It stands in for the secret, which a frame is not sent."""
EXPIRED = "This form has expired. Go back, reload the page and try again."

_COURSE_FORMS = "/assignments/", "/lti/"


def set_cookie(request: Request, response: Response, name: str, value: str, seconds: int | None = None) -> None:
    response.set_cookie(name, value, max_age=seconds, httponly=True, samesite="lax", secure=_is_secure(request))


def set_framed(request: Request, response: Response, name: str, value: str, seconds: int | None = None) -> None:
    """A cookie that is sent inside another site's frame, and kept apart for each such site.

    Over plain HTTP most browsers refuse that kind, so an ordinary one goes with it, for a window of our own.
    """
    common = f"{value}; Path=/; HttpOnly" + ("" if seconds is None else f"; Max-Age={seconds}")
    response.headers.append("Set-Cookie", f"{name}={common}; Secure; SameSite=None; Partitioned")
    if not _is_secure(request):
        response.headers.append("Set-Cookie", f"{name}_plain={common}")


def framed(request: Request, name: str) -> str:
    """The value of a cookie from `set_framed`."""
    return request.cookies.get(name) or ("" if _is_secure(request) else request.cookies.get(f"{name}_plain", ""))


def _is_secure(request: Request) -> bool:
    return bool(request.app.state.settings.is_secure)


def csrf_token(secret: str) -> str:
    return hmac.new(secret.encode(), b"csrf", "sha256").hexdigest()


async def check_csrf(request: Request) -> None:
    """Refuse a post that did not come from one of our own forms."""
    if request.method in ("GET", "HEAD"):
        return
    request.state.form = await request.form()
    sent = str(request.state.form.get("csrf", ""))
    if _is_token_of(request.cookies.get(SECRET), sent):
        return
    if not (request.url.path.startswith(_COURSE_FORMS) and _is_token_of(framed(request, COURSE), sent)):
        raise ForbiddenError(EXPIRED)
    request.state.from_course = True


def _is_token_of(secret: str | None, sent: str) -> bool:
    return hmac.compare_digest(sent.encode(), csrf_token(secret).encode()) if secret else False
