import gzip
import json
import os
import stat
import threading
from contextlib import contextmanager, nullcontext

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import inspect, select, text

from app.audit.tables import Act
from app.backups import archive
from app.backups.restoring import restore
from app.backups.saving import back_up
from app.database import Database
from app.errors import InvalidError
from app.server import create_app
from app.sessions.tables import Entry, Session
from app.settings import Settings
from benchmarks.server import empty_schema
from tests import samples
from tests.releases import freezing


@contextmanager
def opened(url):
    database = Database(url)
    yield database
    database.engine.dispose()


@pytest.fixture(params=["into sqlite", "into postgresql"])
def new_url(request, tmp_path):
    if request.param == "into sqlite":
        yield f"sqlite:///{tmp_path / 'new.db'}"
    elif address := os.environ.get("ASCERTAIN_TEST_POSTGRES"):
        with empty_schema(address) as url:
            yield url
    else:
        pytest.skip("needs PostgreSQL: set ASCERTAIN_TEST_POSTGRES to the URL of a database")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups" / "monday.backup"


def lines_of(file):
    return gzip.decompress(file.read_bytes()).splitlines(keepends=True)


def test_results_images_and_keys_are_the_same_in_either_database(app, api, new_url, file, command, monkeypatch):
    api.base_url = api.base_url.join("/api/v1")
    freezing.add_pictured_session(api)
    api.post("/studies", data={"instrument": api.get("/instruments").json()["items"][0]["id"], "subjects": 200})
    before = freezing.results(api)
    assert "data:image/png" in json.dumps(before)
    monkeypatch.setenv("ASCERTAIN_DATABASE_URL", app.state.settings.database_url)
    saved = command.json("backup", file)
    assert (saved["rows"]["lms_keys"], saved["rows"]["jobs"]) == (2, 1)
    assert (stat.S_IMODE(file.stat().st_mode), list(file.parent.iterdir())) == (0o600, [file])

    monkeypatch.setenv("ASCERTAIN_DATABASE_URL", new_url)
    assert "2 instruments and 2 sessions" in command("restore", file).out
    command("backup", again := file.with_name("again"))
    kept = [line for line in lines_of(again)[1:] if b'"ascertain restore"' not in line]
    assert sorted(kept) == sorted(lines_of(file)[1:])
    moved = create_app(Settings(database_url=new_url))
    assert freezing.results(TestClient(moved, base_url=str(api.base_url), headers=api.headers)) == before
    moved.state.database.engine.dispose()


def test_a_backup_is_of_one_moment_and_holds_no_writer_up(app, sitting_of, file, tmp_path, monkeypatch):
    """A whole session is taken, on another thread, before each table is read."""
    first, write = sitting_of(), archive.write
    first.post("responses", item="q0", outcome=1).raise_for_status()

    def interrupted(lines):
        for line in lines:
            if isinstance(line, dict) and line["table"] in ("instruments", "sessions", "entries"):
                (writer := threading.Thread(target=lambda: (sitting_of().finish(), first.finish()))).start()
                writer.join()
            yield line

    monkeypatch.setattr(archive, "write", lambda path, header, lines: write(path, header, interrupted(lines)))
    back_up(app.state.database, file)
    assert len(first.api.get("/api/v1/sessions?status=closed").json()["items"]) == 4
    with opened(f"sqlite:///{tmp_path / 'new.db'}") as new:
        restore(new, file)
        with new.transaction() as db:
            assert db.scalars(select(Session.length)).all() == [2]
            assert db.scalars(select(Entry.kind).order_by(Entry.number)).all() == ["start", "response"]


def test_a_version_whose_id_sorts_before_its_predecessor_is_restored(app, api, transaction, new_url, file):
    old, new = (
        api.post("/api/v1/instruments", json=one).json()["id"] for one in (samples.two_skills(), samples.batch())
    )
    with transaction() as db:
        db.execute(text("UPDATE instruments SET previous_id = :new WHERE id = :old"), {"old": old, "new": new})
    back_up(app.state.database, file)
    with opened(new_url) as database:
        restore(database, file)
        with database.transaction() as db:
            assert db.scalars(text("SELECT previous_id FROM instruments ORDER BY id")).all() == [new, None]


