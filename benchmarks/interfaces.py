"""What people wait for: commands, REST calls and pages, one at a time on SQLite."""

import compileall
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.resources import files
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import httpx2

from app.instruments import studies
from app.instruments.documents import as_json
from app.instruments.instrument import Instrument
from app.instruments.reading import read_files
from benchmarks.posets import random_bank
from benchmarks.server import Server, serving
from benchmarks.timing import DATA, HPO, Row, timed, timed_list

HPO_FILES = ("hp.obo", "phenotype.hpoa")
EXAMPLES = files("app.examples")
FRACTIONS = EXAMPLES / "fractions.json"


def typical(work: Callable[[], object], count: int) -> float:
    return median(timed(work)[1] for _ in range(count))


def signed_in(server: Server) -> httpx2.Client:
    browser = httpx2.Client(base_url=server.url, follow_redirects=True, trust_env=False, timeout=60)
    [csrf] = re.findall(r'name="csrf" value="(\w+)"', browser.get(server.first_link).text)
    person = {"name": "Benchmark", "email": "benchmark@example.org", "password": "a long enough password"}
    browser.post(server.first_link, data={"csrf": csrf, **person}).raise_for_status()
    return browser


def session_rows(api: httpx2.Client, browser: httpx2.Client, name: str, document: dict[str, Any]) -> Iterator[Row]:
    instrument = api.post("/instruments", json=document).raise_for_status().json()["id"]
    view = api.post("/sessions", json={"instrument": instrument}).raise_for_status().json()
    page = f"/sessions/{view['id']}"

    def respond() -> None:
        told = {"step": view["step"], "item": view["next"][0]["item"], "outcome": view["step"] % 2}
        view.update(api.post(f"{page}/responses", json=told).raise_for_status().json())

    yield Row(f"REST response, {name}", typical(respond, 15))
    yield Row(f"Examiner's live page, {name}", typical(lambda: browser.get(page).raise_for_status(), 9))
    yield Row(f"Examinee's page, {name}", typical(lambda: browser.get(view["link"]).raise_for_status(), 9))


def console_rows(
    api: httpx2.Client, browser: httpx2.Client, name: str, document: object, first: list[str]
) -> Iterator[Row]:
    """A step is what a clinician waits for after a key: recording the result, and the whole page that follows."""
    instrument = api.post("/instruments", json=document).raise_for_status().json()["id"]
    page = f"/sessions/{api.post('/sessions', json={'instrument': instrument}).json()['id']}"
    for number, item in enumerate(first):
        api.post(f"{page}/responses", json={"step": number, "item": item, "outcome": 1}).raise_for_status()
    shown, outcomes = [browser.get(f"{page}/console").text], cycle("0010")

    def step() -> None:
        form = dict(reversed(re.findall(r'name="(csrf|step|item)" value="(.*?)"', shown[-1])))
        reply = browser.post(f"{page}/responses", data=form | {"outcome": next(outcomes), "place": "/console"})
        shown.append(reply.raise_for_status().text)

    times = [timed(step)[1] for _ in range(12)]
    yield Row(f"Console step, {name}", median(times), f"slowest {max(times) * 1e3:.0f} ms")
    yield Row(
        f"Console search, {name}", typical(lambda: browser.get(f"{page}/console/matches?q=a").raise_for_status(), 9)
    )


def rare_diseases(hpo: Instrument, cases: Path) -> Row:
    recorded = studies.read_recorded(hpo.verified(), cases.name, cases.read_bytes())
    trials, seconds = timed_list(studies.replay(hpo, hpo.strategy, recorded, seed=0))
    found = studies.against_truth(hpo, trials, recorded.truth or [])
    ranks = f"{found['first']:.1%} first, {found['top10']:.1%} in the top ten"
    return Row("Replay, HPO", seconds, f"{len(trials)} cases, {ranks}; Resnik, in another run on 179: 14% and 47%")


def batch_rows(api: httpx2.Client, browser: httpx2.Client, size: int) -> Iterator[Row]:
    specimens = [{"id": f"s{place}", "prior": 0.02} for place in range(size)]
    assay = {"sensitivity": 0.95, "specificity": 0.99, "max_pool": 16}
    document = {"kind": "pooling", "title": "Batch", "specimens": specimens, "assay": assay}
    instrument = api.post("/instruments", json=document).raise_for_status().json()["id"]
    view = api.post("/sessions", json={"instrument": instrument}).raise_for_status().json()
    page, times = f"/sessions/{view['id']}", list[float]()
    yield Row(f"Worklist page, {size} specimens", typical(lambda: browser.get(page).raise_for_status(), 5))
    while not view["done"]:
        results = [
            {"item": pool["item"], "outcome": int(any(name.endswith("41") for name in pool["item"]))}
            for pool in view["next"]
        ]
        reply, seconds = timed(partial(api.post, f"{page}/results", json={"step": view["step"], "results": results}))
        view, times = reply.raise_for_status().json(), [*times, seconds]
    yield Row(f"REST round, {size} specimens", max(times), "the slowest")


def command_row(*arguments: str) -> Row:
    def peak_of_one() -> float:
        named = (str(EXAMPLES / word) if word.endswith(".json") else word for word in arguments)
        process = subprocess.Popen([sys.executable, "-m", "app.cli", *named], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        assert not status
        return usage.ru_maxrss / 1024

    memories, times = zip(*(timed(peak_of_one) for _ in range(3)), strict=True)
    return Row(f"`ascertain {' '.join(arguments)}`", median(times), memory=max(memories))


def run() -> Iterator[Row]:
    for package in ("app", "core"):  # As installing them does. With PYTHONDONTWRITEBYTECODE, a checkout never is.
        compileall.compile_dir(str(files(package)), quiet=1)
    yield command_row("--help")
    yield from (command_row("next", f"{name}.json") for name in ("fractions", "battery", "chest", "batch"))
    yield from (command_row("simulate", "fractions.json", "-n", count) for count in ("1000", "10000"))
    yield command_row("solve", "diamond.json")
    with TemporaryDirectory() as folder:
        waits = []
        for _ in range(6):
            started = time.perf_counter()
            with serving(f"sqlite:///{folder}/bench.db"):
                waits.append(time.perf_counter() - started)
        yield Row(
            "`ascertain serve` ready, after its first start", median(waits[1:]), f"slowest {max(waits[1:]):.1f} s"
        )
    with TemporaryDirectory() as folder, serving(f"sqlite:///{folder}/bench.db") as server:
        api, browser = server.api(), signed_in(server)
        yield Row("GET /healthz", typical(lambda: browser.get("/healthz"), 30), "the floor for those below")
        yield from session_rows(api, browser, "fraction example", json.loads(FRACTIONS.read_bytes()))
        yield from session_rows(api, browser, "20 skills x 500 items", random_bank(20, 500))
        for size in (96, 960):
            yield from batch_rows(api, browser, size)
        chest = json.loads((EXAMPLES / "chest.json").read_bytes())
        yield from console_rows(api, browser, "chest example", chest, ["pleuritic_pain", "breathlessness"])
        if HPO:
            hpo, seconds = timed(partial(read_files, "HPO", {name: (HPO / name).read_bytes() for name in HPO_FILES}))
            yield Row("Reading the HPO", seconds, f"{len(hpo.names):,} diseases, {len(hpo.items):,} terms")
            if DATA:
                yield rare_diseases(hpo, DATA / "networks/hpo/cases.jsonl")
            yield from console_rows(api, browser, "HPO", as_json(hpo.document), ["HP:0001250", "HP:0000252"])
