"""The engine on skills: choosing the next item, and whole tests."""

import time
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from app.files.responses import read_responses
from app.instruments.documents import parse
from app.instruments.instrument import Instrument
from app.instruments.reading import read_instrument
from benchmarks.timing import DATA, Row, timed, timed_list
from core.belief import Model
from core.poset.selection import RULES
from core.progress import Progress, seeds_for
from core.simulation import replay, simulate
from core.stopping import Stopping
from core.strategy import Strategy

# cdcatR 1.0.7 with GDI, measured in another run on like hardware: it is in no registry that we install from.
CDCATR_LENGTHS = {"K5_J300": 10.4, "K8_J500": 16.9, "K12_J500": 27.8}
CDCATR_SECONDS = {8: 7.6e-3, 12: 98e-3}
GDI = Strategy(RULES["gdi"], Stopping(0.95, max_items=60))


def random_bank(skills: int, items: int) -> dict[str, Any]:
    """DINA items of one to three skills."""
    generator = np.random.default_rng(skills)
    names = [f"s{number}" for number in range(skills)]
    bank = [
        {
            "id": f"q{number}",
            "skills": generator.choice(names, generator.integers(1, 4), replace=False).tolist(),
            "guess": generator.uniform(0.05, 0.25),
            "slip": generator.uniform(0.05, 0.25),
        }
        for number in range(items)
    ]
    return {"kind": "skills", "title": "Random", "skills": [{"id": name} for name in names], "items": bank}


def steps(model: Model, strategy: Strategy, count: int) -> list[float]:
    """The time of each step of one live session: update the belief, then rank every item."""
    progress, seeds, times = Progress.start(model), seeds_for(0), []
    item = strategy.ask(progress, seeds).items[0, 0]
    for outcome in np.random.default_rng(0).integers(0, 2, count).tolist():
        started = time.perf_counter()
        progress = progress.after((item, outcome))
        item = strategy.ask(progress, seeds).items[0, 0]
        times.append(time.perf_counter() - started)
    return times


def run() -> Iterator[Row]:
    for skills, items in [(8, 500), (12, 500), (20, 500), (8, 5000)]:
        size = f"{skills} skills x {items} items"
        instrument, seconds = timed(Instrument(parse(random_bank(skills, items))).verified)
        yield Row(f"Load, {size}", seconds)
        times = steps(instrument.model, instrument.engine(instrument.strategy), 60)
        yield Row(f"Next item, default, {size}", median(times), f"slowest {max(times) * 1e3:.2f} ms")
        if skills < 20 and items == 500:
            times = steps(instrument.model, Strategy(RULES["gdi"], Stopping(0.95)), 60)
            yield Row(f"Next item, gdi, {size}", median(times), _beside_cdcatr(skills, median(times)))
            runs = [timed_list(simulate(instrument.model, GDI, 2000, seed)) for seed in range(5)]
            each = median(seconds / sum(trial.run.length for trial in trials) for trials, seconds in runs)
            yield Row(f"Simulation, gdi, {size}", each, f"for each item given; {_beside_cdcatr(skills, each)}")
    for name in ("fractions", "battery"):
        example = read_instrument("example.json", (files("app.examples") / f"{name}.json").read_bytes())
        trials, seconds = timed_list(simulate(example.model, example.engine(example.strategy), 1000, seed=0))
        each = seconds / sum(trial.run.length for trial in trials)
        yield Row(f"Simulation, default, {name} example", each, "for each item given")
    if DATA:
        yield from _replays(DATA / "banks")


def _replays(banks: Path) -> Iterator[Row]:
    for bank, length in CDCATR_LENGTHS.items():
        items_file, responses_file = banks / bank / "items.csv", banks / bank / "responses.csv"
        instrument = read_instrument(items_file.name, items_file.read_bytes())
        recorded = read_responses(responses_file.name, responses_file.read_bytes(), list(instrument.items))
        trials, seconds = timed_list(replay(instrument.model, GDI, recorded.outcomes, seed=0))
        mean = np.mean([trial.run.length for trial in trials])
        yield Row(f"Replay, gdi, {bank}", seconds, f"{len(trials)} tests of {mean:.2f} items; cdcatR {length}")


def _beside_cdcatr(skills: int, seconds: float) -> str:
    return f"{CDCATR_SECONDS[skills] / seconds:,.0f}x cdcatR"
