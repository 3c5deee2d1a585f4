"""Connections, transactions and migrations, alike on SQLite and PostgreSQL.

On both, a transaction reads what others have committed and takes no lock until its first write. So slow work
(hashing, inference) goes before the first write, and a race is settled by a constraint or a conditional update.
"""

import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from importlib.resources import files

from pydantic_core import from_json
from sqlalchemy import Connection, Engine, create_engine, event, insert, inspect, make_url, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import ORMExecuteState, Session, SessionTransaction, sessionmaker

from app.columns import Base, table_of
from app.errors import InvalidError

CONNECTIONS = 12
"""For a process's requests. The rest of its pool is for the counter and the background threads."""
_MIGRATION_LOCK = 0x61736365

Db = Session


class Database:
    def __init__(self, url: str) -> None:
        self.engine = _engine(url)
        self._sessions = sessionmaker(self.engine, expire_on_commit=False)
        if self.engine.name == "sqlite":
            _queue_writers(self._sessions)

    @contextmanager
    def transaction(self) -> Iterator[Db]:
        """The one place that commits: at the end of the block, unless it raises."""
        with self._sessions() as db:
            yield db
            db.commit()

    @contextmanager
    def changing_schema(self) -> Iterator[Connection]:
        """A transaction that one server at a time may hold."""
        with self.engine.begin() as connection:
            if self.engine.name != "sqlite":
                connection.execute(text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"))
                yield connection
                return
            # SQLite alters a table by copying and dropping it, which foreign keys would forbid. They are checked
            # at the end instead, on a connection that does not go back to the pool.
            connection.detach()
            connection.execute(text("PRAGMA foreign_keys=OFF"))
            connection.execute(text("BEGIN IMMEDIATE"))
            before = connection.scalar(text("PRAGMA schema_version"))
            yield connection
            changed = connection.scalar(text("PRAGMA schema_version")) != before
            if changed and (broken := connection.scalar(text("PRAGMA foreign_key_check"))):
                raise InvalidError(
                    f"Migrating would leave rows of {broken} without their parents. Nothing was changed."
                )

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Reads the database as it was at the first read, and holds no writer up."""
        with self.engine.connect() as connection:
            sqlite = self.engine.name == "sqlite"
            connection.execute(text("BEGIN" if sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"))
            yield connection

    @contextmanager
    def explaining(self, verb: str) -> Iterator[None]:
        """Turns the driver's errors into messages for whoever runs a command."""
        try:
            yield
        except DBAPIError as error:
            raise InvalidError(f"Cannot {verb} the database {self.engine.url}: {error.orig}") from error

    def migrate(self) -> None:
        """Bring the schema up to date."""
        with self.explaining("open"), self.engine.connect() as connection:
            if _is_current(connection):
                return
        from alembic.util import CommandError

        try:
            with self.explaining("open"), self.changing_schema() as connection:
                upgrade(connection, "head")
        except CommandError as error:
            raise InvalidError(
                f"The database {self.engine.url} was written by a later release of Ascertain "
                f"or by another program ({error}). Upgrade Ascertain, or name another database."
            ) from error


def _is_current(connection: Connection) -> bool:
    """Asked without Alembic, which takes a quarter of a second to load. A migration's file starts with its revision."""
    names = (file.name for file in (files("app.migrations") / "versions").iterdir())
    head = max(name.partition("_")[0] for name in names if name[0].isdigit())
    versioned = inspect(connection).has_table("alembic_version")
    return versioned and connection.scalar(text("SELECT version_num FROM alembic_version")) == head


def upgrade(connection: Connection, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(files("app.migrations")).replace("%", "%%"))
    command.upgrade(config, revision)


def upsert(db: Db, table: type[Base]) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that can take an ON CONFLICT clause."""
    return sqlite.insert(table) if db.get_bind().dialect.name == "sqlite" else postgresql.insert(table)


def insert_all(db: Db, records: Sequence[Base]) -> None:
    """Of one table, with all their values set. It is one statement, and several times faster than adding them."""
    if records:
        table = table_of(type(records[0]))
        db.execute(insert(table), [{name: vars(one).get(name) for name in table.c.keys()} for one in records])  # noqa: SIM118


def leave_no_trace(db: Db) -> None:
    """After the commit, empty SQLite's write-ahead log of what was deleted, unless a reader holds it for a second."""
    url = db.get_bind().engine.url

    def empty_log(_: Db) -> None:
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(str(url.database), timeout=1)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    if url.get_backend_name() == "sqlite":
        event.listen(db, "after_commit", empty_log)


def _from_json(text: str | bytes) -> object:
    """Pydantic's reader takes half the time, but refuses a lone surrogate, which the writer lets through."""
    try:
        return from_json(text)
    except ValueError:
        return json.loads(text)


_PATIENCE = {"connect_timeout": 10, "tcp_user_timeout": 30_000}
"""With these, a host that has gone silent gives an error, where a request would wait for minutes."""
_POOL = {"pool_size": 16, "max_overflow": 6, "pool_use_lifo": True}
"""Four workers stay within PostgreSQL's default of 100. The connection last used has its statements prepared."""
_OPTIONS = {"hide_parameters": True, "json_deserializer": _from_json, **_POOL}


def _engine(address: str) -> Engine:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = make_url("unreadable://")
    if url.get_backend_name() in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
        patience = {name: value for name, value in _PATIENCE.items() if name not in url.query}
        return create_engine(url, connect_args=patience, pool_pre_ping=True, **_OPTIONS)
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise InvalidError(
            "ASCERTAIN_DATABASE_URL must look like sqlite:///ascertain.db or postgresql://user@host/name."
        )
    # With this isolation level the driver sends BEGIN IMMEDIATE before the first write, and nothing before.
    connect = {"isolation_level": "IMMEDIATE", "timeout": 30}
    engine = create_engine(url, connect_args=connect, **_OPTIONS)

    @event.listens_for(engine, "connect")
    def make_durable(connection: sqlite3.Connection, _: object) -> None:
        connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON")
        connection.execute("PRAGMA secure_delete=ON")

    return engine


def _queue_writers(sessions: sessionmaker[Session]) -> None:
    """Have this process's writers wait on one lock: SQLite's own busy wait sleeps, and starves some."""
    turn = threading.Lock()

    @event.listens_for(sessions, "before_flush")
    def take_turn(db: Session, *_: object) -> None:
        if "writing" not in db.info:
            db.info["writing"] = turn.acquire()

    @event.listens_for(sessions, "do_orm_execute")
    def take_turn_to_write(statement: ORMExecuteState) -> None:
        if statement.is_insert or statement.is_update or statement.is_delete:
            take_turn(statement.session)

    @event.listens_for(sessions, "after_transaction_end")
    def end_turn(db: Session, transaction: SessionTransaction) -> None:
        if transaction.parent is None and db.info.pop("writing", False):
            turn.release()
