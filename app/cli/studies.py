"""Commands that run many tests: on simulated subjects, or on recorded responses."""

from __future__ import annotations

import sys
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli import inputs
from app.cli.common import AsJson, emit
from app.wording import counted

if TYPE_CHECKING:
    from core.simulation import Trial

MAX_SUBJECTS = 1_000_000


def simulate(
    path: inputs.InstrumentPath,
    subjects: Annotated[int, typer.Option("--subjects", "-n", min=1, max=MAX_SUBJECTS, metavar="N")] = 1000,
    select: inputs.Select = None,
    stop_probability: inputs.StopProbability = None,
    min_items: inputs.MinItems = None,
    max_items: inputs.MaxItems = None,
    seed: inputs.Seed = 0,
    as_written: inputs.AsWritten = False,
    as_json: AsJson = False,
) -> None:
    """Test subjects drawn from the prior: how long are their tests, and how often right?"""
    from core import simulation

    instrument = inputs.instrument_at(path, as_written)
    strategy = inputs.strategy_for(instrument, select, stop_probability, min_items, max_items)
    trials = simulation.simulate(instrument.model, strategy.for_engine(), subjects, seed)
    _, figures, text = _study(trials, subjects, "accuracy", "The decision is the true state for")
    emit(figures | {"strategy": strategy.model_dump()}, as_json, text)


def replay(
    path: inputs.InstrumentPath,
    responses: Annotated[Path, typer.Argument(metavar="RESPONSES", help="A table: a row a subject, a column an item.")],
    select: inputs.Select = None,
    stop_probability: inputs.StopProbability = None,
    min_items: inputs.MinItems = None,
    max_items: inputs.MaxItems = None,
    seed: inputs.Seed = 0,
    as_written: inputs.AsWritten = False,
    as_json: AsJson = False,
) -> None:
    """Give each recorded subject the adaptive test. With --json, list each one's decision."""
    from app.files.responses import read_responses
    from app.sessions.views import decision_of, reason_of
    from core import simulation

    instrument = inputs.instrument_at(path, as_written)
    strategy = inputs.strategy_for(instrument, select, stop_probability, min_items, max_items)
    recorded = read_responses(str(responses), inputs.content_of(responses), list(instrument.items))
    pending = simulation.replay(instrument.model, strategy.for_engine(), recorded.outcomes, seed)
    claim = "The decision is the same as from all recorded responses for"
    trials, figures, text = _study(pending, len(recorded.subjects), "agreement", claim)
    results = [
        {
            "subject": subject,
            "items": run.length,
            "reason": reason_of(run.reason),
            "decision": decision_of(run.decision, reason_of(run.reason), run.length, run.conflicts > 0).model_dump(),
        }
        for subject, (run, *_) in zip(recorded.subjects, trials, strict=True)
    ]
    warnings = list(recorded.warnings)
    if conflicted := sum(bool(trial.conflicts) for trial in trials):
        warnings.append(
            f"For {counted(conflicted, 'subject')}, the instrument holds some responses to be impossible together; "
            "the later ones were set aside. `ascertain next` names them."
        )
    details = {"strategy": strategy.model_dump(), "warnings": warnings, "results": results}
    emit(figures | details, as_json, "\n".join([text, *(f"Warning: {warning}" for warning in warnings)]))


def _study(
    pending: Iterable[Trial], total: int, measure: str, claim: str
) -> tuple[list[Trial], dict[str, object], str]:
    """Run the trials, with a progress bar on a terminal. Gives them, their figures, and those in words."""
    from app.sessions.views import reason_of

    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        pending = track(pending, "Testing", total, console=Console(stderr=True), transient=True)
    started = time.perf_counter()
    trials = list(pending)
    seconds = time.perf_counter() - started
    mean_items = sum(trial.run.length for trial in trials) / total
    right = sum(trial.run.decision.label == trial.reference for trial in trials)
    reasons = {reason_of(why): count for why, count in Counter(trial.run.reason for trial in trials).most_common()}
    text = (
        f"{counted(total, 'subject')} took {mean_items:.2f} items on average.\n"
        f"{claim} {right:,} ({right / total:.1%}).\n"
        f"Stopped by: {', '.join(f'{why} {count:,}' for why, count in reasons.items())}. Took {seconds:.2f} s."
    )
    figures = {"subjects": total, "mean_items": mean_items, measure: right / total, "reasons": reasons}
    return trials, figures | {"seconds": seconds}, text
