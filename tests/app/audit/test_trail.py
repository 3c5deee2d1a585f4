import threading

import pytest
from fastapi.routing import iter_route_contexts
from sqlalchemy import select
from sqlalchemy.exc import OperationalError

from app.accounts import access, workspaces
from app.audit import recording, routes
from app.audit.recording import Agent, Viewings
from app.audit.tables import Act
from tests.platform import fixtures

tool, unregistered, school = fixtures.tool, fixtures.unregistered, fixtures.school

NOT_FOR_STAFF = ("/t/", "/a/", "/sit/", "/join", "/lti/", "/sign-", "/healthz", "/docs", "/openapi", "/static")


@pytest.fixture
def trail(app, transaction):
    def read(**which):
        app.state.viewings.write(app.state.database)
        with transaction() as db:
            return db.scalars(select(Act).filter_by(**which).order_by(Act.id)).all()

    return read


def is_audited(dependant):
    return dependant.call in (access._signed_in, access._caller) or any(map(is_audited, dependant.dependencies))


def test_every_route_is_recorded_or_is_known_not_to_be(app):
    served = [route for route in iter_route_contexts(app.routes) if route.methods]
    operations = [(routes.operation_of(method, route.path), route) for route in served for method in route.methods]
    for operation, route in operations:
        if not route.path.startswith(NOT_FOR_STAFF) and operation not in routes.UNRECORDED:
            assert is_audited(route.dependant), operation
            assert operation.split("/")[1] in routes.THINGS, operation
    assert {*routes.SPECIAL, *routes.UNRECORDED} <= {operation for operation, _ in operations}


def test_a_session_s_story_is_told_without_its_answers_or_names(sitting_of, trail, api, browser_of):
    sitting, admin = sitting_of(subject="Student Quillon"), browser_of("administrator")
    sitting.finish()
    sitting.post("corrections", response=0, outcome=0).raise_for_status()
    assert sitting.post("corrections", response=99, outcome=0).status_code == 422
    api.put(f"/api/v1{sitting.page}/shares/{admin.user.email}").raise_for_status()
    for _ in range(3):
        admin.get(sitting.page).raise_for_status()
    assert browser_of("examiner").get(sitting.page).status_code == 404
    acts = trail(thing_id=sitting.view["id"])
    told = [(act.via, act.action, act.operation.rpartition("/")[2]) for act in acts]
    assert told == [
        ("api", "changed", "sessions"),
        ("api", "changed", "close"),
        ("api", "overrode", "corrections"),
        ("api", "changed", "{email}"),
        ("page", "viewed", "{session_id}"),
    ]
    assert [acts[0].who, acts[-1].who] == [api.get("/api/v1/keys").json()["items"][-1]["id"], admin.user.id]
    assert not [word for word in ("Quillon", admin.user.email) if word in repr([vars(act) for act in trail()])]


def test_every_export_is_recorded_and_a_refused_form_or_a_replay_is_no_change(class_of, trail):
    taught = class_of()
    for _ in range(2):
        taught.teacher.get(f"{taught.page}/results.csv").raise_for_status()
        taught.api.post("/api/v1/groups", json={"name": "B"}, headers={"Idempotency-Key": "1"}).raise_for_status()
    assert taught.teacher.submit("/groups", name="").status_code == 422
    assert [act.thing_id for act in trail(action="exported")] == [taught.id] * 2
    assert len(trail(action="changed")) == 1


def test_a_change_is_not_kept_without_its_record(api, monkeypatch):
    def fail(*_):
        raise OperationalError("", None, Exception())

    monkeypatch.setattr(recording, "record", fail)
    assert api.post("/api/v1/groups", json={"name": "B"}).status_code == 503
    assert api.get("/api/v1/groups").json()["items"] == []


def test_viewing_does_not_wait_for_a_writer(sitting, transaction, trail):
    with transaction() as db:
        workspaces.lock(db, "first")
        sitting.fetch()
    assert len(trail(action="viewed")) == 1


