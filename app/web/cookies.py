"""The browser's secret, and the CSRF token that is derived from it.

A visitor gets a random secret with their first form. Signing in replaces it with one that the database knows,
so a token is good for one browser and one sign-in.
"""

import hmac

from fastapi import Request, Response

from app.errors import ForbiddenError

SECRET = "ascertain"
NOTICE = "ascertain_notice"


def set_cookie(request: Request, response: Response, name: str, value: str, seconds: int | None = None) -> None:
    secure = request.app.state.settings.public_url.startswith("https:")
    response.set_cookie(name, value, max_age=seconds, httponly=True, samesite="lax", secure=secure)


def csrf_token(secret: str) -> str:
    return hmac.new(secret.encode(), b"csrf", "sha256").hexdigest()


async def check_csrf(request: Request) -> None:
    """Refuse a post that did not come from one of our own forms."""
    if request.method in ("GET", "HEAD"):
        return
    request.state.form = await request.form()
    secret = request.cookies.get(SECRET)
    sent = str(request.state.form.get("csrf", ""))
    if not secret or not hmac.compare_digest(sent.encode(), csrf_token(secret).encode()):
        raise ForbiddenError("This form has expired. Go back, reload the page and try again.")
