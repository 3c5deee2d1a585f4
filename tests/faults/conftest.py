"""Things that can be broken without harm to anything else: a PostgreSQL cluster and a receiver, each a test's own."""

import json
import os
import shutil
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest


def eventually(holds, seconds=90):
    until = time.monotonic() + seconds
    while not (found := holds()):
        assert time.monotonic() < until, "It did not happen."
        time.sleep(0.1)
    return found


def told(view):
    return {"step": view["step"], "item": view["next"][0]["item"], "outcome": int(view["step"] % 3 > 0)}


class Cluster:
    """Listens on a socket in its folder, and on no port. PostgreSQL will not run as root."""

    def __init__(self, programs, folder):
        self._programs, self._folder = programs, folder
        self._user = "postgres" if os.geteuid() == 0 else None
        self.url = f"postgresql://postgres@/postgres?host={folder}"
        if self._user:
            shutil.chown(folder, self._user)
        options = "--auth=trust --username=postgres --encoding=UTF8 --locale=C --no-sync --wal-segsize=1"
        self._run("initdb", *options.split())

    def _run(self, program, *arguments, check=True):
        command = [self._programs / program, "-D", self._folder, *arguments]
        subprocess.run(command, user=self._user, cwd="/", check=check, capture_output=True)

    def start(self):
        options = f"-c listen_addresses='' -c fsync=off -k {self._folder}"
        self._run("pg_ctl", "-w", "-l", f"{self._folder}/log", "-o", options, "start")

    def stop(self, mode="immediate", check=True):
        self._run("pg_ctl", "-w", "-m", mode, "stop", check=check)

    def cap_files(self, size):
        """None of its processes can then write beyond this size in a file. Each piece of its log is 1 MB."""
        parent = psutil.Process(int(Path(self._folder, "postmaster.pid").read_text().split()[0]))

        def cap(process, check):
            command = ["prlimit", f"--pid={process.pid}", f"--fsize={size}:"]
            subprocess.run(command, user=self._user, cwd="/", check=check, capture_output=True)

        cap(parent, check=True)
        for child in parent.children():
            cap(child, check=False)  # It may have ended.


@pytest.fixture
def cluster():
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
        pytest.skip("needs PostgreSQL's programs: put initdb on PATH")
    with TemporaryDirectory() as folder:
        own = Cluster(Path(initdb).resolve().parent, folder)
        try:
            own.start()
            yield own
        finally:
            own.stop(check=False)


@pytest.fixture
def receiver(monkeypatch):
    """Has a `url`, and the `events` posted to it. Ask for it before starting a server."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.events.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    monkeypatch.setenv("ASCERTAIN_ALLOWED_NETWORKS", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.events = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
