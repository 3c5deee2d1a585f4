"""The engine on networks: one posterior with the ranking of every finding, and whole cases."""

from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.resources import files
from itertools import accumulate
from multiprocessing import get_context
from statistics import fmean, median

import numpy as np

from app.instruments import studies
from app.instruments.documents import parse
from app.instruments.instrument import Instrument
from app.instruments.reading import read_instrument
from benchmarks.memory import peak
from benchmarks.network_peers import beside
from benchmarks.network_samples import Span, misled, patients, random_network, read_folder, replayed
from benchmarks.timing import DATA, Row, timed, timed_list
from core.arrays import Floats
from core.progress import Progress, Response, seeds_for

CASES, NEGATIVES = 9, 10


def large(priors: Span) -> Instrument:
    return Instrument(parse(random_network(600, 4000, 10, (0.05, 0.9), priors, 0.01)))


def cases(instrument: Instrument, positives: int, *, at_random: bool) -> list[list[Response]]:
    """Findings of simulated patients, pooled until there are enough, or else findings taken at random."""
    generator, findings = np.random.default_rng(positives), len(instrument.items)
    drawn = iter(patients(instrument.model, CASES * 10, 1, seed=0)[1][:, :findings])
    outcomes = [next(row for row in accumulate(drawn, np.maximum) if row.sum() >= positives) for _ in range(CASES)]

    def some(row: Floats, outcome: int, count: int) -> list[Response]:
        return [(item, outcome) for item in generator.choice(np.flatnonzero(row == outcome), count, False).tolist()]

    rows = [row[generator.permutation(findings)] for row in outcomes] if at_random else outcomes
    return [some(row, 1, positives) + some(row, 0, NEGATIVES) for row in rows]


def step(instrument: Instrument, responses: list[Response]) -> bool:
    """From the prior to the advice, at default settings. Whether inference was exact."""
    progress = Progress.start(instrument.model).after(*responses)
    instrument.engine(instrument.strategy).ask(progress, seeds_for(0))
    return progress.belief.exact


def _steps(name: str, load: Callable[[], Instrument], positives: int, at_random: bool) -> Row:
    instrument = load()
    told = cases(instrument, positives, at_random=at_random)
    step(instrument, told[0])
    exact, times = zip(*(timed(partial(step, instrument, responses)) for responses in told), strict=True)
    return Row(
        f"Posterior and ranking, {name}, {positives} positives{' at random' * at_random}",
        median(times),
        f"slowest {max(times) * 1e3:,.0f} ms; {sum(exact)} of {len(exact)} exact",
        peak(),
    )


def _alone(name: str, load: Callable[[], Instrument], positives: int, at_random: bool = False) -> Row:
    """In a process of its own, so that the peak of memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_steps, name, load, positives, at_random).result()


def _beside(name: str, instrument: Instrument, *peers: str) -> Iterator[Row]:
    return beside(f"{name}, 5 positives", instrument, cases(instrument, 5, at_random=False), peers)


def run() -> Iterator[Row]:
    yield _alone("600 x 4,000, priors 0.01", partial(large, (0.01, 0.01)), 5)
    for priors in [(0.002, 0.002), (0.05, 0.05), (0.002, 0.05)]:
        yield _alone(f"600 x 4,000, priors {' to '.join(map(str, sorted(set(priors))))}", partial(large, priors), 10)
    yield _alone("600 x 4,000, priors 0.01", partial(large, (0.01, 0.01)), 10, at_random=True)
    small = Instrument(parse(random_network(100, 200, 5, (0.05, 0.9), (0.01, 0.01), 0.01)))
    yield from _beside("100 x 200", small, "pyAgrum", "pgmpy", "PGMax")
    yield from _beside("600 x 4,000", large((0.01, 0.01)), "PGMax")
    chest = read_instrument("chest.json", (files("app.examples") / "chest.json").read_bytes())
    trials, seconds = timed_list(studies.simulate(chest, chest.strategy, 50, seed=0))
    yield Row("Simulation, chest example", seconds / sum(trial.run.length for trial in trials), "for each item given")
    if not DATA:
        return
    for name in ("hkg", "symcat"):
        load = partial(read_folder, DATA / "networks" / name)
        yield from (_alone(name, load, positives) for positives in (5, 25))
        yield from _beside(name, load(), "PGMax")
    ddxplus, recorded = read_folder(DATA / "networks/ddxplus", exclusive=True), DATA / "networks/ddxplus/cases.jsonl"
    (trials, right), seconds = timed(partial(replayed, ddxplus, recorded))
    yield Row(
        "Replay, DDXPlus",
        seconds,
        f"{len(trials):,} cases, {right:.1%} right in {fmean(trial.run.length for trial in trials):.2f} questions; "
        "BED, in another run on the first 1,000: 94.3% in 7.6",
    )
    share, seconds = timed(partial(misled, ddxplus, recorded))
    yield Row("Replay, DDXPlus, the true condition off the list", seconds, f"{share:.1%} state another at 0.95")
