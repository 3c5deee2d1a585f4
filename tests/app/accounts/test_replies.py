import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import select, update

from app.accounts import replies
from app.accounts.tables import KeptReply
from app.columns import now
from app.server import create_app
from tests import samples

ONCE = {"Idempotency-Key": "first"}


def post(api, path="/groups", body=None, **more):
    return api.post(f"/api/v1{path}", json=None if more else body or {"name": "Year 5"}, headers=ONCE, **more)


def count(api, path="/groups"):
    return len(api.get(f"/api/v1{path}").json()["items"])


def test_every_post_takes_the_header(app):
    posts = {path: methods["post"] for path, methods in app.openapi()["paths"].items() if "post" in methods}
    for answering in ("responses", "answers"):  # A step makes these safe to retry.
        del posts[f"/api/v1/sessions/{{session_id}}/{answering}"]
    assert [path for path, one in posts.items() if "Idempotency-Key" not in str(one.get("parameters"))] == []


def test_the_same_request_gets_the_same_reply_and_another_is_refused(api, api_of):
    first, again = post(api, body={"name": "A", "subjects": []}), post(api, body={"subjects": [], "name": "A"})
    assert (again.status_code, again.content, again.headers["Idempotent-Replayed"]) == (201, first.content, "true")
    assert "Idempotent-Replayed" not in first.headers
    for other in post(api), post(api, "/instruments", samples.two_skills()):
        assert (other.status_code, "different request" in other.text) == (422, True)
    assert (count(api), count(api, "/instruments")) == (1, 0)
    assert post(api_of("examiner")).status_code == 201


def test_a_refusal_is_not_kept_and_a_reply_is_kept_for_a_day(api, transaction):
    assert post(api, body={"name": ""}).status_code == 422
    first = post(api).json()
    with transaction() as db:
        db.execute(update(KeptReply).values(expires_at=now()))
    assert post(api).json()["id"] != first["id"]
    assert count(api) == 2


def test_uploads_are_compared_by_their_content(api):
    path = f"/groups/{api.post('/api/v1/groups', json={'name': 'A'}).json()['id']}/roster"
    first, again, other = (post(api, path, files={"file": ("r.csv", f"id\n{who}\n")}) for who in ("s1", "s1", "s2"))
    assert (first.status_code, again.content, other.status_code) == (200, first.content, 422)


def test_a_secret_in_a_reply_cannot_be_read_from_the_database(api, transaction):
    body = {"name": "Export", "scope": "read"}
    key = post(api, "/keys", body).json()["key"]
    with transaction() as db:
        stored = db.execute(select(KeptReply.__table__)).one()
    assert key not in repr(stored)
    assert b"Export" not in stored.sealed
    assert post(api, "/keys", body).json()["key"] == key


def test_nothing_is_created_if_the_reply_cannot_be_kept(api, monkeypatch):
    monkeypatch.setattr(replies, "keep", lambda *_: False)
    assert (post(api).status_code, count(api)) == (409, 0)


@pytest.mark.parametrize("publishing", [False, True])
def test_two_servers_at_once_create_one(app, api, monkeypatch, publishing):
    draft = api.post("/api/v1/drafts", json={"document": samples.two_skills()}).json()
    request = (f"/drafts/{draft['id']}/publish", {"revision": None}) if publishing else ()
    second = create_app(app.state.settings)
    both, kept, looks = threading.Barrier(2, timeout=20), replies.kept, []

    def look_together(db, attempt):
        looks.append(found := kept(db, attempt))
        if len(looks) <= 2 and found is None:
            both.wait()
        return found

    monkeypatch.setattr(replies, "kept", look_together)
    with ThreadPoolExecutor() as pool:
        one, other = pool.map(lambda client: post(client, *request), [api, TestClient(second, headers=api.headers)])
    second.state.database.engine.dispose()
    assert (one.status_code, other.status_code, one.content) == (201, 201, other.content)
    assert count(api, "/instruments" if publishing else "/groups") == 1
