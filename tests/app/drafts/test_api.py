from concurrent.futures import ThreadPoolExecutor

import pytest

from tests import samples


@pytest.fixture
def draft(api):
    made = api.post("/api/v1/drafts", json={"document": samples.two_skills()}).raise_for_status()
    return f"/api/v1/drafts/{made.json()['id']}"


def retitled(title, revision=1):
    return {"revision": revision, "document": samples.two_skills() | {"title": title}}


def test_a_draft_is_listed_replaced_and_discarded(api, draft):
    assert api.get(draft).json()["document"] == samples.two_skills()
    assert api.put(draft, json=retitled("Second")).json()["revision"] == 2
    assert [row["title"] for row in api.get("/api/v1/drafts").json()["items"]] == ["Second"]
    assert api.delete(draft).status_code == 204
    assert api.get(draft).status_code == 404


def test_a_stale_revision_is_refused_and_names_who_saved(api, api_of, draft):
    other = api_of("examiner")
    name = other.put(draft, json=retitled("Theirs")).json()["changed_by"]
    for refused in api.put(draft, json=retitled("Mine")), api.post(f"{draft}/publish", json={"revision": 1}):
        assert refused.status_code == 409
        assert name in refused.json()["detail"]
    assert api.get(draft).json()["title"] == "Theirs"


def test_of_simultaneous_replacements_one_lands(api, draft):
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda number: api.put(draft, json=retitled(f"T{number}")), range(6)))
    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 5


def test_a_document_that_does_not_build_is_not_stored(api, draft):
    cycle = samples.skills({"a": "b", "b": "a"}, ["a"])
    assert api.post("/api/v1/drafts", json={"document": cycle}).status_code == 422
    assert api.post("/api/v1/drafts", json={}).status_code == 422
    assert api.put(draft, json={"revision": 1, "document": cycle}).status_code == 422
    assert api.get(draft).json()["revision"] == 1


def test_a_double_click_publishes_once(api, draft):
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: api.post(f"{draft}/publish"), range(4)))
    assert sorted(reply.status_code for reply in replies) == [201, 404, 404, 404]
    assert len(api.get("/api/v1/instruments").json()["items"]) == 1
    assert api.get("/api/v1/drafts").json()["items"] == []


def test_sessions_stay_on_their_version(api, sitting):
    made = api.post("/api/v1/drafts", json={"instrument": sitting.instrument}).json()
    assert made["previous_id"] == sitting.instrument
    draft = f"/api/v1/drafts/{made['id']}"
    api.put(draft, json={"revision": 1, "document": samples.skills("xy", ["x", "y"])}).raise_for_status()
    second = api.post(f"{draft}/publish", json={"revision": 2}).json()
    assert second["id"] != sitting.instrument
    assert api.get(f"/api/v1/instruments/{sitting.instrument}").json()["document"] == samples.two_skills()
    assert sitting.finish()["status"] == "closed"
    assert len(sitting.view["responses"]) > 2


def test_viewers_and_other_workspaces_are_kept_out(api, api_of, sitting, draft):
    for client, status in (api_of("viewer"), 403), (api_of("administrator", "Elsewhere"), 404):
        replies = [
            client.get(draft),
            client.put(draft, json=retitled("Theirs")),
            client.delete(draft),
            client.post(f"{draft}/publish"),
            client.post("/api/v1/drafts", json={"instrument": sitting.instrument, "document": samples.two_skills()}),
        ]
        assert {reply.status_code for reply in replies} == {status}
