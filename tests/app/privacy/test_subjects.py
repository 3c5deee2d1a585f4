from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import select, update

from app.assignments.tables import Seat
from app.audit.tables import Act
from app.cli.work import work
from app.columns import Base, now
from app.groups.tables import Subject
from app.jobs import attempts
from app.lms import passes
from app.lms.tables import Grade, Registration
from app.outbox.tables import Delivery
from app.privacy import retention
from app.sessions.tables import Session
from app.web.examples import REQUESTS

NAME, OWN_ID = "Student Žeta", "pupil-zeta"


@pytest.fixture
def taught(class_of):
    """The first of its three students is the one in question."""
    taught = class_of()
    path = f"/api/v1/groups/{taught.group.id}/subjects/{taught.seats[0].subject_id}"
    taught.api.patch(path, json={"name": NAME, "external_id": OWN_ID}).raise_for_status()
    taught.logs = [taught.take(seat, seat % 2) for seat in range(3)]
    return taught


def post(api, action, **body):
    return api.post(f"/api/v1/subjects/{action}", json=body)


def found(api, text):
    return [one["id"] for one in post(api, "search", text=text).raise_for_status().json()["records"]]


def erase(api, records, **more):
    confirmation = post(api, "preview", records=records).raise_for_status().json()["confirmation"]
    return post(api, "erase", records=records, confirmation=confirmation, **more)


def tables_with(transaction, words):
    with transaction() as db:
        held = {name: repr(db.execute(select(table)).all()) for name, table in Base.metadata.tables.items()}
    return {name for name, text in held.items() if any(word in text for word in words)}


def test_nothing_of_them_is_left_in_any_table_or_in_the_file(app, api, taught, transaction, database_url):
    seat, session = taught.seats[0], taught.logs[0].session
    start = {"json": {"instrument": session.instrument_id, "external_id": OWN_ID}, "headers": {"Idempotency-Key": "1"}}
    alone = api.post("/api/v1/sessions", **start).json()["id"]
    api.put(f"/api/v1/sessions/{alone}/shares/{taught.teacher.user.email}").raise_for_status()
    calibrations = [api.post("/api/v1/calibrations", data={"instrument": session.instrument_id}) for _ in range(2)]
    with transaction() as db:
        attempt = attempts.claim(db)
        db.add(platform := Registration(workspace_id="first", **REQUESTS["register_platform"]))
        db.add(Grade(seat_id=seat.id, score=1, stamped_at=now()))
        db.flush()
        passes.issue(db, platform, "sit", {"seat": seat.id})
        for lane, payload in (f"grade:{seat.id}", {"seat": seat.id}), ("hook", {"data": {"session": session.id}}):
            db.add(Delivery(workspace_id="first", kind="", target="", title="", lane=lane, payload=payload))
    work(app.state.database, attempt)
    taught.teacher.get(f"{taught.page}/students/{seat.id}").raise_for_status()
    app.state.viewings.write(app.state.database)
    words = [NAME, 'eta"', r"\xbdeta", OWN_ID, seat.id, seat.subject_id, seat.secret, session.id, alone]
    assert len(tables_with(transaction, words)) == 12

    done = erase(api, found(api, "žeta"), same_person=True).raise_for_status().json()

    assert done == {"records": 2, "sessions": 2, "jobs": 2}
    assert tables_with(transaction, words) == set()
    if database_url.startswith("sqlite"):
        file = Path(app.state.database.engine.url.database)
        stored = b"".join(part.read_bytes() for part in file.parent.glob(f"{file.name}*"))
        assert [word for word in (NAME, OWN_ID) if word.encode() in stored] == []
    assert api.post("/api/v1/sessions", **start).status_code == 409
    assert "Student 2" in api.get(f"/api/v1/calibrations/{calibrations[0].json()['id']}/people.csv").text
    assert "Student 3" in taught.teacher.get(f"{taught.page}/report/students").text
    assert [act["thing_id"] for act in api.get("/api/v1/audit?action=erased").json()["items"]] == [None]


def test_namesakes_are_not_erased_together_unless_that_is_confirmed(api, sitting_of):
    first, second = (sitting_of(subject=NAME).view["id"] for _ in range(2))
    assert found(api, NAME.upper()) == [first, second]
    assert "different people" in erase(api, [first, second]).json()["detail"]
    shown = post(api, "preview", records=[first]).json()["confirmation"]
    assert post(api, "erase", records=[second], confirmation=shown).status_code == 409
    erase(api, [first]).raise_for_status()
    assert found(api, NAME) == [second]


