"""Rendering a page, and redirecting after a post."""

import secrets
from typing import Annotated
from urllib.parse import quote, unquote

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.datastructures import FormData

from app.errors import AscertainError, listing
from app.questions.markup import render, render_inline
from app.questions.prompt import prompt_of
from app.questions.scoring import answer_text, key_text
from app.web import cookies
from app.wording import counted, fine_percent, percent

templates = Environment(
    loader=PackageLoader("app.templates", "."),
    auto_reload=False,
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters.update(
    answer_text=answer_text,
    counted=counted,
    fine_percent=fine_percent,
    key_text=key_text,
    listing=listing,
    markdown=render,
    markdown_inline=render_inline,
    percent=percent,
    prompt=prompt_of,
)


def compile_templates(*prefixes: str) -> None:
    """Ahead of a crowd, each of whose first requests would otherwise compile them all again."""
    for name in templates.list_templates(filter_func=lambda name: name.startswith(prefixes)):
        templates.get_template(name)


def page_router() -> APIRouter:
    """A router for staff pages. Every post to it must carry the CSRF token."""
    return APIRouter(include_in_schema=False, dependencies=[Depends(cookies.check_csrf)])


class Page:
    def __init__(self, request: Request) -> None:
        self.request = request

    @property
    def form(self) -> FormData:
        """What was posted to a staff page."""
        form: FormData = getattr(self.request.state, "form", FormData())
        return form

    @property
    def _is_launched(self) -> bool:
        """Whether it is for a teacher from a learning platform, whose frame gets no ordinary cookie."""
        actor = getattr(self.request.state, "actor", None)
        return bool(actor and actor.scope)

    def show(
        self, template: str, *, error: AscertainError | None = None, status: int = 0, **values: object
    ) -> Response:
        """With `error`, the form macros show it beside its field and keep what was typed."""
        request = self.request
        held = cookies.framed(request, cookies.COURSE) if self._is_launched else request.cookies.get(cookies.SECRET)
        secret = held or secrets.token_urlsafe()
        framed_notice = cookies.framed(request, cookies.COURSE_NOTICE)
        shared = {
            "actor": getattr(request.state, "actor", None),
            "csrf": cookies.csrf_token(secret),
            "error": error,
            "form": self.form,
            "notice": unquote(request.cookies.get(cookies.NOTICE) or framed_notice),
            "settings": request.app.state.settings,
            "url": request.url,
        }
        html = templates.get_template(template).render(shared | values)
        response = HTMLResponse(html, status or (422 if error else 200))
        if not held and shared["csrf"] in html:
            cookies.set_cookie(request, response, cookies.SECRET, secret)
        if framed_notice:
            cookies.set_framed(request, response, cookies.COURSE_NOTICE, "", 0)
        elif shared["notice"]:
            response.delete_cookie(cookies.NOTICE)
        return response

    def go(self, path: str, notice: str = "") -> Response:
        """Redirect; the page that follows shows `notice` once."""
        response = RedirectResponse(path, 303)
        if notice and self._is_launched:
            cookies.set_framed(self.request, response, cookies.COURSE_NOTICE, quote(notice))
        elif notice:
            cookies.set_cookie(self.request, response, cookies.NOTICE, quote(notice))
        return response


async def _page(request: Request) -> Page:
    return Page(request)


Pages = Annotated[Page, Depends(_page)]
