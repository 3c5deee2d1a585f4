import json
import multiprocessing
import os
import socket
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest
from distributed import LocalCluster

from app.errors import AscertainError
from app.studies import workers
from app.studies.workers import Workers
from tests import samples


@pytest.fixture(scope="module")
def cluster():
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=quiet
    ) as running:
        yield running


@pytest.fixture
def run(command, tmp_path):
    path = tmp_path / "i.json"
    path.write_text(json.dumps(samples.skills("abc", ["a", "b", "c", "ab", "bc"] * 2, 0.2, 0.1, cost=0.013)))
    return lambda name, *options: command.json(name, path, "--seed", 5, *options) | {"seconds": 0}


def test_a_study_is_the_same_in_one_process_in_several_and_on_a_cluster(run, cluster):
    study = "study", "-n", 1100, "--against", "random"
    alone = run(*study, "--workers", 1)
    assert run(*study, "--workers", 2) == alone
    before = cluster.scheduler.n_tasks
    assert run(*study, "--scheduler", cluster.scheduler_address) == alone
    assert cluster.scheduler.n_tasks - before == 5


def test_simulate_and_replay_are_the_same_on_a_cluster(run, cluster, tmp_path):
    (tmp_path / "r.csv").write_text("q0,q1,q2\n" + "1,0,1\n0,,1\n1,1,1\n" * 400)
    for arguments in (["simulate", "-n", 2500], ["replay", tmp_path / "r.csv", "--select", "random"]):
        assert run(*arguments, "--scheduler", cluster.scheduler_address) == run(*arguments, "--workers", 1)


def test_a_scheduler_that_cannot_be_had_is_explained(monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        there = Workers(scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(AscertainError, match="No Dask scheduler can be reached"):
            list(there.map(abs, [1]))
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(AscertainError, match="not installed"):
            list(there.map(abs, [1]))


def test_only_long_work_starts_processes(monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 2)
    before = len(multiprocessing.active_children())
    for worth, spread in ((1e9, False), (0, True)):
        monkeypatch.setattr(workers, "_WORTH_A_POOL", worth)
        seen = [(result, len(multiprocessing.active_children())) for result in Workers().map(abs, range(-20, 0))]
        assert [result for result, _ in seen] == list(range(20, 0, -1))
        assert (seen[-1][1] > before) == spread


def test_work_that_is_given_up_leaves_no_process():
    before = set(multiprocessing.active_children())
    with closing(Workers(2).map(time.sleep, [0, 600, 600, 600])) as results:
        next(results)
        assert set(multiprocessing.active_children()) > before
    assert set(multiprocessing.active_children()) == before


def test_a_worker_that_dies_is_explained():
    with pytest.raises(AscertainError, match="ended early"):
        list(Workers(2).map(os._exit, [1, 1]))


def test_killing_the_parent_ends_its_workers():
    script = (
        "import time; from app.studies.workers import Workers\n"
        "for _ in Workers(2).map(time.sleep, [0, 600, 600]): print(flush=True)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children()
        parent.kill()
        assert len(children) >= 2
        assert parent.communicate(timeout=30)[0] == b""  # The pipe ends only when no worker holds it.
