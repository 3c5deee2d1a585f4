"""One posterior beside pyAgrum's exact inference, if that is installed."""

from collections.abc import Iterator, Sequence
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from statistics import median
from typing import Any

import numpy as np

from app.instruments.instrument import Instrument
from benchmarks.timing import Row, timed
from core.arrays import Floats
from core.progress import Progress, Response


def beside(name: str, instrument: Instrument, cases: Sequence[list[Response]]) -> Iterator[Row]:
    if not (instrument.network and find_spec("pyagrum")):
        return
    agrum: Any = import_module("pyagrum")
    network, findings = agrum.BayesNet(), list(instrument.items)
    for condition in instrument.network.conditions:
        network.cpt(network.add(condition.id, 2)).fillWith([1 - (condition.prior or 0), condition.prior])
    for finding in instrument.network.items:
        network.addNoisyORCompound(agrum.LabelizedVariable(finding.id, "", 2), finding.leak)
        for cause, link in finding.links.items():
            # pyAgrum's weight is the chance of the finding with that cause alone, the leak included.
            network.addWeightedArc(cause, finding.id, 1 - (1 - link) * (1 - (finding.leak or 0)))

    def theirs(told: list[Response]) -> Floats:
        inference = agrum.LazyPropagation(network)
        inference.setTargets(set(instrument.names))
        inference.setEvidence({findings[item]: int(outcome or 0) for item, outcome in told})
        return np.array([inference.posterior(condition)[1] for condition in instrument.names])

    def ours(told: list[Response]) -> Floats:
        return np.asarray(Progress.start(instrument.model).after(*told).belief.marginals()[0])

    (found, own), (peers, other) = (
        zip(*(timed(partial(way, told)) for told in cases), strict=True) for way in (ours, theirs)
    )
    gap = abs(np.array(found) - peers).max()
    remark = f"{median(other) / median(own):.1f}x pyAgrum in this run, from which it differs by {gap:.0e}"
    yield Row(f"Posterior, {name}", median(own), remark)
