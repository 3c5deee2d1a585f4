import re

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import select

from app.assignments.tables import Assignment, Seat
from app.columns import Base
from app.sessions.tables import Session
from app.web.examples import REQUESTS


@pytest.fixture
def reader(app, world):
    key = world.post("/keys", {"name": "Reader", "scope": "read"})["key"]
    return TestClient(app, base_url=world.api.base_url, headers={"Authorization": f"Bearer {key}"})


def everything(transaction):
    with transaction() as db:
        tables = [table for table in Base.metadata.sorted_tables if table.name != "audit_trail"]
        return {table.name: db.execute(select(table)).all() for table in tables}


def test_a_read_key_changes_nothing_and_gets_no_way_in_on_any_route(app, world, reader, transaction):
    before, read = everything(transaction), 0
    with transaction() as db:
        columns = Session.secret, Seat.secret, Seat.code, Assignment.code
        ways_in = [value for column in columns for value in db.scalars(select(column))]
    for path, operations in app.openapi()["paths"].items():
        address = re.sub(r"\{(\w+)\}", lambda name, path=path: world.ids_for(path).get(name[1], "none"), path)
        for method, operation in operations.items():
            reply = reader.request(method, address, json=REQUESTS.get(operation["operationId"]))
            if method == "get":
                read += reply.is_success
                assert not [secret for secret in ways_in if secret in reply.text], path
                assert reply.status_code == world.api.get(address).status_code or path.endswith("links.csv"), path
            else:
                assert (reply.status_code, "can only read" in reply.text) == (403, True), (method, path)
    assert read > 40
    assert everything(transaction) == before
    assert reader.get("/api/v1/me").json()["scope"] == "read"


def test_the_page_and_the_command_make_read_keys(browser_of, stranger, command, database_url, monkeypatch):
    page = browser_of("examiner").submit("/account/keys", name="Export", scope="read").text
    monkeypatch.setenv("ASCERTAIN_DATABASE_URL", database_url)
    for key in re.search(r"asc_[\w-]+", page)[0], command.json("keys", "create", "Export", "--scope", "read")["key"]:
        assert stranger.get("/api/v1/me", headers={"Authorization": f"Bearer {key}"}).json()["scope"] == "read"
