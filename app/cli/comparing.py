"""The command that compares strategies on the same subjects."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import AsJson, emit, progress_bar, table
from app.cli.inputs import Plan, takes_instrument, takes_plan
from app.cli.studies import (
    UNCALIBRATED,
    Missing,
    Processes,
    Scheduler,
    check_target,
    recorded_in,
    write,
)
from app.errors import InvalidError
from app.studies import MAX_SUBJECTS
from app.wording import counted

if TYPE_CHECKING:
    from app.instruments.instrument import Instrument
    from app.instruments.strategies import StrategyInForce
    from app.studies.results import Study


@takes_instrument
@takes_plan
def study(
    instrument: "Instrument",
    plan: Plan,
    responses: Annotated[
        Path | None, typer.Argument(metavar="[RESPONSES]", help="Recorded subjects. Without it, they are simulated.")
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="STRATEGY", help="A selection rule, or a strategy in JSON. Repeat it for up to five."),
    ] = None,
    subjects: Annotated[
        int | None, typer.Option("--subjects", "-n", min=2, max=MAX_SUBJECTS, metavar="N", help="How many to simulate.")
    ] = None,
    missing: Missing = "unknown",
    out: Annotated[Path | None, typer.Option("--out", "-o", metavar="OUT.csv", help="Write every figure.")] = None,
    workers: Processes = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Compare the strategy with others on the same subjects: which is shorter, and which more often right?"""
    from app.studies import contenders
    from app.studies.chunks import Cohort
    from app.studies.comparison import compare
    from app.studies.results import CSV_HEADING
    from app.studies.workers import Workers

    instrument.must_not_be_a_batch("A study")
    if responses and subjects:
        raise InvalidError("Give either RESPONSES or a number of subjects to simulate.")
    check_target(out, ".csv", ",".join(CSV_HEADING).encode())
    if against:
        strategies = [instrument.strategy_with(plan.choice), *(_strategy(instrument, text) for text in against)]
    else:
        strategies = contenders.usual(instrument, plan.choice)
    who = (
        recorded_in(responses, instrument, missing) if responses else subjects or contenders.usual_subjects(instrument)
    )
    with progress_bar("Testing") as report:
        found = compare(Cohort(instrument, who, plan.seed), strategies, Workers(workers, scheduler), report)
    if out:
        write(out, found.as_csv())
    if as_json:
        emit(found.model_dump(), as_json, "")
    else:
        _show(found)


def _strategy(instrument: "Instrument", text: str) -> "StrategyInForce":
    from pydantic import Json, TypeAdapter

    from app.instruments.documents import validated
    from app.instruments.strategies import StrategyChoice

    try:
        if text.lstrip().startswith("{"):
            return instrument.strategy_with(validated(TypeAdapter(Json[StrategyChoice]), text))
        return instrument.strategy_with(validated(TypeAdapter(StrategyChoice), {"select": text}))
    except InvalidError as error:
        raise InvalidError(f"--against {text}: {error}") from None


def _show(found: "Study") -> None:
    from app.studies import verdict

    headline, *sentences = verdict.answer(found)
    typer.echo("\n".join([f"{headline}.", *sentences, "", *(f"{one.letter}: {one.name}" for one in found.strategies)]))
    kinds = ["items", found.measure, "risk"]
    table(
        ["", "Items", found.measure.capitalize(), "Bayes risk"],
        [
            [one.letter, *("{}\n{}".format(*verdict.worded(getattr(one.means, kind), kind)) for kind in kinds)]
            for one in found.strategies
        ],
    )
    who = counted(found.subjects, "simulated subject" if found.simulated else "recorded subject")
    lines = [
        *(verdict.reliability(one) for one in found.strategies if one.reliability),
        *verdict.assumed(found),
        f"From {who}, with 95% intervals. Took {found.seconds:.2f} s.",
        *(f"Inference was approximate under {one.letter}." for one in found.strategies if not one.exact),
        *([] if found.calibrated else [UNCALIBRATED]),
        *(f"Warning: {warning}" for warning in found.warnings),
    ]
    typer.echo("\n".join(lines))
