"""Past each stated limit, a real server under a memory cap names the limit, and goes on serving."""

import io
import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx2
import pytest

from benchmarks.server import serving
from tests import samples

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux, to cap another process's memory")
resource = pytest.importorskip("resource")

ROOM = 512 << 20
"""Address space, beyond what the server holds when it is ready."""
JSON = {"Content-Type": "application/json"}
ASSAY = {"risk": 0.02, "sensitivity": 0.95, "specificity": 0.99}


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASCERTAIN_RATE_FACTOR", "0.01")
        patch.setenv("MALLOC_ARENA_MAX", "1")  # Or each thread would reserve 64 MB that it does not use.
        with serving(f"sqlite:///{tmp_path_factory.mktemp('limits') / 'test.db'}", "--workers", "1") as server:
            pages = int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[0])
            cap = pages * resource.getpagesize() + ROOM
            resource.prlimit(server.process.pid, resource.RLIMIT_AS, (cap, cap))
            with server.api() as api:
                yield api


def zipped(member, megabytes):
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(member, "w") as file,
    ):
        for _ in range(megabytes):
            file.write(b" " * 2**20)
    return packed.getvalue()


def upload(name, content):
    return "/imports", {"files": {"file": (name, content)}}


def published(document):
    return "/instruments", {"json": document}


def written(path, text):
    return path, {"content": text, "headers": JSON}


def in_chunks(path, megabytes, kind, start=b""):
    return path, {"content": iter([start, *[b" " * 2**20] * megabytes]), "headers": {"Content-Type": kind}}


def nested(depth):
    return "[" * depth + "]" * depth


def free_skills(count):
    names = [f"s{number}" for number in range(count)]
    return samples.skills(names, [[name] for name in names])


def study(api, document, subjects):
    return "/studies", {
        "data": {"instrument": api.post("/instruments", json=document).json()["id"], "subjects": subjects}
    }


def roster(api, rows):
    group = api.post("/groups", json={"name": "Class"}).json()["id"]
    return f"/groups/{group}/roster", {"files": {"file": ("a.csv", "id\n" + "\n".join(map(str, range(rows))))}}


PART = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
PAST = {
    "body": (lambda _: written("/instruments", b" " * (21 << 20)), "larger than 20 MB"),
    "chunked body": (lambda _: in_chunks("/instruments", 21, "application/json"), "larger than 20 MB"),
    "upload": (lambda _: upload("a.csv", b" " * (81 << 20)), "larger than 80 MB"),
    "chunked upload": (lambda _: in_chunks("/imports", 81, "multipart/form-data; boundary=x", PART), "than 80 MB"),
    "file": (lambda _: upload("a.csv", b"a" * 50_000_001), "50 MB"),
    "unpacked workbook": (lambda _: upload("a.xlsx", zipped("xl/sharedStrings.xml", 200)), "200 MB"),
    "unpacked package": (lambda _: upload("a.zip", zipped("bank.xml", 200)), "200 MB"),
    "columns": (lambda _: upload("a.csv", "item,a\nq1" + ",1" * 20_000), "16,384"),
    "questions": (lambda _: upload("a.gift", "Q {T}\n\n" * 10_001), "10,000"),
    "nested file": (lambda _: upload("a.json", nested(65)), "64 deep"),
    "deeply nested file": (lambda _: upload("a.json", nested(10**6)), "64 deep"),
    "nested XML": (lambda _: upload("a.xml", "<quiz>" + "<a>" * 10**5 + "</a>" * 10**5 + "</quiz>"), "nested"),
    "nested body": (lambda _: written("/drafts", f'{{"document": {{"title": {nested(63)}}}}}'), "64 deep"),
    "deeply nested body": (lambda _: written("/instruments", nested(10**6)), "64 deep"),
    "nested answer": (lambda _: written("/sessions/none/responses", nested(10**6)), "64 deep"),
    "body of empty objects": (
        lambda _: written("/groups", f'{{"subjects": [{"{}," * 6_900_000}{{}}]}}'),
        "objects and lists",
    ),
    "file of empty objects": (lambda _: upload("a.json", f"[{'{},' * 16_000_000}{{}}]"), "objects and lists"),
    "list of faults": (lambda _: written("/groups", f'{{"subjects": [{"0," * 10**7}0]}}'), "10,?000"),
    "document of faults": (
        lambda _: published(samples.two_skills() | {"skills": [{"id": "a", "prerequisites": [0] * 5_000_000}]}),
        "skills",
    ),
    "unknown fields": (lambda _: ("/groups", {"json": dict.fromkeys(range(800_000), 0)}), "Unknown fields"),
    "profiles": (lambda _: published(free_skills(21)), r"\b20\b"),
    "profiles of many skills": (lambda _: published(free_skills(200)), "20"),
    "skills": (lambda _: published(free_skills(201)), "200"),
    "items": (lambda _: published(samples.skills("a", "a" * 10_001)), "10,?000"),
    "simulated subjects": (lambda api: study(api, samples.two_skills(), 10**6 + 1), "1,000,000"),
    "roster": (lambda api: roster(api, 10_001), "10,000"),
    "long roster": (lambda api: roster(api, 900_000), "20,000"),
    "long list of specimens": (
        lambda _: ("/batches", {"data": ASSAY, "files": {"file": ("a.csv", "id" + "\na" * 900_000)}}),
        "20,000",
    ),
    "batch": (lambda _: published(samples.batch(1537)), "1,?536"),
    "scanned batch": (
        lambda _: ("/batches", {"data": ASSAY | {"scanned": "\n".join(map(str, range(1537)))}}),
        "1,?536",
    ),
}


