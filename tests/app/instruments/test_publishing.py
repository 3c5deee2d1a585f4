import pytest

from app.accounts import workspaces
from app.instruments import service
from tests import samples


def test_publishing_gives_the_warnings_and_keeps_the_document(api):
    document = samples.skills("ab", ["a"])
    reply = api.post("/api/v1/instruments", json=document)
    assert (reply.status_code, reply.json()["warnings"]) == (201, ["Skills with no item: b."])
    service._ready.clear()
    assert api.get(f"/api/v1/instruments/{reply.json()['id']}").json()["document"] == document


@pytest.mark.parametrize(
    ("sent", "status", "detail"),
    [
        ({"json": samples.skills("a", ["a"], guess=2)}, 422, "items[q0].guess"),
        ({"json": samples.skills({"a": "a"}, ["a"])}, 422, "cycle"),
        ({"json": [1]}, 422, "body"),
        ({"content": "{", "headers": {"Content-Type": "application/json"}}, 400, "not JSON"),
        ({"content": "[" * 100_000, "headers": {"Content-Type": "application/json"}}, 422, "64 deep"),
        ({"content": "{}"}, 415, "Content-Type"),
        ({"content": b" " * (21 << 20)}, 413, "20 MB"),
    ],
    ids=range(7),
)
def test_bad_input_gets_a_problem_document(api, sent, status, detail):
    reply = api.post("/api/v1/instruments", **sent)
    assert (reply.status_code, reply.headers["content-type"]) == (status, "application/problem+json")
    assert detail in reply.json()["detail"]
    assert api.get("/api/v1/instruments").json()["items"] == []


def test_lists_are_paged_newest_first(api):
    ids = [api.post("/api/v1/instruments", json=samples.two_skills()).json()["id"] for _ in range(3)]
    first = api.get("/api/v1/instruments?limit=2").json()
    last = api.get(f"/api/v1/instruments?limit=2&cursor={first['next_cursor']}").json()
    assert [found["id"] for found in first["items"] + last["items"]] == ids[::-1]
    assert last["next_cursor"] is None


def test_the_examples_are_published_once(api, transaction):
    for _ in range(2):
        with transaction() as db:
            service.publish_examples(db, workspaces.command_line(db))
    titles = [found["title"] for found in api.get("/api/v1/instruments").json()["items"]]
    assert len(titles) == len(set(titles)) >= 2
