"""A real server in a process of its own, on loopback, for benchmarks and end-to-end tests."""

import json
import os
import re
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

import httpx2
from sqlalchemy import create_engine, make_url, text

_COMMAND = [sys.executable, "-m", "app.cli"]


@dataclass(frozen=True)
class Server:
    url: str
    first_link: str
    environment: dict[str, str]
    process: subprocess.Popen[str]

    @property
    def port(self) -> str:
        return self.url.rpartition(":")[2]

    def api(self) -> httpx2.Client:
        made = subprocess.check_output([*_COMMAND, "keys", "create", "script", "--json"], env=self.environment)
        headers = {"Authorization": f"Bearer {json.loads(made)['key']}"}
        return httpx2.Client(base_url=f"{self.url}/api/v1", headers=headers, trust_env=False, timeout=60)


@contextmanager
def serving(database_url: str, *options: str, log: IO[str] | None = None) -> Iterator[Server]:
    """Start `ascertain serve` on a database with no administrator yet, and wait until it answers."""
    environment = os.environ | {"ASCERTAIN_DATABASE_URL": database_url, "ASCERTAIN_PUBLIC_URL": ""}
    arguments = [*_COMMAND, "serve", "--port", "0", *options]
    with subprocess.Popen(arguments, env=environment, stdout=subprocess.PIPE, stderr=log, text=True) as process:
        try:
            link = next(filter(None, (re.search(r"(\S+)/join/\S+", line) for line in process.stdout or ())))
            wait_for(link[1])
            yield Server(link[1], link[0], environment, process)
        finally:
            process.terminate()


@contextmanager
def empty_schema(address: str) -> Iterator[str]:
    """The URL of a new schema in this PostgreSQL database, which is dropped afterwards."""
    url, schema = make_url(address), f"test_{secrets.token_hex(6)}"
    engine = create_engine(url, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.execute(text(f"CREATE SCHEMA {schema}"))
        try:
            yield url.update_query_dict({"options": f"-csearch_path={schema}"}).render_as_string(False)
        finally:
            connection.execute(text(f"DROP SCHEMA {schema} CASCADE"))
    engine.dispose()


def wait_for(url: str) -> None:
    with httpx2.Client(trust_env=False) as client:
        for _ in range(1200):
            try:
                client.get(f"{url}/healthz").raise_for_status()
                return
            except httpx2.TransportError:
                time.sleep(0.05)
    raise TimeoutError(f"The server at {url} did not start.")