@pytest.mark.parametrize("limit", PAST)
def test_a_request_past_a_limit_is_refused_with_the_limit(capped, limit):
    make, named = PAST[limit]
    path, request = make(capped)
    reply = capped.post(path, **request)
    assert reply.status_code in (413, 422), reply.text[:500]
    assert re.search(named, reply.json()["detail"][:2000]), reply.text[:500]
    assert capped.get("/me").status_code == 200


def test_the_dearest_batch_within_the_limits_fits(capped):
    document = samples.batch(20, 0.01, max_pool=20) | {"strategy": {"stop": {"max_rounds": 1}}}
    instrument = capped.post("/instruments", json=document).raise_for_status().json()["id"]
    assert capped.post("/sessions", json={"instrument": instrument}).raise_for_status().json()["next"]


def test_a_link_that_is_asked_for_too_often_is_told_to_wait(capped):
    instrument = capped.post("/instruments", json=samples.two_skills()).json()["id"]
    link = capped.post("/sessions", json={"instrument": instrument}).json()["link"]
    with httpx2.Client(trust_env=False) as examinee:
        replies = [examinee.get(f"{link}/pulse") for _ in range(40)]
    assert [reply.status_code for reply in replies[:12]] == [200] * 12
    assert {reply.headers["retry-after"] for reply in replies if reply.status_code == 429} & set("12345")


@pytest.mark.parametrize(
    ("document", "count", "named"),
    [
        (samples.batch(96), 10**6, "20,000,000 specimens"),
        (samples.two_skills(), 10**6 + 1, "1000000"),
        (free_skills(40), 1, "20"),
    ],
    ids=["specimens", "subjects", "profiles"],
)
def test_a_command_refuses_a_simulation_past_a_limit(tmp_path, document, count, named):
    (path := tmp_path / "a.json").write_text(json.dumps(document))
    command = [sys.executable, "-m", "app.cli", "simulate", path, "--subjects", str(count)]
    ended = subprocess.run(
        command,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 * ROOM, 2 * ROOM)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert ended.returncode in (1, 2)
    assert named in ended.stderr
    assert "Traceback" not in ended.stderr
