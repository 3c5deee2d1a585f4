from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import text

from app.columns import Base
from app.database import Database
from app.errors import InvalidError

OPEN = {"/healthz", "/openapi.json", "/docs", "/docs/oauth2-redirect", "/api/v1/instrument.schema.json", "/sign-in"}


def test_the_open_routes_answer(stranger):
    assert {stranger.get(path).status_code for path in OPEN} == {200}
    assert "/api/v1/sessions/{session_id}/responses" in stranger.get("/openapi.json").json()["paths"]


def test_pages_are_not_stored_and_run_no_outside_script(stranger):
    headers = stranger.get("/sign-in").headers
    assert headers["cache-control"] == "no-store"
    assert headers["content-security-policy"].startswith("default-src 'self';")
    assert stranger.get("/static/__init__.py").status_code == 404


def test_the_migrations_build_the_declared_schema(app):
    with app.state.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_database_from_a_later_release_is_refused(app, transaction):
    with transaction() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(InvalidError, match="later release"):
        app.state.database.migrate()


@pytest.mark.parametrize("url", ["nonsense", "mysql://host/name", "sqlite://", "sqlite:////no/such/folder/x.db"])
def test_an_unusable_database_is_named(url):
    with pytest.raises(InvalidError, match=r"ASCERTAIN_DATABASE_URL|Cannot open"):
        Database(url).migrate()


def test_many_writers_at_once_all_succeed(api, sitting):
    with ThreadPoolExecutor(40) as pool:
        replies = pool.map(lambda _: api.post("/api/v1/sessions", json={"instrument": sitting.instrument}), range(80))
    assert {reply.status_code for reply in replies} == {201}


def test_a_migration_can_rebuild_a_table_that_has_rows_and_children(app, sitting):
    with (
        app.state.database.changing_schema() as connection,
        Operations(MigrationContext.configure(connection)).batch_alter_table("sessions") as sessions,
    ):
        sessions.alter_column("length", nullable=True)
    assert sitting.finish()["status"] == "closed"
