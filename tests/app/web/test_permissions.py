"""Every route against every kind of caller, from the table in permissions.txt.

All that a request names exists and belongs to one examiner, so a 404 can only mean "not yours". Whatever a request
writes is noticed, and put back before the next.
"""

import json
import re
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlencode

import pytest
from fastapi.routing import iter_route_contexts
from sqlalchemy import select

from app.accounts import keys
from app.accounts.actor import Role
from app.accounts.tables import User
from app.assignments.tables import Assignment, Seat
from app.columns import Base
from app.jobs import service as jobs
from app.lms.tables import Activity, Course
from app.sessions.tables import Session
from app.web.examples import REQUESTS
from app.web.problems import API
from tests import samples
from tests.app.web.conftest import World

STAFF = {"viewer", "examiner", "owner", "administrator", "foreigner"}
"""The foreigner is the administrator of a second workspace."""
OUTSIDERS = {"examinee", "classmate", "nobody"}
ADMITTED = {
    "anyone": STAFF | OUTSIDERS,
    "secret": set(),  # The path is the credential, and these paths hold some other secret.
    "seated": {"examinee"},
    "members": STAFF,
    "examiners": STAFF - {"viewer"},
    "owner": {"owner", "administrator"},
    "administrators": {"administrator", "foreigner"},
    "operators": {"administrator"},  # Of the first workspace, for what all workspaces share.
}
QUERY = {"attempt": 1, "q": "a", "days": 730}
ON_SQLITE = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def read_table():
    for line in Path(__file__).with_name("permissions.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            heading = line.strip("[]")
        elif line.startswith("/"):
            path, *methods = line.split()
            yield from ((method, path, heading) for method in methods)


TABLE = list(read_table())
WITHOUT_SIGN_IN = {path for _, path, heading in TABLE if heading in ("anyone", "secret", "seated")}


def routes_of(app):
    routes = iter_route_contexts(app.routes)
    return {(method, route.path): route.name for route in routes for method in route.methods or () if method != "HEAD"}


class Walk:
    """Sends well-formed requests about the world's things, so that none is refused for its shape alone."""

    def __init__(self, world):
        self.world, self.names, ids = world, routes_of(world.app), world.ids
        ids |= {"user_id": ids["person_id"], "link_id": ids["invitation_id"], "name": "q1", "side": "conditions"}
        ids |= {"state": "none", "secret": ids["seat_id"]}
        self.network_draft = world.made("/drafts", {"instrument": world.case["instrument"]})
        diamond = json.loads(samples.DIAMOND.read_text("utf-8"))
        self.poset_draft = world.made("/drafts", {"document": diamond})
        self.pooling = world.get(f"/sessions/{ids['batch_id']}")["instrument"]
        self.entries = {"skills": "carry", "items": "q1", "states": diamond["states"][-1]["id"]}
        chest = json.loads(samples.CHEST.read_text("utf-8"))
        self.entries |= {"conditions": chest["conditions"][0]["id"], "findings": chest["items"][0]["id"]}
        with world.app.state.database.transaction() as db:
            assignment = {"assignment": ids["assignment_id"]}
            world.jobs["rescorings"] = jobs.submit(db, world.api.user.as_actor(), "rescoring", "Test", assignment).id
            context = {"registration_id": ids["platform_id"], "deployment_id": "1", "context_id": "1"}
            db.add(Course(group_id=ids["group_id"], **context))
            db.flush()
            db.add(Activity(assignment_id=ids["assignment_id"], group_id=ids["group_id"]))
        self.own = {value for name, value in ids.items() if name.endswith("_id")} | set(world.jobs.values())
        self.own |= {world.case["id"], world.case["instrument"], self.network_draft, self.poset_draft, self.pooling}

    def address(self, path):
        path = path.replace(":path}", "}")
        values, query = self.world.ids_for(API + path.removeprefix(API).removeprefix("/import")), dict(QUERY)
        if tab := re.match(r"/drafts/{draft_id}/(\w+|{side})", path):
            tab = tab[1].format(**values)
            drafts = {"conditions": self.network_draft, "findings": self.network_draft, "states": self.poset_draft}
            values["draft_id"], query["id"] = drafts.get(tab, values["draft_id"]), self.entries.get(tab, "")
        if path.endswith("}/batches"):
            values["instrument_id"] = self.pooling
        return f"{path.format(**values)}?{urlencode(query)}"

    def form(self, path):
        ids = self.world.ids
        form = {"step": 0, "response": 0, "item": "q1", "outcome": 1, "result": "positive", "number": 1, "attempt": 1}
        form |= {"order": "end", "role": "viewer", "email": ids["email"], "name": "Mine", "people": "Someone"}
        form |= {
            "action": "void",
            "confirmed": 1,
            "text": "s-1042",
            "days": 730,
            "revision": 1,
            "then": "edit",
            "url": "https://school.example/a",
        }
        form |= {"document": json.dumps(REQUESTS["publish_instrument"])}
        if re.match("/subjects/(export|preview|erase)", path):
            return {"record": ids["subject_id"]}
        if path.endswith(("/forecasts", "/batches")):
            return {"scanned": "a\nb", "risk": 0.02, "sensitivity": 0.95, "specificity": 0.99}
        if path.removeprefix(API) in ("/sessions", "/assignments", "/studies", "/calibrations", "/drafts"):
            form |= {"instrument": ids["instrument_id"], "group": ids["group_id"]}
        return form

    def send(self, method, path, browser):
        address, form = self.address(path), self.form(path)
        uploads = path.endswith(("/uploads", "/roster", "/calibrations", "/imports", "/import"))
        files = {"file": ("a.csv", b"name,q1,q2\nSomeone,1,0\n")} if uploads else None
        if method == "GET":
            return browser.get(address, follow_redirects=False), address
        if not path.startswith(API):
            return browser.submit(
                address, files=files, follow_redirects=path.startswith("/sit/"), **form
            ), f"{address}{form}"
        if uploads or path.endswith(("/forecasts", "/batches", "/studies")):
            return browser.post(address, data=form, files=files), f"{address}{form}"
        body = REQUESTS.get(self.names[method, path])
        if body:
            body = body | {name: self.world.ids[f"{name}_id"] for name in ("instrument", "group") if name in body}
            body |= {"records": [self.world.ids["subject_id"]]} if "records" in body else {}
        return browser.request(method, address, json=body), f"{address}{body}"


@contextmanager
def sqlite_as_it_is(engine):
    """Gives a function that reads a version, which every write changes, and one that puts all the rows back."""
    with closing(sqlite3.connect(engine.url.database)) as live, closing(sqlite3.connect(":memory:")) as saved:
        live.backup(saved)
        yield lambda: live.execute("PRAGMA data_version").fetchone(), lambda: saved.backup(live)


@contextmanager
def postgresql_as_it_is(engine):
    """As for SQLite. A row's `xmin` is the transaction that wrote it."""
    tables = [table.name for table in Base.metadata.sorted_tables]
    writers = " UNION ALL ".join(f"SELECT xmin::text::bigint FROM {name}" for name in tables)
    version = f"SELECT count(*), sum(xmin) FROM ({writers}) AS rows"
    back = [f"DELETE FROM {name}" for name in reversed(tables)]
    back += [f"INSERT INTO {name} TABLE saved_{name}" for name in tables]
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as live:
        run = live.exec_driver_sql
        run(";".join(f"CREATE TEMPORARY TABLE saved_{name} AS TABLE {name}" for name in tables))
        yield lambda: run(version).one(), lambda: run(";".join(back))


@pytest.fixture
def world(app, api_of, user_of, transaction, no_way_out):
    """Made by an administrator, who is then made an examiner."""
    user_of("viewer")
    world = World(api_of("administrator"), app)
    with transaction() as db:
        db.get_one(User, world.api.user.id).role = Role.EXAMINER
    return world


@pytest.fixture
def callers(world, browser_of, stranger_at, transaction):
    """Each holds all its credentials at once. An examinee's stands in for a sign-in and for a key too."""
    callers = {role: browser_of(role) for role in ("viewer", "examiner", "administrator")}
    callers |= {"owner": browser_of(world.api.user), "foreigner": browser_of("administrator", "Elsewhere")}
    with transaction() as db:
        secrets = {name: keys.create(db, browser.user.as_actor(), "Tests") for name, browser in callers.items()}
    callers |= {name: stranger_at() for name in OUTSIDERS}
    for name, seat in zip(("examinee", "classmate"), world.seats, strict=True):
        secrets[name] = seat["link"].rpartition("/")[2]
        callers[name].get(seat["link"])
        callers[name].hold(secrets[name])
    for name, secret in secrets.items():
        callers[name].headers["Authorization"] = f"Bearer {secret}"
    return callers


def is_refusal(reply):
    return reply.status_code in (403, 404) or is_challenge(reply)


def is_challenge(reply):
    return reply.status_code == 401 or reply.headers.get("location", "").startswith("/sign-in")


@ON_SQLITE
def test_the_table_has_every_route_once(app):
    assert sorted(row[:2] for row in TABLE) == sorted(routes_of(app))


@ON_SQLITE
def test_every_form_of_the_staff_needs_its_token(browser_of):
    browser = browser_of("administrator")
    for method, path, _ in TABLE:
        if method == "POST" and path not in WITHOUT_SIGN_IN and not path.startswith(API):
            assert browser.post(re.sub(r"{.*?}", "x", path)).status_code == 403, path


def test_every_route_admits_only_those_it_is_for(world, callers, transaction):
    walk, faults, engine = Walk(world), [], world.app.state.database.engine
    with transaction() as db:
        columns = Session.secret, Seat.secret, Seat.code, Assignment.code
        private = walk.own | {value for column in columns for value in db.scalars(select(column))}
    with (sqlite_as_it_is if engine.name == "sqlite" else postgresql_as_it_is)(engine) as (version, put_back):
        for (method, path, heading), (who, browser) in ((row, one) for row in TABLE for one in callers.items()):
            cookies, before = type(browser.cookies)(browser.cookies), version()
            reply, sent = walk.send(method, path, browser)
            browser.cookies = cookies
            if changed := version() != before:
                put_back()
            intrudes = who == "foreigner" and heading != "anyone" and any(one in sent for one in walk.own)
            admitted = who in ADMITTED[heading] and not intrudes
            trusted = admitted and who not in ("foreigner", "viewer") and heading != "anyone"
            found = {
                "failed": reply.status_code >= 500,
                "was refused": admitted and heading != "anyone" and is_refusal(reply),
                "got in": not admitted and not is_refusal(reply),
                "was not asked to sign in": who in OUTSIDERS
                and path not in WITHOUT_SIGN_IN
                and not is_challenge(reply),
                "changed something": not admitted and changed,
                "saw too much": not trusted and any(one in reply.text and one not in sent for one in private),
            }
            faults += [f"{method} {path}: {who} {fault} ({reply.status_code})" for fault in found if found[fault]]
    assert not faults, "\n".join(faults)
