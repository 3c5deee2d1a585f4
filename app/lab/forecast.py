"""What a batch is likely to cost and to find, by simulating it. A job, which shows its figures as they firm up."""

import math
import time
from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import BaseModel, Field

from app.accounts.actor import Actor
from app.database import Database, Db
from app.instruments.instrument import Instrument
from app.jobs import service as jobs
from app.jobs.attempts import JobAttempt
from app.jobs.tables import Job
from app.lab.setup import Setup
from app.wording import percent
from core import intervals
from core.pooling import simulation
from core.pooling.batch import Batch
from core.pooling.calls import Call
from core.pooling.simulation import BatchRun

SPECIMENS, SECONDS = 50_000, 15
"""The simulation ends at whichever comes first."""
_FEWEST, _MOST = 5, 5000
_MANY_UNRESOLVED, _LITTLE_SAVED = 0.05, 0.9


class Estimate(BaseModel):
    """With its 95% interval."""

    value: float
    low: float
    high: float


class Usual(BaseModel):
    """A fixed scheme, worked out exactly at the batch's mean risk."""

    pool: int
    assays: float
    sensitivity: float


class Forecast(BaseModel):
    batches: int = Field(description="How many were simulated.")
    assays: Estimate
    rounds: Estimate
    most_rounds: int = Field(description="19 of 20 batches take no more.")
    sensitivity: Estimate | None = Field(description="The share of positives not called negative; null if none came.")
    unresolved: Estimate = Field(description="The share of specimens.")
    individual: Usual
    dorfman: Usual
    warnings: list[str]


def submit(db: Db, actor: Actor, setup: Setup) -> Job:
    """The setup is kept with the result, so that the batch can be started however the job ends."""
    job = jobs.submit(db, actor, "forecast", setup.instrument().document.title, setup.model_dump())
    job.result = {"setup": setup.model_dump(), "forecast": None}
    return job


def find(db: Db, actor: Actor, job_id: str) -> tuple[Job, Setup, Forecast | None]:
    job = jobs.find(db, actor, job_id, "forecast")
    assert job.result
    found = job.result["forecast"]
    return job, Setup.model_validate(job.result["setup"]), Forecast.model_validate(found) if found else None


def run(database: Database, attempt: JobAttempt) -> None:
    _, request, _ = attempt.job(database)
    for share, found in forecasts(Setup.model_validate(request).instrument()):
        result = {"setup": request, "forecast": found.model_dump()}
        with database.transaction() as db:
            if share == 1:
                attempt.finish(db, result)
            elif not attempt.set(db, progress=share, result=result):
                return


def forecasts(instrument: Instrument) -> Iterator[tuple[float, Forecast]]:
    """One about every second, with the share of the work done."""
    assert instrument.pooling
    batch, runs = instrument.pooling.batch, []
    count = min(math.ceil(SPECIMENS / len(batch.priors)), _MOST)
    started = shown = time.monotonic()
    for one in simulation.simulate(batch, instrument.procedure(instrument.strategy), max(count, _FEWEST), 0):
        runs.append(one)
        share = max(len(runs) / count, (time.monotonic() - started) / SECONDS)
        if len(runs) >= _FEWEST and share >= 1:
            break
        if len(runs) >= _FEWEST and time.monotonic() - shown > 1:
            yield share, _summary(batch, runs)
            shown = time.monotonic()
    yield 1, _summary(batch, runs)


def _summary(batch: Batch, runs: Sequence[BatchRun]) -> Forecast:
    size, rounds = len(batch.priors), [one.rounds for one in runs]
    calls, truth = np.array([one.calls for one in runs]), np.array([one.truth for one in runs])
    caught, positives = int((calls[truth] != Call.NEGATIVE).sum()), int(truth.sum())
    # Specimens are left unresolved in groups, so the batch is the unit of this interval.
    assays, unresolved = _mean([one.pools for one in runs]), _mean((calls == Call.UNRESOLVED).mean(axis=1).tolist())
    assay = batch.assay._replace(max_pool=min(batch.assay.max_pool, size))
    individual, dorfman = (
        Usual(pool=scheme.pool, assays=scheme.assays * size, sensitivity=scheme.sensitivity)
        for scheme in (simulation.individually(assay), simulation.dorfman(assay, float(batch.priors.mean())))
    )
    warnings = []
    if unresolved.value > _MANY_UNRESOLVED:
        warnings.append(
            f"These limits leave many specimens unresolved: about {percent(unresolved.value)}. "
            "Allow more rounds or aliquots, or choose economy."
        )
    if assays.value + unresolved.value * size > _LITTLE_SAVED * size:
        warnings.append(
            "Pooling does not pay here. With a test for each unresolved specimen, it takes about as many assays as "
            "testing each alone, or more."
        )
    return Forecast(
        batches=len(runs),
        assays=assays,
        rounds=_mean(rounds),
        most_rounds=int(intervals.quantile(np.bincount(rounds), 0.95).value),
        sensitivity=Estimate(**intervals.share(caught, positives)._asdict()) if positives else None,
        unresolved=unresolved,
        individual=individual,
        dorfman=dorfman,
        warnings=warnings,
    )


def _mean(values: Sequence[float]) -> Estimate:
    return Estimate(**intervals.mean(sum(values), sum(value**2 for value in values), len(values), 0)._asdict())
