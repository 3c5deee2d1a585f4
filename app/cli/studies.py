"""Commands that run many tests: on simulated subjects, or on recorded responses."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from app.cli.common import AsJson, emit, progress_bar
from app.cli.inputs import Plan, content_of, takes_instrument, takes_plan
from app.errors import InvalidError
from app.studies import MAX_SUBJECTS
from app.wording import counted

if TYPE_CHECKING:
    from app.files.responses import Recorded
    from app.instruments.instrument import Instrument

PEOPLE_START = b"subject,items,decision,"

Responses = Annotated[
    Path, typer.Argument(metavar="RESPONSES", help="A table with a column for each item, or JSON Lines of cases.")
]
Missing = Annotated[
    Literal["unknown", "absent"], typer.Option(help="What an item is where a subject has no outcome for it.")
]
People = Annotated[
    Path | None, typer.Option(metavar="OUT.csv", help="Write each subject's decision and probabilities as a table.")
]
Processes = Annotated[
    int | None,
    typer.Option(min=1, max=1024, metavar="N", help="How many processes. By default one a core, if the work is long."),
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]

_FORMATS = {".csv", ".json", ".svg", ".xlsx", ".xls", ".png", ".jpg", ".pdf"}
UNCALIBRATED = "The instrument is uncalibrated, so these figures rest on assumed parameters. See `ascertain calibrate`."
_SHARES = {
    "agreement": "The decision is the same as from all recorded responses for",
    "accuracy": "The decision is the true state for",
    "first": "The truth ranks first for",
    "top10": "The truth is in the top ten for",
}


@takes_instrument
@takes_plan
def simulate(
    instrument: "Instrument",
    plan: Plan,
    subjects: Annotated[
        int,
        typer.Option("--subjects", "-n", min=1, max=MAX_SUBJECTS, metavar="N", help="How many subjects, or batches."),
    ] = 1000,
    prevalence_times: Annotated[
        float, typer.Option(metavar="K", help="In a batch, make the true prevalence this multiple of the assumed one.")
    ] = 1,
    workers: Processes = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Test subjects drawn from the prior: how long are their tests, and how often right?"""
    from app.studies import runs
    from app.studies.chunks import Cohort
    from app.studies.workers import Workers

    strategy, where = instrument.strategy_with(plan.choice), Workers(workers, scheduler)
    if instrument.pooling:
        from app.cli.batches import print_figures
        from app.studies import batches

        with progress_bar("Testing") as report:
            found = batches.simulate(instrument, strategy, subjects, plan.seed, prevalence_times, where, report)
        if as_json:
            return emit(found.model_dump() | {"strategy": strategy.model_dump()}, as_json, "")
        return print_figures(found)
    if prevalence_times != 1:
        raise InvalidError("--prevalence-times is only for a batch of specimens.")
    with progress_bar("Testing") as report:
        started = time.perf_counter()
        figures = runs.simulate(Cohort(instrument, subjects, plan.seed), strategy, where, report)
        seconds = time.perf_counter() - started
    return _report(instrument, figures | {"seconds": seconds, "strategy": strategy.model_dump()}, as_json)


@takes_instrument
@takes_plan
def replay(
    instrument: "Instrument",
    responses: Responses,
    plan: Plan,
    missing: Missing = "unknown",
    people: People = None,
    workers: Processes = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Give each recorded subject the adaptive test. With --json, list each one's decision."""
    from app.calibration.people import from_runs
    from app.instruments import studies
    from app.sessions.views import decision_of, reason_of
    from app.studies import runs
    from app.studies.chunks import Cohort
    from app.studies.workers import Workers

    instrument.must_not_be_a_batch("Replaying")
    check_target(people, ".csv", PEOPLE_START)
    strategy = instrument.strategy_with(plan.choice)
    recorded = recorded_in(responses, instrument, missing)
    cohort, marginals = Cohort(instrument, recorded, plan.seed), bool(people or instrument.network or recorded.truth)
    with progress_bar("Testing") as report:
        started = time.perf_counter()
        trials = runs.replay(cohort, strategy, marginals, Workers(workers, scheduler), report)
        seconds = time.perf_counter() - started
    if people:
        write(people, from_runs(instrument, recorded.subjects, [trial.run for trial in trials]))
    presented = recorded.presenting[:, : len(instrument.items)].sum(axis=1).tolist()
    results = []
    for subject, (run, *_), first in zip(recorded.subjects, trials, presented, strict=True):
        reason, evidence = reason_of(run.reason), 0 if run.conflicts else run.length + first
        decision = decision_of(instrument, run.decision, run.marginals, reason, evidence)
        results.append({"subject": subject, "items": run.length, "reason": reason, "decision": decision.model_dump()})
    warnings = list(recorded.warnings)
    if conflicted := sum(bool(trial.conflicts) for trial in trials):
        warnings.append(
            f"For {counted(conflicted, 'subject')}, the instrument holds some responses to be impossible together; "
            "the later ones were set aside. `ascertain next` names them."
        )
    figures = runs.figures([runs.counts_of(trials)], "agreement")
    if recorded.truth:
        figures |= studies.against_truth(instrument, trials, recorded.truth)
    _report(
        instrument,
        figures | {"seconds": seconds, "strategy": strategy.model_dump(), "warnings": warnings, "results": results},
        as_json,
    )


def recorded_in(path: Path, instrument: "Instrument", missing: str) -> "Recorded":
    from app.instruments.studies import read_recorded

    return read_recorded(instrument, str(path), content_of(path), missing_absent=missing == "absent")


def check_target(out: Path | None, suffix: str, start: bytes = b"") -> None:
    """Before the work begins: a slip of the hand must cost neither the wait nor the data.

    A file is replaced only if it has the suffix and the start of what would be written.
    """
    if out is None:
        return
    if not out.parent.is_dir():
        raise InvalidError(f"{out}: there is no folder {out.parent}.")
    filled = out.is_file() and out.stat().st_size
    if filled and (out.suffix.lower() != suffix or not content_of(out).startswith(start)):
        raise InvalidError(f"{out} exists and holds something else, so it is left as it is. Name another to write.")
    if out.suffix.lower() in _FORMATS - {suffix}:
        raise InvalidError(f"{out}: this is written only as {suffix}. Name it {out.with_suffix(suffix)}.")


def write(out: Path, text: str) -> None:
    try:
        out.write_text(text, encoding="utf-8", newline="")
    except OSError as error:
        raise InvalidError(f"{out}: {error.strerror}.") from None


def _report(instrument: "Instrument", figures: dict[str, Any], as_json: bool) -> None:
    reasons = ", ".join(f"{why} {count:,}" for why, count in figures["reasons"].items())
    lines = [
        f"{counted(figures['subjects'], 'subject')} took {figures['mean_items']:.2f} items on average.",
        *(f"{claim} {figures[share]:.1%}." for share, claim in _SHARES.items() if share in figures),
        f"Stopped by: {reasons}. Took {figures['seconds']:.2f} s.",
        *([] if figures["exact"] else ["Inference was approximate for some or all of them."]),
        *([] if instrument.calibrated else [UNCALIBRATED]),
        *(f"Warning: {warning}" for warning in figures.get("warnings", ())),
    ]
    emit(figures | {"calibrated": instrument.calibrated}, as_json, "\n".join(lines))
