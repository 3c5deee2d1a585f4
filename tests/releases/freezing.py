"""`python -m tests.releases.freezing` stores a database of this release beside this file, with its results."""

import gzip
import json
import os
import subprocess
import sys
import time
from base64 import b64encode
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import segno

from app.web.cookies import SECRET, csrf_token
from benchmarks.server import serving
from tests import samples
from tests.end_to_end.furnishing import furnish, made

FOLDER = Path(__file__).parent
PASSWORD = "correct horse battery"


def add_pictured_session(api):
    """Two versions of an instrument with an image, and on the second a closed session and an open one."""
    segno.make("1").save(picture := BytesIO(), kind="png")
    images = {"code": f"data:image/png;base64,{b64encode(picture.getvalue()).decode()}"}
    document = samples.two_skills()
    for item in document["items"]:
        item["question"] = {"type": "number", "text": "Which digit? ![A code](code)", "key": "1", "images": images}
    first = made(api.post("/instruments", json=document))["id"]
    draft = made(api.post("/drafts", json={"instrument": first}))
    draft = made(
        api.put(
            f"/drafts/{draft['id']}", json={"revision": draft["revision"], "document": document | {"title": "Größe"}}
        )
    )
    second = made(api.post(f"/drafts/{draft['id']}/publish", json={"revision": draft["revision"]}))["id"]
    sessions = [made(api.post("/sessions", json={"instrument": second, "subject": "Élève 1"}))["id"] for _ in range(2)]
    for session in sessions:
        made(api.post(f"/sessions/{session}/answers", json={"step": 0, "answer": "1"}))
    made(api.post(f"/sessions/{sessions[0]}/close"))


def results(api):
    """What must outlast a restore or an upgrade, by its address."""

    def listed(path):
        return made(api.get(path, params={"limit": 200}))["items"]

    paths = [f"/instruments/{one['id']}/document.json" for one in listed("/instruments")]
    for one in listed("/sessions"):
        tails = ("", "/report", "/revisions") if one["status"] == "closed" else ("",)
        paths += [f"/sessions/{one['id']}{tail}" for tail in tails]
    paths += [one["path"] for one in listed("/jobs") if one["status"] == "finished"]
    paths += [f"/assignments/{one['id']}/report/students" for one in listed("/assignments")]
    found = {path: made(api.get(path)) for path in paths} | {"/lti/jwks": made(api.get(api.base_url.join("/lti/jwks")))}
    origin = str(api.base_url.join("/")).rstrip("/")
    return json.loads(json.dumps(found).replace(origin, ""))


def freeze(url):
    os.environ["ASCERTAIN_ALLOWED_NETWORKS"] = "127.0.0.1"
    with serving(url, "--demo", "--workers", "1") as server, server.api() as api:
        furnish(api)
        add_pictured_session(api)
        hook = made(api.post("/webhooks", json={"url": f"{server.url}/healthz"}))["id"]
        made(api.post(f"/webhooks/{hook}/test"))
        made(api.patch(f"/webhooks/{hook}", json={"active": False}))
        while {job["status"] for job in made(api.get("/jobs"))["items"]} & {"queued", "running"}:
            time.sleep(0.5)
        assert {job["status"] for job in made(api.get("/jobs"))["items"]} == {"finished"}
        api.get(server.first_link)
        csrf = csrf_token(api.cookies[SECRET])
        person = {"name": "First administrator", "email": "first@example.org", "password": PASSWORD}
        assert api.post(server.first_link, data=person | {"csrf": csrf}).is_redirect
        made(api.post("/invitations", json={"email": "second@example.org", "role": "examiner"}))
        made(api.post("/groups", json={"name": "Empty class"}, headers={"Idempotency-Key": "once"}))
        made(api.put("/retention", json={"days": 3650}))
        frozen = {"authorization": api.headers["Authorization"], "results": results(api)}
        name = FOLDER / version("ascertain")
        subprocess.run(
            [sys.executable, "-m", "app.cli", "backup", f"{name}.backup"], env=server.environment, check=True
        )
    Path(f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(frozen).encode(), mtime=0))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        freeze(f"sqlite:///{folder}/release.db")