def test_a_bad_file_is_refused_and_leaves_the_database_new(app, sitting, database_url, file, tmp_path):
    back_up(app.state.database, file)
    whole, lines = file.read_bytes(), lines_of(file)
    later = json.dumps(json.loads(lines[0]) | {"revision": "9999", "release": "9.0"}).encode() + b"\n"
    orphaned = [line for line in lines if not line.startswith(f'["{sitting.instrument}"'.encode())]
    spoilt = [
        (b"", "not a backup"),
        (b"SQLite format 3\0", "not a backup"),
        (gzip.compress(b'{"format": 1}\n'), "not a backup"),
        (whole[:-4], "damaged"),
        (whole[:-8] + bytes([whole[-8] ^ 1]) + whole[-7:], "damaged"),
        (gzip.compress(b"".join(lines[:5])), "damaged"),
        (gzip.compress(b"".join([*lines, b"[1]\n"])), "damaged"),
        (gzip.compress(b"".join([later, *lines[1:]])), "later release, 9.0"),
        (gzip.compress(b"".join(orphaned)), "without their parents|foreign key"),
    ]
    address = os.environ.get("ASCERTAIN_TEST_POSTGRES")
    place = empty_schema(address) if "sqlite" not in database_url else nullcontext(f"sqlite:///{tmp_path / 'new.db'}")
    with place as url, opened(url) as new:
        for content, reason in spoilt:
            file.write_bytes(content)
            with pytest.raises(InvalidError, match=reason):
                restore(new, file)
            assert inspect(new.engine).get_table_names() == []
        file.write_bytes(whole)
        assert restore(new, file)["sessions"] == 1


def test_nothing_is_overwritten_but_a_backup(app, sitting, file, tmp_path):
    database = app.state.database
    back_up(database, file)
    sitting.finish()
    assert back_up(database, file)["entries"] > 2
    with pytest.raises(InvalidError, match="in use already"):
        restore(database, file)
    assert sitting.fetch()["status"] == "closed"
    with opened(f"sqlite:///{tmp_path / 'mistyped.db'}") as empty, pytest.raises(InvalidError, match="holds no data"):
        back_up(empty, file)
    file.write_text("Notes")
    for path, reason in [(file, "not a backup"), (file.parent, "not a backup"), (tmp_path / "no/such", "Cannot write")]:
        with pytest.raises(InvalidError, match=reason):
            back_up(database, path)
    assert (file.read_text(), list(file.parent.iterdir())) == ("Notes", [file])


def test_a_backup_and_a_restore_are_on_every_workspace_s_trail(app, api, api_of, file, tmp_path, command, monkeypatch):
    administrators = api, api_of("administrator", "Other")
    monkeypatch.setenv("ASCERTAIN_DATABASE_URL", app.state.settings.database_url)
    command("backup", tmp_path / "no" / "such", status=1)
    assert command("backup", file).err == ""
    for one in administrators:
        [act] = one.get("/api/v1/audit?action=exported").json()["items"]
        assert (act["via"], act["operation"], act["thing"]) == ("command", "ascertain backup", "workspace")
    with opened(f"sqlite:///{tmp_path / 'new.db'}") as new:
        restore(new, file)
        with new.transaction() as db:
            acts = db.scalars(select(Act).filter_by(action="changed", operation="ascertain restore")).all()
    assert len({act.workspace_id for act in acts}) == len(acts) == 2


def test_a_database_that_cannot_be_written_is_backed_up_with_a_warning(app, sitting, file, command, monkeypatch):
    url = app.state.database.engine.url
    if url.get_backend_name() == "sqlite":
        url = url.set(database=f"file:{url.database}", query={"mode": "ro", "uri": "true"})
    else:
        url = url.update_query_dict({"options": f"{url.query['options']} -cdefault_transaction_read_only=on"})
    monkeypatch.setenv("ASCERTAIN_DATABASE_URL", url.render_as_string(hide_password=False))
    printed = command("backup", file)
    assert "1 session" in printed.out
    assert "not on the audit trail" in printed.err


@pytest.mark.skipif(os.name != "posix", reason="needs folders that can be synced")
def test_the_file_is_synced_before_it_has_its_name_and_its_folder_after(app, file, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append((os.fstat(descriptor).st_ino, file.exists())))
    back_up(app.state.database, file)
    assert synced == [(file.stat().st_ino, False), (file.parent.stat().st_ino, True)]
