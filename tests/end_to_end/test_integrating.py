import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.server import serving

GUIDE = (Path(__file__).parents[2] / "docs" / "integrating.md").read_text()


def blocks(language):
    return "\n".join(re.findall(rf"(?s)```{language}\n(.*?)```", GUIDE))


@pytest.mark.skipif(not all(map(shutil.which, ["bash", "curl", "jq"])), reason="needs bash, curl and jq")
def test_the_guide_runs_as_it_is_written(tmp_path):
    with serving(f"sqlite:///{tmp_path / 'guide.db'}") as server, server.api() as api:
        key = api.headers["Authorization"].split()[1]
        environment = server.environment | {"URL": server.url, "KEY": key, "NO_PROXY": "*", "no_proxy": "*"}

        def run(*command, typed=""):
            printed = subprocess.check_output(command, env=environment, input=typed, text=True, timeout=60)
            return printed.splitlines()

        link, report, instrument = run("bash", "-eo", "pipefail", "-c", blocks("sh") + "echo $INSTRUMENT")
        assert "What is" in api.get(link).text
        assert json.loads(report) == {"external_id": "s-1042", "status": "waiting", "headline": "Not enough evidence"}

        environment["INSTRUMENT"] = instrument
        printed = run(sys.executable, "-c", blocks("python"), typed="many\n17\n17\n")
        assert printed[-1] == "Has mastered 1 of 2 skills"
        [session] = api.get("/sessions", params={"external_id": "s-1043"}).json()["items"]
        assert session["status"] == "closed"
