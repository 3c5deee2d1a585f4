import json
import random
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx2
import psutil
import pytest

from app.cli.workers import listeners
from app.errors import InvalidError
from benchmarks.server import serving
from tests import samples
from tests.end_to_end.furnishing import made
from tests.faults.conftest import eventually, told

KILLS, EXAMINEES = 20, 8


def test_every_acknowledged_answer_outlasts_twenty_kills(database_url):
    acknowledged, views, chance = [], [None] * EXAMINEES, random.Random(0)

    def take_turn(seat):
        """After a kill this sends again the answer that got no reply, whether or not it was stored."""
        view = views[seat]
        if view is None or view["done"]:
            views[seat] = made(api.post("/sessions", json={"instrument": instrument}))
        else:
            views[seat] = made(api.post(f"/sessions/{view['id']}/responses", json=told(view)))
            assert views[seat]["step"] == view["step"] + 1
            acknowledged.append((view["id"], told(view)))

    def sit(seat):
        try:
            while True:
                take_turn(seat)
        except httpx2.TransportError:
            return

    options = ["--workers", "1"]
    with ThreadPoolExecutor(EXAMINEES) as pool:
        for kill in range(KILLS):
            with serving(database_url, *options) as server:
                if kill == 0:
                    api, options = server.api(), [*options, "--port", server.port]
                    instrument = made(api.post("/instruments", json=json.loads(samples.FRACTIONS.read_bytes())))["id"]
                list(pool.map(take_turn, range(EXAMINEES)))
                sitting, enough = pool.map(sit, range(EXAMINEES)), len(acknowledged) + chance.randint(10, 40)
                eventually(lambda enough=enough: len(acknowledged) >= enough)
                server.process.kill()
                list(sitting)

    with serving(database_url, *options):
        stored, cursor = [], {}
        while cursor is not None:
            page = made(api.get("/sessions", params=cursor))
            cursor = page["next_cursor"] and {"cursor": page["next_cursor"]}
            for one in page["items"]:
                view = made(api.get(f"/sessions/{one['id']}"))
                stored += [
                    (one["id"], {name: row[name] for name in ("step", "item", "outcome")}) for row in view["responses"]
                ]
                while not view["done"]:
                    view = made(api.post(f"/sessions/{one['id']}/responses", json=told(view)))
                assert made(api.post(f"/sessions/{one['id']}/close"))["status"] == "closed"
    assert [answer for answer in acknowledged if answer not in stored] == []
    assert len(stored) - len(acknowledged) <= EXAMINEES


def test_workers_that_are_killed_are_replaced_and_no_caller_is_turned_away(tmp_path):
    with serving(f"sqlite:///{tmp_path / 'test.db'}", "--workers", "2") as server:
        parent = psutil.Process(server.process.pid)
        eventually(lambda: len(parent.children()) == 2)
        for worker in (killed := parent.children()):
            worker.kill()
        eventually(lambda: not any(worker.is_running() for worker in killed))
        for _ in range(20):
            assert httpx2.get(f"{server.url}/healthz", trust_env=False, timeout=60).status_code == 200
        workers = parent.children()
        server.process.terminate()
        assert server.process.wait(60) == 0
        assert [worker.is_running() for worker in workers] == [False, False]


def test_a_second_server_cannot_share_the_port(tmp_path):
    with serving(f"sqlite:///{tmp_path / 'test.db'}") as server, pytest.raises(InvalidError, match="Cannot listen"):
        listeners("127.0.0.1", int(server.port), 2)


def test_workers_end_with_their_parent_and_free_the_port(tmp_path):
    with serving(f"sqlite:///{tmp_path / 'test.db'}", "--workers", "2") as server:
        server.process.kill()
        server.process.communicate(timeout=60)  # Its output ends only when the last worker has.
    socket.create_server(("127.0.0.1", int(server.port))).close()
