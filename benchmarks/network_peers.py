"""One posterior beside the libraries that are installed for the Python that `ASCERTAIN_PEERS_PYTHON` names."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence

import numpy as np

from app.instruments.instrument import Instrument
from benchmarks.network_solvers import Problem
from benchmarks.timing import Row, warm_median
from core.arrays import Floats
from core.network.model import NetworkModel
from core.progress import Progress, Response

PYTHON = os.environ.get("ASCERTAIN_PEERS_PYTHON", sys.executable)


def beside(name: str, instrument: Instrument, cases: Sequence[list[Response]], peers: Sequence[str]) -> Iterator[Row]:
    """A row for each peer. Ours is timed again after each, as times drift."""
    model = instrument.model
    assert isinstance(model, NetworkModel)
    problem = json.dumps(_problem(model, cases))

    def ours(told: list[Response]) -> Floats:
        return np.asarray(Progress.start(model).after(*told).belief.marginals()[0])

    for peer in peers:
        command = [PYTHON, "-m", "benchmarks.network_solvers", peer]
        ran = subprocess.run(command, input=problem, capture_output=True, text=True, check=False)
        found, own = warm_median(ours, cases)
        if ran.returncode:
            remark = f"{peer} failed: {' '.join(ran.stderr.split())[-80:]}"
        elif not ran.stdout:
            remark = f"{peer} is not installed"
        else:
            theirs, seconds = json.loads(ran.stdout.splitlines()[-1])
            gaps = abs(np.array(found) - theirs).max(axis=1)
            remark = (
                f"{seconds / own:.1f}x {peer} in this run ({seconds * 1e3:.3g} ms), "
                f"which is off by {np.median(gaps):.1g}, at worst {gaps.max():.1g}"
            )
        yield Row(f"Posterior, {name}", own, remark)


def _problem(model: NetworkModel, cases: Sequence[list[Response]]) -> Problem:
    network = model.network
    columns = network.links.T.tolil()
    links = [list(zip(*column, strict=True)) for column in zip(columns.rows, columns.data, strict=True)]
    told = [[(item, int(outcome or 0)) for item, outcome in case] for case in cases]
    return Problem(network.priors.tolist(), network.leaks.tolist(), links, told)
