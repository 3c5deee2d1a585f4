"""Networks and patients for the benchmarks and tests."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from app.instruments import studies
from app.instruments.documents import parse
from app.instruments.instrument import Instrument
from app.instruments.reading import read_files
from core.arrays import Bools, Floats
from core.belief import Model
from core.network.model import RULED_IN
from core.progress import seeds_for
from core.simulation import Trial

Span = tuple[float, float]


def random_network(
    conditions: int, findings: int, parents: int, links: Span, priors: Span, leak: float, seed: int = 0
) -> dict[str, Any]:
    """Links and priors are uniform over their spans."""
    generator = np.random.default_rng(seed)
    names = [f"c{number}" for number in range(conditions)]
    return {
        "kind": "network",
        "title": "Random",
        "conditions": [{"id": name, "prior": generator.uniform(*priors)} for name in names],
        "items": [
            {
                "id": f"f{number}",
                "leak": leak,
                "links": {names[c]: generator.uniform(*links) for c in generator.choice(conditions, parents, False)},
            }
            for number in range(findings)
        ],
    }


def read_folder(folder: Path, *, exclusive: bool = False) -> Instrument:
    return read_files(folder.name, {file.name: file.read_bytes() for file in folder.glob("*.csv")}, exclusive=exclusive)


def patients(model: Model, count: int, least: int, seed: int) -> tuple[Bools, Floats]:
    """Drawn from the prior until each has `least` conditions or more: their conditions, and every finding's outcome."""
    prior, generator = model.prior(), np.random.default_rng(seed)
    items, states = prior.candidates().items, []
    for own in seeds_for(seed, 100 * count):
        if (state := prior.draw(own[None])[0]).sum() >= least:
            states.append(state)
        if len(states) == count:
            break
    outcomes = [
        model.respond(state.repeat(len(items), axis=0), items, generator.random(len(items))) for state in states
    ]
    return np.vstack(states)[:, :-1], np.array(outcomes)


def replayed(instrument: Instrument, cases: Path) -> tuple[list[Trial], float]:
    """At default settings, with what a case does not list absent: the trials, and the share that are right."""
    recorded = studies.read_recorded(instrument, cases.name, cases.read_bytes(), missing_absent=True)
    trials = list(studies.replay(instrument, instrument.strategy, recorded, seed=0))
    return trials, studies.against_truth(instrument, trials, recorded.truth or [])["accuracy"]


def misled(instrument: Instrument, cases: Path) -> float:
    """The share of cases that end with a condition stated at 0.95, when their true one is taken off the list."""
    recorded = studies.read_recorded(instrument, cases.name, cases.read_bytes(), missing_absent=True)
    truth, stated = np.array([name for [name] in recorded.truth or []]), 0
    for name in np.unique(truth).tolist():
        document = instrument.document.model_dump(exclude_none=True)
        document["conditions"] = [condition for condition in document["conditions"] if condition["id"] != name]
        for item in document["items"]:
            item["links"].pop(name, None)
        lacking, own = Instrument(parse(document)), truth == name
        some = replace(recorded, outcomes=recorded.outcomes[own], presenting=recorded.presenting[own])
        decisions = (trial.run.decision for trial in studies.replay(lacking, lacking.strategy, some, seed=0))
        stated += sum(bool(label.holds) and probability >= RULED_IN for label, probability in decisions)
    return stated / len(truth)