def test_two_servers_write_one_viewing_once_as_they_stop(app, api, trail):
    stopping = threading.Event()
    stopping.set()
    for viewings in Viewings(), Viewings():
        viewings.note(Agent("first", "someone", "page"), routes.meaning_of("GET /sessions", {}))
        viewings.keep_writing(app.state.database, stopping)
    assert len(trail()) == 1


def test_only_a_workspace_s_administrators_read_it(sitting, browser_of, api_of, api):
    admin, own = browser_of("administrator"), sitting.view["id"]
    assert own in admin.get("/audit?thing=session&action=changed").text
    assert own not in admin.get(f"/audit?who={admin.user.id}").text
    assert f"api,changed,session,{own},,POST /sessions" in admin.get(f"/audit.csv?thing={own}").text
    first = api.get("/api/v1/audit?action=changed&limit=1").json()
    second = api.get(f"/api/v1/audit?action=changed&cursor={first['next_cursor']}").json()
    assert [act["thing"] for act in first["items"] + second["items"]] == ["session", "instrument"]
    assert api_of("administrator", "Other").get("/api/v1/audit").json()["items"] == []
    assert {browser_of("examiner").get(path).status_code for path in ("/audit", "/audit.csv")} == {403}


def test_a_command_is_recorded_without_its_arguments(trail, command, database_url, monkeypatch, api):
    monkeypatch.setenv("ASCERTAIN_DATABASE_URL", database_url)
    command("keys", "create", "Gradebook")
    command("keys", "list")
    [act] = trail()
    assert (act.via, act.operation, act.thing) == ("command", "ascertain keys create", "key")


def test_joining_and_signing_in_are_recorded_and_a_wrong_password_is_not(api, stranger, trail):
    person = {"email": "new@example.org", "password": stranger.password}
    link = api.post("/api/v1/invitations", json={"email": person["email"], "role": "administrator"}).json()["link"]
    stranger.submit(link, name="New administrator", **person).raise_for_status()
    assert stranger.submit("/sign-in", **person | {"password": "not the password"}).status_code == 422
    stranger.submit("/sign-in", **person).raise_for_status()
    acts = trail(thing="account")
    told = [(act.action, act.operation) for act in acts]
    assert told == [("changed", "POST /join/{secret}"), ("signed_in", "POST /sign-in")]
    assert {act.who for act in acts} == {api.get("/api/v1/people").json()["items"][0]["id"]}
    assert ">Signed in</span>" in stranger.get("/audit?action=signed_in").text


def test_a_platform_s_teacher_is_known_by_its_id_for_them(tool, school):
    assignment = school.launch("2", school.link()).url.path.split("/")[2]
    tool.state.viewings.write(tool.state.database)
    with tool.state.database.transaction() as db:
        act = db.scalars(select(Act).where(Act.via == "lms")).one()
    assert (act.who.partition(":")[2], act.action, act.thing_id) == ("2", "viewed", assignment)


def test_the_monitor_s_actions_are_told_apart(class_of, trail):
    taught = class_of(minutes=20)
    seat = taught.seats[0].id
    taught.take(0, [1])
    taught.teacher.submit(f"{taught.page}/monitor", order="pause").raise_for_status()
    taught.api.post(f"/api/v1{taught.page}/monitor/extend", json={"seat": seat}).raise_for_status()
    told = [(act.operation.partition("/monitor")[2], act.part_id) for act in trail(action="overrode")]
    assert told == [("/pause", None), ("/extend", seat)]


def test_an_assignment_that_is_made_with_its_class_is_named_itself(class_of, trail):
    taught = class_of()
    form = {"instrument": taught.assignment.instrument_id, "name": "7B", "people": "Student 1"}
    page = taught.teacher.submit("/assignments", **form).raise_for_status()
    assert [f"/assignments/{act.thing_id}" for act in trail(operation="POST /assignments")] == [page.url.path]
