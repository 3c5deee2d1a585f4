"""The web application, put together from its features."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from importlib.resources import files

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from sqlalchemy import select
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from app.assignments import sweep
from app.audit.access import audit
from app.audit.recording import Viewings
from app.database import Database
from app.jobs.runner import in_background, running_jobs
from app.lms import grades, rosters
from app.lms.access import teacher_or
from app.outbox.courier import Courier, Sender
from app.outbox.outgoing import Outgoing
from app.privacy import retention
from app.routers import ANSWER_ROUTERS, API_ROUTERS, EXAMINEE_ROUTERS, PAGE_ROUTERS
from app.sessions.counter import Counter
from app.settings import Settings
from app.web.context import Transaction
from app.web.guard import MAX_UPLOAD_MB, Guard
from app.web.openapi import describe
from app.web.pages import compile_templates
from app.web.problems import API, translate_errors
from app.web.rates import RateLimit
from app.webhooks import sending

_EXAMINEES_TEMPLATES = "examinee/", "sessions/", "frame.", "macros."
_SENDERS: dict[str, Sender] = {
    "grade": grades.send,
    "line_item": grades.find_line_item,
    "roster": rosters.read,
    "webhook": sending.send,
}


def healthz(db: Transaction) -> dict[str, str]:
    """Answers 200 while the server can reach its database."""
    db.execute(select(1))
    return {"status": "ok"}


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    threading.Thread(target=compile_templates, args=_EXAMINEES_TEMPLATES, name="templates", daemon=True).start()
    with (
        running_jobs(app.state.database),
        in_background("sweep", sweep.keep_sweeping, app.state.database),
        in_background("audit", app.state.viewings.keep_writing, app.state.database),
        in_background("retention", retention.keep_applying, app.state.database),
        in_background("outbox", app.state.courier.run, app.state.database),
    ):
        yield


def create_app(settings: Settings | None = None) -> FastAPI:
    """The application, on a database that is already migrated."""
    app = FastAPIOffline(
        title="Ascertain",
        version=version("ascertain"),
        description="Adaptive diagnosis. Make a key with `ascertain keys create NAME`, then press Authorize.",
        redoc_url=None,
        lifespan=_lifespan,
        form_limits={"max_part_size": MAX_UPLOAD_MB << 20, "max_fields": 20_000},
        favicon_url="/static/img/mark.svg",
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.settings = settings or Settings()
    app.state.database = Database(app.state.settings.database_url)
    app.state.courier = Courier(Outgoing(app.state.settings), _SENDERS, [grades.listen, sending.listen])
    app.state.teacher_or = teacher_or
    app.state.audit, app.state.viewings = audit, Viewings()
    app.state.counter = Counter(app.state.database)
    app.add_middleware(RateLimit, factor=app.state.settings.rate_factor)
    app.add_middleware(Guard)
    if proxies := app.state.settings.trusted_proxies:
        app.add_middleware(ProxyHeadersMiddleware, trusted_hosts=proxies)
    translate_errors(app)
    describe(app)

    for prefix, routers in (API, ANSWER_ROUTERS), ("", EXAMINEE_ROUTERS), (API, API_ROUTERS), ("", PAGE_ROUTERS):
        for router in routers:
            app.include_router(router, prefix=prefix)
    app.get("/healthz", tags=["Server"])(healthz)
    for folder in ("css", "img", "js"):
        app.mount(f"/static/{folder}", StaticFiles(directory=str(files("app.static") / folder)))
    return app
