"""What a handler can ask for in its signature."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, Query, Request
from fastapi.concurrency import contextmanager_in_threadpool

from app.database import CONNECTIONS, Database, Db
from app.paging import Window
from app.settings import Settings


async def _transaction(request: Request) -> AsyncIterator[Db]:
    async with contextmanager_in_threadpool(request.app.state.database.transaction()) as db:
        yield db


async def _database(request: Request) -> Database:
    database: Database = request.app.state.database
    return database


async def _settings(request: Request) -> Settings:
    settings: Settings = request.app.state.settings
    return settings


Cursor = Annotated[str | None, Query(description="`next_cursor` of the page before.")]


async def _window(
    cursor: Cursor = None, limit: Annotated[int, Query(ge=1, le=200, description="The most on a page.")] = 50
) -> Window:
    return Window(cursor, limit)


# Committed before the reply is sent. Requests beyond their share wait here, holding no thread: were they to wait
# for a connection inside one, they could use up the threads that the connections' holders need to finish.
Transaction = Annotated[Db, Depends(_transaction, scope="function", max_concurrency=CONNECTIONS)]
# For work outside the request's own transaction, such as rows that are read while the reply is sent.
Storage = Annotated[Database, Depends(_database)]
Configuration = Annotated[Settings, Depends(_settings)]
Paging = Annotated[Window, Depends(_window)]
