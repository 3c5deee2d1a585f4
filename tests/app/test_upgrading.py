"""A database that is in use comes through an upgrade whole."""

import json
from importlib.resources import files

from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, select

from app.columns import Base
from app.sessions.tables import Session
from tests import samples
from tests.app.assignments.conftest import class_of  # noqa: F401


def back_to(database, revision):
    """The same rows in an earlier schema, without what it has no place for."""
    config, earlier = Config(), MetaData()
    config.set_main_option("script_location", str(files("app.migrations")))
    with database.changing_schema() as connection:
        rows = {
            name: connection.execute(table.select()).mappings().all() for name, table in Base.metadata.tables.items()
        }
        Base.metadata.drop_all(connection)
        connection.exec_driver_sql("DROP TABLE alembic_version")
        config.attributes["connection"] = connection
        command.upgrade(config, revision)
        earlier.reflect(connection)
        for table in earlier.sorted_tables:
            if table.name in rows:
                connection.execute(table.delete())
                for row in rows[table.name]:
                    kept = {name: row[name] for name in table.c.keys() if row[name] is not None}  # noqa: SIM118
                    connection.execute(table.insert().values(kept))


def test_sessions_get_the_columns_that_repeat_their_logs(app, class_of):  # noqa: F811
    def post(path, **body):
        return group.api.post(f"/api/v1/{path}", json=body).raise_for_status().json()

    def stored():
        with group.transaction() as db:
            return db.scalars(select(Session).order_by(Session.id)).all()

    group = class_of(5, shuffles=False)
    logs = [group.take(seat, outcomes) for seat, outcomes in enumerate([[], [1, 0], 1, None, 0])]
    post(f"sessions/{logs[1].session.id}/undo", step=2, response=1)
    post(f"sessions/{logs[4].session.id}/corrections", step=logs[4].step, response=0, outcome=1)
    document = json.loads(samples.CHEST.read_text(encoding="utf-8"))
    network, finding = post("instruments", **document)["id"], document["items"][0]["id"]
    case = post("sessions", instrument=network)["id"]
    post(f"sessions/{case}/responses", step=0, item=finding, outcome=None, status="pending")
    post(f"sessions/{case}/responses", step=1, item=finding, outcome=1)
    post(f"sessions/{case}/close")
    done = post("sessions", instrument=group.assignment.instrument_id, strategy={"stop": {"max_items": 1}})["id"]
    post(f"sessions/{done}/responses", step=0, item="q0", outcome=1)
    before = stored()
    assert {one.status for one in before} == {"waiting", "in_progress", "done", "closed"}

    back_to(app.state.database, "0004")
    app.state.database.migrate()

    for old, new in zip(before, stored(), strict=True):
        assert abs((old.active_at - new.active_at).total_seconds()) < 60
        for column in set(Session.__table__.c.keys()) - {"active_at", "external_id"}:  # The latter is not in the log.
            assert getattr(new, column) == getattr(old, column), column
    assert post(f"sessions/{logs[1].session.id}/close")["status"] == "closed"
