"""PostgreSQL runs out of space while people answer. A cap on the size of its files stands in for a full disk."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from benchmarks.server import serving
from tests import samples
from tests.end_to_end.furnishing import made
from tests.faults.conftest import eventually, told

EXAMINEES = 8


@pytest.mark.skipif(not shutil.which("prlimit"), reason="needs prlimit, to cap the size of another process's files")
def test_postgresql_has_no_room_for_a_table_and_then_none_for_its_log(cluster, tmp_path):
    acknowledged, views = {}, [None] * EXAMINEES

    def take_turn(seat):
        """After a refusal this sends the same answer again."""
        view = views[seat]
        if view is None or view["done"]:
            reply = api.post("/sessions", json={"instrument": instrument})
        else:
            reply = api.post(f"/sessions/{view['id']}/responses", json=told(view))
            if reply.is_success:
                acknowledged.setdefault(view["id"], []).append(told(view))
        if reply.is_success:
            views[seat] = reply.json()
        return reply

    def sit_until_refused(seat):
        reply = next(reply for reply in map(take_turn, [seat] * 5000) if not reply.is_success)
        assert (reply.status_code, reply.headers.get("retry-after")) == (503, "5")
        assert "database is not available" in reply.json()["detail"]

    def all_go_on():
        assert [reply.is_success for reply in pool.map(take_turn, range(EXAMINEES))] == [True] * EXAMINEES

    with (
        (tmp_path / "log").open("w") as log,
        serving(cluster.url, "--workers", "1", log=log) as server,
        server.api() as api,
        ThreadPoolExecutor(EXAMINEES) as pool,
    ):
        instrument = made(api.post("/instruments", json=json.loads(samples.FRACTIONS.read_bytes())))["id"]
        with psycopg.connect(cluster.url) as connection:
            connection.execute("ALTER TABLE entries SET (fillfactor = 10)")  # It then grows ten times as fast.
        cluster.cap_files(1 << 20)
        list(pool.map(sit_until_refused, range(EXAMINEES)))
        assert len(acknowledged) > EXAMINEES
        assert api.get(f"/sessions/{views[0]['id']}").is_success
        cluster.cap_files("unlimited")
        all_go_on()

        cluster.cap_files(0)  # PostgreSQL stops when it cannot write its log, and is started once there is room.
        list(pool.map(sit_until_refused, range(EXAMINEES)))
        eventually(lambda: api.get(f"{server.url}/healthz").status_code == 503)
        cluster.stop(check=False)
        cluster.start()
        all_go_on()

        for session, answers in acknowledged.items():
            stored = made(api.get(f"/sessions/{session}"))["responses"]
            assert [{name: row[name] for name in ("step", "item", "outcome")} for row in stored] == answers
    assert "found the database unavailable: InternalError (XX000)" in (tmp_path / "log").read_text()
