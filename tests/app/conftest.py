"""The application on an empty database of each kind, and clients with each kind of credential."""

import itertools
import random
import secrets
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from argon2 import PasswordHasher
from fastapi.testclient import TestClient

from app.accounts import keys, passwords, sign_in, workspaces
from app.accounts.actor import Role
from app.accounts.tables import User
from app.database import Database
from app.server import create_app
from app.settings import Settings
from app.web import cookies
from tests import samples

ORIGIN = "http://127.0.0.1:8000"


class Browser(TestClient):
    """Follows redirects. `user` is who it was first signed in as, and `password` every test user's."""

    user = None
    password = "correct horse battery"

    def __init__(self, app, address="127.0.0.1"):
        super().__init__(app, base_url=ORIGIN, client=(address, 50000))

    def hold(self, secret):
        self.cookies.set(cookies.SECRET, secret, domain=urlsplit(ORIGIN).hostname)

    def submit(self, path, /, *, files=None, follow_redirects=True, **fields):
        """Post a form with the CSRF token that its page would have held."""
        if cookies.SECRET not in self.cookies:
            self.hold("visitor")
        form = {"csrf": cookies.csrf_token(self.cookies[cookies.SECRET])} | fields
        return self.post(path, data=form, files=files, follow_redirects=follow_redirects)


@pytest.fixture(autouse=True)
def cheap_hashing(monkeypatch):
    monkeypatch.setattr(passwords, "hasher", PasswordHasher(time_cost=1, memory_cost=8, parallelism=1))


@pytest.fixture(autouse=True)
def seeded_sessions(monkeypatch):
    monkeypatch.setattr(secrets, "randbelow", random.Random(0).randrange)


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("migrated") / "empty.db"
    database = Database(f"sqlite:///{file}")
    database.migrate()
    with database.engine.connect() as connection:
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    database.engine.dispose()
    return file


@pytest.fixture
def app(database_url, migrated_file):
    app = create_app(Settings(database_url=database_url, public_url=ORIGIN))
    url = app.state.database.engine.url
    if url.get_backend_name() == "sqlite" and not Path(url.database).exists():
        shutil.copy(migrated_file, url.database)
    else:
        app.state.database.migrate()
    yield app
    app.state.database.engine.dispose()


@pytest.fixture
def transaction(app):
    """For `with transaction() as db`."""
    return app.state.database.transaction


@pytest.fixture
def user_of(transaction):
    """Makes a new person. `workspace` is a Workspace or the name of one; by default the first."""
    numbers, named = itertools.count(1), {}

    def make(role, workspace=None):
        number = next(numbers)
        with transaction() as db:
            if isinstance(workspace, str):
                workspace = named[workspace] = named.get(workspace) or workspaces.create(db, workspace)
            user = User(
                workspace_id=(workspace or workspaces.first(db)).id,
                name=f"{role.title()} {number}",
                email=f"{role}{number}@example.org",
                role=Role(role),
                password_hash=passwords.hashed(Browser.password),
            )
            db.add(user)
        return user

    return make


@pytest.fixture
def stranger_at(app):
    """Makes a browser with no credentials, at a network address."""
    return lambda address="127.0.0.1": Browser(app, address)


@pytest.fixture
def stranger(stranger_at):
    return stranger_at()


@pytest.fixture
def browser_of(app, transaction, user_of):
    """Makes a browser signed in as a given person, or as a new one with a given role."""

    def make(role, workspace=None):
        browser = Browser(app)
        browser.user = role if isinstance(role, User) else user_of(role, workspace)
        with transaction() as db:
            browser.hold(sign_in.start(db, browser.user))
        return browser

    return make


@pytest.fixture
def api_of(app, transaction, user_of):
    """Makes a client with the key of a given person, or of a new one with a given role."""

    def make(user_or_role, workspace=None):
        user = user_or_role if isinstance(user_or_role, User) else user_of(user_or_role, workspace)
        with transaction() as db:
            client = _with_key(app, keys.create(db, user.as_actor(), "Tests"))
        client.user = user
        return client

    return make


@pytest.fixture
def api(app, transaction):
    """A client with a key made on the command line."""
    with transaction() as db:
        return _with_key(app, keys.create(db, workspaces.command_line(db), "Tests"))


def _with_key(app, key):
    return TestClient(app, base_url=ORIGIN, headers={"Authorization": f"Bearer {key}"})


class Sitting:
    """A session, driven over the API. `view` is the last one received."""

    def __init__(self, api, document, **options):
        self.api = api
        self.instrument = api.post("/api/v1/instruments", json=document).raise_for_status().json()["id"]
        started = api.post("/api/v1/sessions", json={"instrument": self.instrument, **options})
        self.view = started.raise_for_status().json()
        self.page, self.link = f"/sessions/{self.view['id']}", self.view["link"]

    def post(self, action, **body):
        reply = self.api.post(f"/api/v1{self.page}/{action}", json={"step": self.view["step"], **body})
        if reply.is_success:
            self.view = reply.json()
        return reply

    def finish(self, outcome=1):
        while not self.view["done"]:
            self.post("responses", item=self.view["next"][0]["item"], outcome=outcome).raise_for_status()
        return self.post("close").json()

    def fetch(self):
        self.view = self.api.get(f"/api/v1{self.page}").raise_for_status().json()
        return self.view


@pytest.fixture
def sitting_of(api):
    """Publishes a document and starts a session on it."""
    return lambda document=None, api=api, **options: Sitting(api, document or samples.two_skills(), **options)


@pytest.fixture
def sitting(sitting_of):
    return sitting_of()
