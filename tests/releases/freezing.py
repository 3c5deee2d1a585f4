"""`python -m tests.releases.freezing` stores a database of this release beside this file, with its results."""

import gzip
import json
import os
import time
from base64 import b64encode
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
import segno
from fastapi.testclient import TestClient

from app.backups.saving import back_up
from app.server import create_app
from app.settings import Settings
from app.web.cookies import SECRET, csrf_token
from benchmarks.server import serving
from tests import samples
from tests.end_to_end.furnishing import furnish, made
from tests.platform.moodle import Platform
from tests.platform.school import School, eventually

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


def add_course(school):
    """A graded student, a teacher, a launch that has only begun, and an invitation for another platform."""
    activity = school.register().link()
    school.sit(school.launch("11", activity))
    school.launch("2", activity).raise_for_status()
    eventually(lambda: activity.line_item.grades == {"11": 100})
    school.platform.begin(school.new_browser(), "12", activity)
    made(school.api.post("/platforms/invitations"))


def add_people(api, first_link):
    """An administrator, with a wrong password counted and a session shared, and an invitation."""
    api.get(first_link)
    person = {"name": "First administrator", "email": "first@example.org", "password": PASSWORD}
    assert api.post(first_link, data=person | {"csrf": csrf_token(api.cookies[SECRET])}).is_redirect
    guess = person | {"password": "not the password", "csrf": csrf_token(api.cookies[SECRET])}
    assert api.post(api.base_url.join("/sign-in"), data=guess).status_code == 422
    session = made(api.get("/sessions"))["items"][0]["id"]
    api.put(f"/sessions/{session}/shares/{person['email']}").raise_for_status()
    made(api.post("/invitations", json={"email": "second@example.org", "role": "examiner"}))


def results(api):
    """What must outlast a restore or an upgrade, by its address."""

    def listed(path):
        return made(api.get(path, params={"limit": 200}))["items"]

    paths = [f"/instruments/{one['id']}/document.json" for one in listed("/instruments")]
    for one in listed("/sessions"):
        tails = ["", "/shares", *(["/report", "/revisions"] if one["status"] == "closed" else [])]
        paths += [f"/sessions/{one['id']}{tail}" for tail in tails]
    paths += [one["path"] for one in listed("/jobs") if one["status"] == "finished"]
    for one in listed("/assignments"):
        grades = f"/assignments/{one['id']}/grades"
        paths += [f"/assignments/{one['id']}/report/students", *([grades] if api.get(grades).is_success else [])]
    found = {path: made(api.get(path)) for path in paths} | {"/lti/jwks": made(api.get(api.base_url.join("/lti/jwks")))}
    origin = str(api.base_url.join("/")).rstrip("/")
    return json.loads(json.dumps(found).replace(origin, ""))


def freeze(url):
    os.environ["ASCERTAIN_ALLOWED_NETWORKS"] = "127.0.0.1"
    with serving(url, "--demo", "--workers", "1") as server, server.api() as api:
        furnish(api)
        with Platform().serving() as platform:
            add_course(school := School(platform, server.url, api, lambda: httpx2.Client(trust_env=False, timeout=60)))
        add_pictured_session(api)
        hook = made(api.post("/webhooks", json={"url": f"{server.url}/healthz"}))["id"]
        made(api.post(f"/webhooks/{hook}/test"))
        made(api.patch(f"/webhooks/{hook}", json={"active": False}))
        while {job["status"] for job in made(api.get("/jobs"))["items"]} & {"queued", "running"}:
            time.sleep(0.5)
        assert {job["status"] for job in made(api.get("/jobs"))["items"]} == {"finished"}
        add_people(api, server.first_link)
        made(api.post("/groups", json={"name": "Empty class"}, headers={"Idempotency-Key": "once"}))
        made(api.put("/retention", json={"days": 3650}))

    # With no server running, the event of this close stays in the outbox.
    app = create_app(Settings(database_url=url))
    api = TestClient(app, f"{app.state.settings.public_url}/api/v1", headers=api.headers)
    last = made(api.post("/sessions", json={"instrument": school.instrument}))["id"]
    made(api.post(f"/sessions/{last}/close"))
    frozen, name = (
        {"authorization": api.headers["Authorization"], "results": results(api)},
        FOLDER / version("ascertain"),
    )
    back_up(app.state.database, Path(f"{name}.backup"))
    Path(f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(frozen).encode(), mtime=0))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        freeze(f"sqlite:///{folder}/release.db")
