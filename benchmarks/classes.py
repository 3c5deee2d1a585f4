"""Every page and export for a class of 3,000, among 100,000 sessions on SQLite.

The class has taken two assignments, with real logs. The other sessions are older copies of these, without their logs.
"""

import asyncio
import re
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import closing
from datetime import timedelta
from tempfile import TemporaryDirectory

import httpx2
import numpy as np
from fastapi import FastAPI
from fastapi.routing import iter_route_contexts
from sqlalchemy import func, insert, literal, select
from starlette.types import Message

from app.accounts import workspaces
from app.assignments import service as assignments
from app.assignments.tables import Seat, Sitting
from app.columns import Base, now
from app.database import Db
from app.groups import service as groups
from app.instruments import service as instruments
from app.server import create_app
from app.sessions.tables import Session
from app.settings import Settings
from app.teaching import demo, simulated
from benchmarks.interfaces import signed_in, typical
from benchmarks.server import serving
from benchmarks.timing import Row

STUDENTS, SESSIONS = 3000, 100_000
_COPIED = "instruments", "groups", "subjects", "assignments", "seats", "sessions", "sittings"
_SLOWEST = 8
_ABOUT_CLASSES = re.compile(r"(/api/v1)?/(groups|assignments|sessions|instruments$|instruments/.*/results|$)")
_VARIANTS = {"/report": ["?groups=30"], "/report/map": ["?sort=mastered"], "/monitor": ["?results=true"]}


def build(db: Db) -> dict[str, str]:
    """Gives a value for each parameter of a path."""
    actor, random = workspaces.command_line(db), np.random.default_rng(0)
    instrument_id = instruments.published_example(db, actor, "fractions.json")
    instrument = instruments.load(db, instrument_id)
    people = [groups.Person(name=f"Student {number:04}") for number in range(1, STUDENTS + 1)]
    group = groups.create(db, actor, "Simulated year", people, simulated=True)
    first = demo.skills_of_a_class(instrument, STUDENTS, random)
    for skills, days in [(first, 14), (demo.after_teaching(instrument, first, random), 1)]:
        assigned = assignments.create(db, actor, assignments.NewAssignment(group=group.id, instrument=instrument_id))
        simulated.sit(db, assigned, skills, now() - timedelta(days), random, unfinished=range(7, STUDENTS, 50))
    own = select(Seat.id, Seat.subject_id, Sitting.session_id).join(Sitting).order_by(Seat.subject_id)
    seat, subject, session = db.execute(own.where(Seat.assignment_id == assigned.assignment.id).limit(1)).one()
    for copy in range(SESSIONS // (2 * STUDENTS)):
        _copy(db, f"0{copy:02}")
    found = {"group": group.id, "assignment": assigned.assignment.id, "seat": seat, "subject": subject}
    found |= {"session": session, "instrument": instrument_id}
    return {f"{name}_id": value for name, value in found.items()} | {"name": "q001"}


def _copy(db: Db, prefix: str) -> None:
    for table in map(Base.metadata.tables.__getitem__, _COPIED):
        columns = [
            literal(prefix) + column
            if column.name in ("id", "secret", "code")
            or any(key.column.table.name in _COPIED for key in column.foreign_keys)
            else column
            for column in table.columns
        ]
        originals = select(*columns).where(table.primary_key.columns[0] > "1")
        db.execute(insert(table).from_select([*table.columns], originals))


def paths(app: FastAPI, values: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each GET route about classes, with its address. One with an unknown parameter raises, so none is missed."""
    for route in iter_route_contexts(app.routes):
        path = (route.path or "").replace(":path}", "}")
        if "GET" in (route.methods or ()) and _ABOUT_CLASSES.match(path) and not re.search("/console|/grades", path):
            queries = next((more for end, more in _VARIANTS.items() if path.endswith(end)), [])
            forms = [path.replace("{kind}", kind) for kind in ("csv", "xlsx")] + [path + query for query in queries]
            for form in dict.fromkeys(forms):
                yield re.sub(r"\{\w+_id}", "{id}", form), form.format_map(values)


def export_row(app: FastAPI, client: httpx2.Client, name: str, address: str) -> Row:
    started, first, size = time.perf_counter(), 0.0, 0
    with client.stream("GET", address) as reply:
        for chunk in reply.raise_for_status().iter_bytes():
            first, size = first or time.perf_counter() - started, size + len(chunk)
    seconds = time.perf_counter() - started
    peak = _peak_memory(app, reply.request)
    return Row(
        name, seconds, f"first byte in {first * 1e3:,.0f} ms; {size / 1e6:.2g} MB; peak memory {peak / 1e6:.2g} MB"
    )


def _peak_memory(app: FastAPI, request: httpx2.Request) -> int:
    """What Python allocates at most to answer the same request in this process, for a reader who keeps nothing."""

    async def receive() -> Message:
        return await asyncio.Future()

    async def send(message: Message) -> None:
        assert message.get("status", 200) == 200

    headers = [(name.lower(), value) for name, value in request.headers.raw]
    scope = {"type": "http", "method": "GET", "path": request.url.path, "query_string": b"", "headers": headers}
    tracemalloc.start()
    asyncio.run(app(scope, receive, send))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def run() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        app = create_app(Settings(database_url=(url := f"sqlite:///{folder}/classes.db")))
        app.state.database.migrate()
        with app.state.database.transaction() as db:
            values = build(db)
            assert (db.scalar(select(func.count()).select_from(Session)) or 0) >= SESSIONS
        with serving(url) as server, closing(signed_in(server)) as browser, server.api() as api:
            timed_pages = []
            for name, address in paths(app, values):
                client, address = api if address.startswith("/api/") else browser, server.url + address
                if not name.endswith((".csv", ".xlsx")):
                    timed_pages.append(page_row(client, name, address))
                elif client is browser:
                    yield export_row(app, client, name, address)
            timed_pages.sort(key=lambda row: -row.seconds)
            yield from timed_pages[:_SLOWEST]
            yield Row(
                f"The slowest of the {len(timed_pages) - _SLOWEST} other addresses", timed_pages[_SLOWEST].seconds
            )
        app.state.database.engine.dispose()


def page_row(client: httpx2.Client, name: str, address: str) -> Row:
    size = len(client.get(address).raise_for_status().content)
    return Row(f"`{name}`", typical(lambda: client.get(address).raise_for_status(), 5), f"{size / 1e3:,.0f} kB")
