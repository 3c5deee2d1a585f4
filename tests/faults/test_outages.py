"""The database fails under a running server, and comes back."""

import resource
import time
from contextlib import contextmanager
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from app.columns import now
from app.database import Database
from app.sessions.clock import GRACE
from app.sessions.tables import Session
from benchmarks.server import serving
from tests import samples
from tests.end_to_end.furnishing import made
from tests.faults.conftest import eventually, told


def go_through(url, outage, receiver, tmp_path):
    """Gives the server's log."""
    document, database = samples.two_skills(), Database(url)
    for item in document["items"]:
        item["question"] = {"type": "number", "text": "What is 1 + 1?", "key": "2"}
    with (tmp_path / "log").open("w") as log, serving(url, "--workers", "1", log=log) as server, server.api() as api:
        made(api.post("/webhooks", json={"url": receiver.url}))
        instrument = made(api.post("/instruments", json=document))["id"]
        wanted = {"instrument": instrument, "subject": "Student Seventeen"}
        over_rest, by_link, timed = (made(api.post("/sessions", json=wanted)) for _ in range(3))

        def answer():
            sent = api.post(f"/sessions/{over_rest['id']}/responses", json=told(over_rest))
            return sent, api.post(by_link["link"], data={"step": 0, "answer": "2"})

        def start_clock():
            soon = now() + timedelta(seconds=2) - GRACE
            with database.transaction() as db:
                db.execute(update(Session).where(Session.id == timed["id"]).values(deadline=soon))

        with outage(server, api, start_clock):
            sent, page = answer()
            assert (sent.status_code, sent.headers["retry-after"], page.status_code) == (503, "5", 503)
            assert "database is not available" in sent.json()["detail"]
            assert "Keep this page open and reload it" in page.text
            time.sleep(3)  # For every background thread to meet the fault.
        assert [reply.status_code for reply in answer()] == [200, 303]
        for view in (over_rest, by_link):
            assert len(made(api.get(f"/sessions/{view['id']}"))["responses"]) == 1
        made(api.post("/studies", data={"instrument": instrument, "subjects": 20}))
        eventually(lambda: len(receiver.events) == 2)
        assert {event["type"] for event in receiver.events} == {"session.closed", "job.finished"}
        with database.transaction() as db:
            assert db.scalars(select(Session.id).where(Session.status == "closed")).all() == [timed["id"]]
    database.engine.dispose()
    written = (tmp_path / "log").read_text()
    assert "POST /t/{secret} found the database unavailable" in written
    for private in ("Seventeen", by_link["link"].rpartition("/")[2], api.headers["Authorization"].split()[1]):
        assert private not in written
    return written


def test_postgresql_is_restarted_and_then_crashes(cluster, receiver, tmp_path):
    @contextmanager
    def outage(server, api, start_clock):
        cluster.stop("fast")
        cluster.start()
        assert api.get(f"{server.url}/healthz").status_code == 200
        start_clock()
        cluster.stop("immediate")
        assert api.get(f"{server.url}/healthz").status_code == 503
        yield
        cluster.start()

    log = go_through(cluster.url, outage, receiver, tmp_path)
    assert all(f"{work} held up" in log for work in ("Jobs are", "timed sessions is", "Deliveries are"))


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux, to cap the size of another process's files")
def test_sqlite_runs_out_of_space(receiver, tmp_path):
    @contextmanager
    def outage(server, api, start_clock):
        start_clock()
        limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        cap = (tmp_path / "test.db-wal").stat().st_size
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (cap, limits[1]))
        yield
        assert api.get(f"{server.url}/healthz").status_code == 200
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)

    assert "SQLITE_IOERR_WRITE" in go_through(f"sqlite:///{tmp_path / 'test.db'}", outage, receiver, tmp_path)
