"""The database of every release comes through the migrations with the results that it gave."""

import gzip
import json

import pytest
from fastapi.testclient import TestClient

from app.backups import archive
from app.backups.restoring import restore
from app.server import create_app
from app.settings import Settings
from tests.app.conftest import Browser
from tests.end_to_end.furnishing import made
from tests.faults.conftest import told
from tests.releases.freezing import FOLDER, PASSWORD, results


def assert_kept(frozen, found, place):
    """A reply may have gained fields. What is worked out anew may differ in its last digits."""
    if isinstance(frozen, dict):
        for name, value in frozen.items():
            assert name in found, f"{place} {name}"
            assert_kept(value, found[name], f"{place} {name}")
    elif isinstance(frozen, list):
        assert len(found) == len(frozen), place
        for number, pair in enumerate(zip(frozen, found, strict=True)):
            assert_kept(*pair, f"{place} {number}")
    else:
        assert found == (pytest.approx(frozen, abs=1e-9) if isinstance(frozen, float) else frozen), place


def test_the_newest_release_has_a_row_in_every_table():
    """A migration is tried on no table that is empty here. Give `freezing` a row for each new one."""
    newest = max(FOLDER.glob("*.backup"), key=lambda path: archive.header_of(path).made_at)
    rows = {}
    for line, _ in archive.read(newest):
        if isinstance(line, dict):
            rows[table := line["table"]] = 0
        else:
            rows[table] += 1
    assert rows["sessions"]
    assert [table for table in rows if not rows[table]] == []


@pytest.mark.parametrize("backup", sorted(FOLDER.glob("*.backup")), ids=lambda path: path.stem)
def test_a_released_database_keeps_its_results_and_goes_on(backup, database_url):
    frozen = json.loads(gzip.decompress(backup.with_suffix(".json.gz").read_bytes()))
    app = create_app(Settings(database_url=database_url))
    restore(app.state.database, backup)
    api = TestClient(app, f"{app.state.settings.public_url}/api/v1", headers={"Authorization": frozen["authorization"]})
    assert_kept(frozen["results"], results(api), "")

    view = next(one for one in frozen["results"].values() if one.get("subject") == "Élève 1" and one.get("next"))
    assert made(api.post(f"/sessions/{view['id']}/responses", json=told(view)))["step"] == view["step"] + 1
    signed_in = Browser(app).submit("/sign-in", email="first@example.org", password=PASSWORD, follow_redirects=False)
    assert signed_in.is_redirect
    app.state.database.engine.dispose()
