"""Alembic's entry point. The application passes its connection; the `alembic` command makes its own."""

from alembic import context
from sqlalchemy import Connection

from app.columns import Base
from app.database import Database
from app.settings import Settings


def run(connection: Connection) -> None:
    context.configure(connection, target_metadata=Base.metadata, render_as_batch=True)
    context.run_migrations()


if "connection" in context.config.attributes:
    run(context.config.attributes["connection"])
else:
    import app.server  # noqa: F401  (declares every feature's tables, to compare the database with)

    with Database(Settings().database_url).changing_schema() as own:
        run(own)
