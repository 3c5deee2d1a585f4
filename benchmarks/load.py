"""A server at default settings under load, with the load generator on the same cores.

`ASCERTAIN_BENCH_EXAMINEES` (5,000) each take the fraction example to its end over REST, all in turn.
"""

import json
import os
import random
import socket
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import uvloop

from app.database import Database
from benchmarks import bare
from benchmarks.browsers import Browsers
from benchmarks.examinees import Examinees
from benchmarks.interfaces import FRACTIONS
from benchmarks.networks import large
from benchmarks.posets import random_bank
from benchmarks.server import Server, empty_schema, serving, wait_for
from benchmarks.timing import Row
from benchmarks.wire import Line, Measured, drive

EXAMINEES = int(os.environ.get("ASCERTAIN_BENCH_EXAMINEES", 5000))
RATE, RATE_BESIDE_WORK, LINES = 500, 167, 32
"""5,000 examinees who answer every 30 s make 167 answers a second."""


class Hall:
    """Examinees over REST. One who finishes is followed by a new one."""

    def __init__(self, server: Server, size: int = EXAMINEES, variety: float = 0) -> None:
        self._size, self._strategy = size, {"constraints": {"variety": variety}}
        self.api, self._url = server.api(), server.url
        document = json.loads(FRACTIONS.read_bytes())
        self.instrument = self.api.post("/instruments", json=document).raise_for_status().json()["id"]
        self._examinees, self._waiting = Examinees(document), deque[tuple[Any, set[str]]]()
        self._arriving = deque[tuple[Any, set[str]]]()
        uvloop.run(drive(self._lines(), self._seat, size * 8 // 5))
        self._waiting.extend(self._arriving.pop() for _ in range(size))

    def answer(self, each: float, rate: float = 0) -> Measured:
        return uvloop.run(drive(self._lines(), self._answer, int(each * self._size), rate))

    def _lines(self) -> list[Line]:
        return [Line(self._url, f"Authorization: {self.api.headers['Authorization']}\r\n") for _ in range(LINES)]

    async def _seat(self, line: Line) -> None:
        view = json.loads(
            await line.ask("/api/v1/sessions", {"instrument": self.instrument, "strategy": self._strategy})
        )
        self._arriving.append((view, self._examinees.new_skills()))

    async def _answer(self, line: Line) -> None:
        view, skills = self._waiting.popleft()
        item = view["next"][0]["item"]
        outcome = self._examinees.outcome(skills, item)
        told = {"step": view["step"], "item": item, "outcome": outcome}
        view = json.loads(await line.ask(f"/api/v1/sessions/{view['id']}/responses", told))
        self._waiting.append(self._arriving.pop() if view["done"] else (view, skills))


def bare_rate(url: str) -> float:
    database = Database(url)
    bare.ROWS.create(database.engine)
    database.engine.dispose()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "benchmarks.bare", str(port)]
    with subprocess.Popen(command, env=os.environ | {"ASCERTAIN_DATABASE_URL": url}) as process:
        try:
            wait_for(address := f"http://127.0.0.1:{port}")

            async def step(line: Line) -> None:
                await line.ask("/?step=1", {})

            return uvloop.run(drive([Line(address) for _ in range(LINES)], step, 4000)).rate
        finally:
            process.terminate()


@contextmanager
def heavy_work(hall: Hall) -> Iterator[None]:
    """Calibrations of 12 skills on 10,000 people, and cases of 15 present findings among 600 conditions."""
    api, stopping = hall.api, threading.Event()
    bank, network = random_bank(12, 60), large((0.01, 0.01)).document.model_dump(mode="json", exclude_unset=True)
    ids = [api.post("/instruments", json=one).raise_for_status().json()["id"] for one in (bank, network)]
    rows = [[item["id"] for item in bank["items"]], *np.random.default_rng(0).integers(2, size=(10_000, 60))]
    table = "\n".join(",".join(map(str, row)) for row in rows)
    post = partial(api.post, "/calibrations", data={"instrument": ids[0]}, files={"file": ("responses.csv", table)})
    jobs = [post().raise_for_status().json()["id"] for _ in range(3)]

    def work_cases() -> None:
        chance = random.Random(0)
        while not stopping.is_set():
            case = api.post("/sessions", json={"instrument": ids[1]}).raise_for_status().json()["id"]
            for step, item in enumerate(chance.sample(network["items"], 15)):
                told = {"step": step, "item": item["id"], "outcome": 1}
                api.post(f"/sessions/{case}/responses", json=told).raise_for_status()
                if stopping.wait(0.5):
                    return

    (clinician := threading.Thread(target=work_cases)).start()
    try:
        yield
    finally:
        stopping.set()
        clinician.join()
        for job in jobs:
            api.post(f"/jobs/{job}/cancel")


@contextmanager
def _database(name: str) -> Iterator[str]:
    if name == "SQLite":
        with TemporaryDirectory() as folder:
            yield f"sqlite:///{folder}/load.db"
    else:
        with empty_schema(os.environ["ASCERTAIN_TEST_POSTGRES"]) as url:
            yield url


def run() -> Iterator[Row]:
    for name in ["SQLite", *["PostgreSQL"] * bool(os.environ.get("ASCERTAIN_TEST_POSTGRES"))]:
        with _database(name) as url:
            floor = bare_rate(url)
        with _database(name) as url, serving(url) as server:
            hall = Hall(server)
            most = hall.answer(8)
            remark = f"{most.rate:,.0f} a second, {most.rate / floor:.2f} of a bare route's {floor:,.0f}"
            yield Row(f"Answers as fast as they go, {name}: p99", most.p99, remark)
            paced = hall.answer(2, RATE)
            yield Row(f"Answers at {RATE} a second, {name}: p99", paced.p99, f"reached {paced.rate:,.0f} a second")
            most = Hall(server, EXAMINEES // 5, variety=0.15).answer(10)
            yield Row(
                f"Answers with `variety`, as fast as they go, {name}: p99", most.p99, f"{most.rate:,.0f} a second"
            )
            browsers = Browsers(server)
            yield Row(f"1,000 links opened in 10 s, {name}: p99", browsers.open_links(100).p99, "no error")
            yield Row(f"1,000 tests started in 10 s, {name}: p99", browsers.start(100).p99, "no error")
            most = browsers.answer(8)
            yield Row(f"Answers in browsers, as fast as they go, {name}: p99", most.p99, f"{most.rate:,.0f} a second")
            with heavy_work(hall):
                beside = hall.answer(0.5, RATE_BESIDE_WORK)
            work = f"Answers at {RATE_BESIDE_WORK} a second beside a calibration and a heavy case, {name}: p99"
            yield Row(work, beside.p99)
