import json
import re
from datetime import UTC, datetime

import pytest
import segno
from sqlalchemy import event

from app.assignments import slips, zones
from app.errors import InvalidError
from app.sessions.tables import Session
from tests import samples


def test_from_a_roster_file_to_slips_in_one_form(class_of):
    given = class_of(0)
    form = {"instrument": given.assignment.instrument_id, "time_zone": "America/New_York", "shuffles": "on"}
    assert f"instrument={form['instrument']}" in given.teacher.get("/assignments/new").text
    files = {"file": ("6B.csv", "Name\nAna Ruiz\n=1+1\n")}

    refused = given.teacher.submit("/assignments", files=files, opens_at="2027-03-14T02:30", **form)
    assert "There is no 02:30 on 14 March 2027 in America/New_York" in refused.text
    assert len(given.api.get("/api/v1/groups").json()["items"]) == 1

    page = given.teacher.submit("/assignments", files=files, opens_at="2027-03-14T09:00", **form)
    assert "Added 2 students" in page.text
    assert "Sun 14 Mar 2027, 09:00 EDT" in page.text
    made = given.api.get(f"/api/v1{page.url.path}").json()
    assert (made["opens_at"], made["strategy"]["constraints"]["variety"]) == ("2027-03-14T13:00:00Z", 0.15)
    seat = given.api.get(f"/api/v1{page.url.path}/seats").json()["items"][1]
    assert f"'=1+1,,{seat['link']},{made['code']},{seat['code']}" in given.teacher.get(f"{page.url}/links.csv").text
    assert slips.qr_code(seat["link"]).path in given.teacher.get(f"{page.url}/sheet").text


def test_a_slip_draws_the_code_of_its_link():
    link = "https://tests.example.org/a/0123456789abcdefghijkl"
    runs = [map(int, run) for run in re.findall(r"M(\d+) (\d+)\.5h(\d+)", slips.qr_code(link).path)]
    dark = {(x + step, y) for x, y, length in runs for step in range(length)}
    rows = segno.make_qr(link, error="m", mask=2).matrix_iter()
    assert dark == {(x, y) for y, row in enumerate(rows) for x, module in enumerate(row) if module}


def test_an_hour_that_comes_twice_opens_early_and_closes_late():
    twice = datetime.fromisoformat("2027-10-31T02:30")
    assert zones.in_utc(twice, "Europe/Paris", "opens_at") == datetime(2027, 10, 31, 0, 30, tzinfo=UTC)
    assert zones.in_utc(twice, "Europe/Paris", "closes_at") == datetime(2027, 10, 31, 1, 30, tzinfo=UTC)
    with pytest.raises(InvalidError, match="no time zone"):
        zones.in_utc(twice, "Paris", "opens_at")


@pytest.mark.parametrize(
    ("document", "cause"),
    [(samples.two_skills(), "has no questions"), (json.loads(samples.CHEST.read_text("utf-8")), "diagnostic network")],
)
def test_what_a_class_cannot_take_is_refused(class_of, document, cause):
    given = class_of()
    instrument = given.api.post("/api/v1/instruments", json=document).json()["id"]
    reply = given.api.post("/api/v1/assignments", json={"group": given.group.id, "instrument": instrument})
    assert cause in reply.json()["detail"]
    assert cause in given.teacher.get("/assignments/new", params={"instrument": instrument}).text


def test_a_change_keeps_the_rest_and_reaches_open_attempts(class_of, transaction):
    given = class_of(minutes=10, attempts=2, closes_at="2999-01-01T00:00", strategy={"stop": {"max_items": 5}})
    path, session_id = f"/api/v1{given.page}", given.take(0, [1]).session.id
    before = given.api.get(path).json()
    assert given.api.patch(path, json={"minutes": 20}).json() == before | {"minutes": 20}
    assert given.api.patch(path, json={"opens_at": "2999-02-01T00:00"}).status_code == 422
    assert "greater than or equal to 1" in given.teacher.submit(f"{given.page}/edit", minutes="0").text
    assert "5 minutes" in given.teacher.submit(f"{given.page}/seats/{given.seats[0].id}", extra_minutes="5").text
    with transaction() as db:
        session = db.get(Session, session_id)
        assert (session.deadline - session.created_at).seconds == 25 * 60


def test_reissuing_replaces_every_way_in(class_of, transaction):
    given = class_of()
    old, session = given.seats[0], given.take(0, [1]).session
    new = given.api.post(f"/api/v1{given.page}/seats/{old.id}/link").json()
    assert new["code"] != old.code
    assert old.secret not in new["link"]
    with transaction() as db:
        assert db.get(Session, session.id).secret != session.secret
    assert given.api.post(f"/api/v1{given.page}/seats/{class_of().seats[0].id}/link").status_code == 404


def test_seats_are_paged_and_searched(class_of):
    given = class_of(70)
    first = given.api.get(f"/api/v1{given.page}/seats").json()
    rest = given.api.get(f"/api/v1{given.page}/seats", params={"cursor": first["next_cursor"]}).json()
    assert [seat["name"] for seat in first["items"] + rest["items"]] == [f"Student {n}" for n in range(1, 71)]
    assert "51 to 70 of 70" in given.teacher.get(given.page, params={"first": 50}).text
    assert given.teacher.get(f"{given.page}/sheet", params={"q": "stüdent 0069"}).text.count('class="slip"') == 1


def test_queries_do_not_grow_with_the_class(class_of, app):
    def queries(size):
        given, asked = class_of(size), []
        for seat in range(size // 10):
            given.take(seat, [1])
        event.listen(app.state.database.engine, "before_cursor_execute", lambda *_: asked.append(1))
        own = [given.page + part for part in ("", "/sheet", "/edit", "/links.csv", f"/seats/{given.seats[0].id}")]
        for path in ("/", "/groups", f"/groups/{given.group.id}", "/assignments", *own):
            assert given.teacher.get(path).status_code == 200
        return len(asked)

    assert queries(10) == queries(120)


def test_a_fixed_order_is_the_same_for_everyone(class_of):
    group = class_of(6, strategy={"select": "fixed", "stop": {"probability": 0.9999}})
    assert {tuple(given.item for given in group.take(seat).responses)[:4] for seat in range(6)} == {
        ("q0", "q1", "q2", "q3")
    }
    for typed, kept in [("15", 0), ("20", 0.2)]:
        group = class_of(1)
        group.teacher.submit(f"{group.page}/edit", select="fixed", variety=typed).raise_for_status()
        assert group.api.get(f"/api/v1{group.page}").json()["strategy"]["constraints"]["variety"] == kept
