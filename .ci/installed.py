"""Run a session on an installed Ascertain, from an empty folder, with the standard library alone."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from urllib.error import URLError
from urllib.request import Request, urlopen

os.environ["ASCERTAIN_DATABASE_URL"] = "sqlite:///installed.db"
ascertain = Path(sys.executable).with_name("ascertain")
key = json.loads(subprocess.check_output([ascertain, "keys", "create", "ci", "--json"]))["key"]


def call(url, body=None):
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    return json.load(urlopen(Request(url, None if body is None else json.dumps(body).encode(), headers)))


with subprocess.Popen([ascertain, "serve", "--demo", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
    try:
        origin = server.stdout.readline().split()[-1]
        for _ in range(300):
            try:
                call(f"{origin}/healthz")
                break
            except URLError:
                time.sleep(0.1)
        api = f"{origin}/api/v1"
        [fractions] = [
            found for found in call(f"{api}/instruments")["items"] if found["title"] == "Fraction subtraction"
        ]
        view = call(f"{api}/sessions", {"instrument": fractions["id"]})
        assert b"Question 1" in urlopen(view["link"]).read()
        assert b"--accent" in urlopen(f"{origin}/static/css/site.css").read()
        while not view["done"]:
            told = {"step": view["step"], "item": view["next"][0]["item"], "outcome": 1}
            view = call(f"{api}/sessions/{view['id']}/responses", told)
        decision = call(f"{api}/sessions/{view['id']}/close", {})["decision"]
        assert len(decision["state"]) == 8, decision
        print(f"The installed wheel ran a session of {view['step']} items.")
    finally:
        server.terminate()
