"""The web application, put together from its features."""

from importlib.metadata import version
from importlib.resources import files

from fastapi import APIRouter, FastAPI
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from sqlalchemy import select

from app.accounts import account_pages, people_pages, sign_in_pages
from app.database import Database
from app.settings import Settings
from app.web.context import Transaction
from app.web.guard import MAX_BODY_BYTES, Guard
from app.web.problems import API, MEDIA_TYPE, Problem, translate_errors

_API_ROUTERS: list[APIRouter] = []
_PAGE_ROUTERS: list[APIRouter] = [sign_in_pages.router, account_pages.router, people_pages.router]


def healthz(db: Transaction) -> dict[str, str]:
    """Answers 200 while the server can reach its database."""
    db.execute(select(1))
    return {"status": "ok"}


def create_app(settings: Settings | None = None) -> FastAPI:
    """The application, on a database that is already migrated."""
    app = FastAPIOffline(
        title="Ascertain",
        version=version("ascertain"),
        description="Adaptive diagnosis. Make a key with `ascertain keys create NAME`, then press Authorize.",
        redoc_url=None,
        favicon_url="/static/img/mark.svg",
        max_body_size=MAX_BODY_BYTES,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.settings = settings or Settings()
    app.state.database = Database(app.state.settings.database_url)
    app.add_middleware(Guard)
    translate_errors(app)

    problem = {"description": "A problem", "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}}
    for router in _API_ROUTERS:
        app.include_router(router, prefix=API, responses={"4XX": problem})
    for router in _PAGE_ROUTERS:
        app.include_router(router)
    app.get("/healthz", tags=["Server"])(healthz)
    for folder in ("css", "img", "js"):
        app.mount(f"/static/{folder}", StaticFiles(directory=str(files("app.static") / folder)))
    return app
