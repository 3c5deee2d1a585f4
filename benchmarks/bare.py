"""The least that a durable answer could cost on this stack: a route with one insert. `benchmarks.load` serves it."""

import sys

from fastapi import FastAPI
from sqlalchemy import Column, Integer, MetaData, Table, insert

from app.cli.serve import usual_workers
from app.cli.workers import keep_serving, listeners
from app.database import Database
from app.settings import Settings

ROWS = Table("bare", MetaData(), Column("step", Integer))


def create_app() -> FastAPI:
    app, database = FastAPI(), Database(Settings().database_url)

    @app.post("/")
    def add(step: int) -> dict[str, int]:
        with database.transaction() as db:
            db.execute(insert(ROWS).values(step=step))
        return {"step": step}

    @app.get("/healthz")
    def healthz() -> None: ...

    return app


if __name__ == "__main__":
    keep_serving(create_app, listeners("127.0.0.1", int(sys.argv[1]), usual_workers()))
