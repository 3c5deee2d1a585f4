"""Calibration beside R's CDM, in one run: `python -m benchmarks.calibration`. It prints a Markdown table."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, get_args

import numpy as np

from app.calibration.fitting import calibrate
from app.calibration.results import Density, ItemModel, Options
from app.files.responses import Recorded
from app.files.writing import csv_text
from app.instruments.instrument import Instrument
from app.instruments.reading import read_instrument
from app.instruments.studies import read_recorded
from benchmarks.timing import DATA, Row

RSCRIPT = shutil.which(os.environ.get("ASCERTAIN_RSCRIPT", "Rscript"))
CDM_SECONDS = 30
NEAR = 0.01
BLOCKS, BLOCKS_A_BOOKLET = 20, 3
PUBLISHED: dict[str, list[ItemModel]] = {
    "ecpe": ["dina", "dino", "gdina"],
    "fraction_subtraction": ["dina", "dino", "gdina"],
    "probability": ["dina", "dino", "gdina"],
    "timss2007_g4": ["dina"],
    "synthetic_large": ["dina"],
}


class Fit(NamedTuple):
    loglik: float
    seconds: float

    def __str__(self) -> str:
        return f"{self.loglik:.3f} | {self.seconds:.3f}"


def write_booklets(folder: Path, skills: int, items: int, people: int) -> Path:
    """DINA responses on correlated skills. Each person has 3 neighbouring blocks of 20, so 85% are missing."""
    generator = np.random.default_rng(skills)
    needs = np.array([generator.permutation(skills) <= item % 3 for item in range(items)])
    has = generator.normal(size=(people, 1)) + generator.normal(size=(people, skills)) > 0
    guess, slip = generator.uniform(0.05, 0.25, (2, items))
    right = generator.random((people, items)) < np.where(~has @ needs.T, guess, 1 - slip)
    given = (np.arange(items) * BLOCKS // items - np.arange(people)[:, None]) % BLOCKS < BLOCKS_A_BOOKLET
    names = [f"q{item}" for item in range(items)]
    heading = ["item", *(f"s{skill}" for skill in range(skills))]
    folder.mkdir()
    (folder / "q_matrix.csv").write_text(csv_text([heading, *np.column_stack([names, needs.astype(int)]).tolist()]))
    (folder / "responses.csv").write_text(csv_text([names, *np.where(given, np.where(right, "1", "0"), "").tolist()]))
    return folder


def _fit(instrument: Instrument, recorded: Recorded, options: Options) -> Fit:
    """A quick fit is made again, so that what a first call loads is not timed."""
    for _ in range(2):
        started = time.process_time()
        loglik = calibrate(instrument, recorded, options).calibration.loglik
        if (seconds := time.process_time() - started) > 1:
            break
    return Fit(loglik, seconds)


def ours(folder: Path, model: ItemModel) -> Fit:
    instrument = read_instrument("q_matrix.csv", (folder / "q_matrix.csv").read_bytes())
    recorded = read_recorded(instrument, "responses.csv", (folder / "responses.csv").read_bytes())
    return _fit(instrument, recorded, Options(model=model))


def cdm(folder: Path, model: ItemModel, loglik: float) -> list[Fit]:
    """At its defaults, and then taken to within `NEAR` of this log-likelihood: those that end in time."""
    if not RSCRIPT:
        return []
    files = Path(__file__).with_suffix(".R"), folder / "q_matrix.csv", folder / "responses.csv"
    try:
        ran = subprocess.run([RSCRIPT, *files, model, str(loglik - NEAR)], stdout=subprocess.PIPE, timeout=CDM_SECONDS)
        printed = ran.stdout
    except subprocess.TimeoutExpired as stopped:
        printed = stopped.stdout or b""
    return [Fit(*map(float, line)) for line in re.findall(rb"fitted (\S+) (\S+)", printed)]


def mixed(skills: int, items: int, people: int, density: Density) -> Fit:
    """A third of the items each are right or wrong, have four categories, and have a score."""
    generator = np.random.default_rng(skills)
    needs = np.array([generator.permutation(skills) <= item // 3 % 2 for item in range(items)])
    has = generator.normal(size=(people, 1)) + generator.normal(size=(people, skills)) > 0
    chance, kind = np.where(~has @ needs.T, 0.25, 0.8), np.arange(items) % 3
    outcomes = np.where(
        kind == 2, generator.normal(30 + 40 * chance, 12).clip(0, 100), generator.binomial(1 + 2 * kind, chance)
    )
    heading = ["item", *(f"s{skill}" for skill in range(skills)), "categories", "min", "max", "better"]
    about: list[list[object]] = [[], ["0 to 3"], ["", 0, 100, "higher"]]
    rows = [[f"q{item}", *needs[item].astype(int).tolist(), *about[item % 3]] for item in range(items)]
    instrument = read_instrument("q_matrix.csv", csv_text([heading, *rows]).encode())
    recorded = Recorded(list(map(str, range(people))), outcomes, np.zeros(outcomes.shape, np.bool_), [])
    return _fit(instrument, recorded, Options(density=density))


def problems(scratch: Path) -> Iterator[tuple[Path, ItemModel]]:
    if DATA:
        yield from ((DATA / "skills" / name, model) for name, models in PUBLISHED.items() for model in models)
    for skills, items, people in [(5, 100, 4000), (8, 200, 10_000)]:
        yield write_booklets(scratch / f"booklets, {skills} x {items} x {people:,}", skills, items, people), "dina"


def run() -> Iterator[Row]:
    """The part of this that is in the table of all benchmarks."""
    with TemporaryDirectory() as scratch:
        small = [write_booklets(Path(scratch) / "booklets, 5 x 100 x 4,000", 5, 100, 4000)]
        small += [DATA / "skills" / name for name in ("ecpe", "fraction_subtraction")] if DATA else []
        large = [DATA / "skills" / name for name in ("timss2007_g4", "synthetic_large")] if DATA else []
        for folder in small + large:
            loglik, seconds = ours(folder, "dina")
            remark, fits = (
                f"CPU time; log-likelihood {loglik:.3f}",
                cdm(folder, "dina", loglik) if folder in small else [],
            )
            for peer, how in zip(fits, ("CDM in this run at its defaults", "CDM taken as far as ours"), strict=False):
                remark += f"; {peer.seconds / seconds:.1f}x {how} ({peer.seconds:.2f} s, {peer.loglik:.3f})"
            yield Row(f"Calibration, DINA, {folder.name}", seconds, remark)


def main() -> None:
    if not RSCRIPT:
        print("CDM is skipped: put Rscript on the PATH, or name it in ASCERTAIN_RSCRIPT.")
    if not DATA:
        print("The published data are skipped: set ASCERTAIN_DATA to their folder.")
    print("| Data | Model | Log-likelihood | CPU s | CDM's log-likelihood | CDM's CPU s | CDM's CPU s to reach ours |")
    print("|---|---|--:|--:|--:|--:|--:|")
    with TemporaryDirectory() as scratch:
        for folder, model in problems(Path(scratch)):
            own = ours(folder, model)
            fits = cdm(folder, model, own.loglik)
            default, further = fits[0] if fits else "|", f"{fits[1].seconds:.3f}" if fits[1:] else ""
            print(f"| {folder.name} | {model} | {own} | {default} | {further} |", flush=True)
    for (skills, items, people), density in product([(4, 18, 1000), (8, 60, 10_000)], get_args(Density)):
        print(f"| mixed, {skills} x {items} x {people:,} | {density} | {mixed(skills, items, people, density)} | | | |")


if __name__ == "__main__":
    main()
