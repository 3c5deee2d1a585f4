from datetime import timedelta, timezone

import pytest

from app.columns import now
from tests import samples


def test_the_last_page_links_back_with_the_id_and_no_result(sitting_of, stranger):
    sitting = sitting_of(return_url="https://school.example/done?a=1&session=old#top", external_id="s-1042")
    assert "school.example" not in stranger.get(sitting.link).text
    sitting.finish()
    page = stranger.get(sitting.link).text
    assert f'href="https://school.example/done?a=1&amp;session={sitting.view["id"]}#top"' in page
    assert "s-1042" not in page


@pytest.mark.parametrize("address", ["javascript:alert(1)", "/done", "ftp://a.example", "https://me:pw@a.example"])
def test_other_return_addresses_are_refused(api, sitting, address):
    reply = api.post("/api/v1/sessions", json={"instrument": sitting.instrument, "return_url": address})
    assert (reply.status_code, "return_url" in reply.json()["detail"]) == (422, True)


def test_sessions_are_filtered(api, sitting_of):
    test, batch = sitting_of(subject="A", external_id="s-1"), sitting_of(samples.batch(4), external_id="s-2")
    between = now().astimezone(timezone(timedelta(hours=9))).isoformat()
    test.finish()

    def found(**filters):
        return [one["id"] for one in api.get("/api/v1/sessions", params=filters).json()["items"]]

    for filters in {"subject": "A"}, {"external_id": "s-1"}, {"status": "closed"}, {"changed_since": between}:
        assert found(**filters) == [test.view["id"]]
    assert found(kind="pooling") == found(instrument=batch.instrument) == [batch.view["id"]]
    assert found(kind="pooling", status="closed") == []
    assert api.get("/api/v1/sessions", params={"changed_since": "2027-01-01T00:00:00"}).status_code == 422
    assert [one["id"] for one in api.get("/api/v1/instruments?kind=skills").json()["items"]] == [test.instrument]


def test_a_report_in_words_and_its_earlier_revisions(api, sitting):
    path = f"/api/v1{sitting.page}"
    assert {one["verdict"] for one in api.get(f"{path}/report").json()["findings"]} == {None}
    sitting.finish()
    sitting.post("corrections", response=0, outcome=0).raise_for_status()
    first, latest = (api.get(f"{path}/report", params=asked).json() for asked in ({"revision": 1}, {}))
    assert (first["headline"], first["revision"], latest["revision"]) == ("Has mastered 2 of 2 skills", 1, 2)
    assert [one["headline"] for one in api.get(f"{path}/revisions").json()["items"]] == [
        first["headline"],
        latest["headline"],
    ]
    assert api.get(path, params={"revision": 1}).json()["responses"][0]["outcome"] == 1
    assert api.get(f"{path}/report", params={"revision": 3}).status_code == 404
