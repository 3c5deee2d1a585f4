"""Fixtures for every test: databases, outside data and the settings of property tests."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

from app.cli.main import main
from app.machine import collect_rarely
from benchmarks.server import empty_schema

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, report_multiple_bugs=False
)
settings.load_profile("seeded")
collect_rarely()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind. On PostgreSQL it is a schema of its own, dropped afterwards."""
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path / 'test.db'}"
        return
    address = os.environ.get("ASCERTAIN_TEST_POSTGRES")
    if not address:
        pytest.skip("needs PostgreSQL: set ASCERTAIN_TEST_POSTGRES to the URL of a database")
    with empty_schema(address) as url:
        yield url


def folder_in(variable, what):
    if not os.environ.get(variable):
        pytest.skip(f"needs {what}: set {variable} to its folder")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def data():
    return folder_in("ASCERTAIN_DATA", "outside data")


@pytest.fixture(scope="session")
def hpo():
    return folder_in("ASCERTAIN_HPO", "release 2025-01-16 of the Human Phenotype Ontology")


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `ascertain` in this process, checks its exit status, and gives its `out` and `err`."""

    def run(*arguments, status=0):
        monkeypatch.setattr("sys.argv", ["ascertain", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = capsys.readouterr()
        assert ended.value.code == status, printed.err
        return printed

    run.json = lambda *arguments: json.loads(run(*arguments, "--json").out)
    return run


@pytest.fixture
def file_of(tmp_path):
    """Saves a document for a command to read."""

    def save(document):
        (tmp_path / "instrument.json").write_text(json.dumps(document))
        return tmp_path / "instrument.json"

    return save