def test_only_the_workspace_s_administrators_reach_a_record(taught, api_of):
    records, outsider = [taught.seats[0].subject_id], api_of("administrator", "Other")
    assert found(outsider, NAME) == []
    for client, status in (taught.api, 403), (outsider, 404):
        assert {post(client, action, records=records).status_code for action in ("export", "preview")} == {status}
        assert post(client, "erase", records=records, confirmation="x").status_code == status
    assert post(taught.api, "search", text=NAME).status_code == 403
    assert taught.api.put("/api/v1/retention", json={"days": None}).status_code == 403


def test_the_export_has_their_answers_and_no_secret_and_nobody_else(api, taught):
    reply = post(api, "export", records=found(api, OWN_ID))
    [held] = reply.json()["records"]
    assert [one["answer"] for one in held["sessions"][0]["responses"]] == [["wrong"]] * len(taught.logs[0].responses)
    assert [
        word for word in (taught.seats[0].secret, taught.logs[0].session.secret, "Student 2") if word in reply.text
    ] == []
    assert api.get("/api/v1/audit?action=exported").json()["items"][0]["thing_id"] == held["record"]["id"]


def test_the_pages_find_export_and_erase(taught, browser_of, api):
    admin, record = browser_of("administrator"), taught.seats[0].subject_id
    assert record in admin.submit("/subjects/search", text="Žeta").text
    assert "Tick at least one" in admin.submit("/subjects/preview", text="Žeta").text
    assert "answered wrong; outcome 0" in admin.submit("/subjects/export", record=record).text
    confirmation = post(api, "preview", records=[record]).json()["confirmation"]
    assert confirmation in admin.submit("/subjects/preview", record=record).text
    assert "Nothing was erased" in admin.submit("/subjects/erase", record=record).text
    assert api.get("/api/v1/audit?action=erased").json()["items"] == []
    assert "Erased 1 record" in admin.submit("/subjects/erase", record=record, confirmation=confirmation).text
    assert "Nobody has" in admin.submit("/subjects/search", text="Žeta").text


def test_the_commands_find_export_and_erase(taught, command, database_url, monkeypatch, api):
    monkeypatch.setenv("ASCERTAIN_DATABASE_URL", database_url)
    record = command.json("subjects", "find", OWN_ID)["records"][0]["id"]
    assert NAME in command("subjects", "export", record).out
    confirmation = command.json("subjects", "erase", record)["confirmation"]
    assert "Erased 1 record" in command("subjects", "erase", record, "--confirm", confirmation).out
    assert [act["action"] for act in api.get("/api/v1/audit?thing=subject").json()["items"]] == [
        "erased",
        "viewed",
        "exported",
        "viewed",
    ]


def test_a_period_deletes_what_its_preview_said(app, api, taught, transaction, sitting_of, browser_of, api_of):
    old, _ = sitting_of().view["id"], sitting_of()
    elsewhere = sitting_of(api=api_of("administrator", "Other"))
    long_ago, admin = now() - timedelta(days=40), browser_of("administrator")
    with transaction() as db:
        for table in Subject, Seat:
            db.execute(update(table).values(created_at=long_ago))
        aged = [old, *(log.session.id for log in taught.logs[:2])]
        db.execute(update(Session).where(Session.id.in_([*aged, elsewhere.view["id"]])).values(active_at=long_ago))
        before = set(db.scalars(select(Session.id)))
    assert not retention.apply_once(app.state.database)
    assert [api.get(f"/api/v1/retention/preview?days={days}").json()["sessions"] for days in (30, 50)] == [3, 0]
    assert [api.put("/api/v1/retention", json={"days": days}).status_code for days in (1, 30)] == [422, 422]
    assert "2 students" in admin.submit("/retention/preview", days=30).text
    assert "kept for 30 days" in admin.submit("/retention", days=30, sessions=3).text
    assert [retention.apply_once(app.state.database) for _ in range(2)] == [True, False]
    with transaction() as db:
        assert set(db.scalars(select(Session.id))) == before - {*aged}
        assert db.scalars(select(Subject.name)).all() == ["Student 3"]
        assert db.scalars(select(Act.via).where(Act.action == "erased")).all() == ["retention"]
    admin.submit("/retention")
    assert api.get("/api/v1/retention").json() == {"days": None}


def test_a_name_is_found_without_its_accents(taught, api):
    assert found(api, "zeta student") == found(api, NAME) == [taught.seats[0].subject_id]
