"""Ascertain in this process, allowed to call a platform on loopback. A test module imports these fixtures."""

import itertools

import pytest
from fastapi.testclient import TestClient

from app.accounts import keys, workspaces
from app.server import create_app
from app.settings import Settings
from tests.platform.moodle import Platform
from tests.platform.school import School

ORIGIN = "https://tests.example.org"
_numbers = itertools.count()


@pytest.fixture(scope="module")
def tool(tmp_path_factory):
    database_url = f"sqlite:///{tmp_path_factory.mktemp('tool') / 'test.db'}"
    tool = create_app(Settings(database_url=database_url, public_url=ORIGIN, allowed_networks="127.0.0.1"))
    tool.state.database.migrate()
    yield tool
    tool.state.database.engine.dispose()


@pytest.fixture
def unregistered(tool):
    with tool.state.database.transaction() as db:
        key = keys.create(db, workspaces.command_line(db), "Tests")
    api = TestClient(tool, base_url=f"{ORIGIN}/api/v1", headers={"Authorization": f"Bearer {key}"})
    # The tool outlasts a test, and the next platform may get the same port.
    with Platform(client_id=f"client{next(_numbers)}").serving() as platform:
        platform.client = TestClient(tool)
        yield School(platform, ORIGIN, api, lambda: TestClient(tool, base_url=ORIGIN))


@pytest.fixture
def school(unregistered):
    return unregistered.register()
