"""Commands on one instrument: check it, convert it, ask it for the next item."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from app.cli import inputs
from app.cli.common import AsJson, emit, table
from app.errors import InvalidError
from app.wording import counted, percent

if TYPE_CHECKING:
    from app.instruments.instrument import Instrument
    from app.sessions.views import Outcome, View

_OUTCOMES: dict[str, Outcome] = {
    "1": 1,
    "right": 1,
    "0": 0,
    "wrong": 0,
    "null": None,
    "unknown": None,
    "": None,
}


class _Typed(NamedTuple):
    item: str
    outcome: Outcome


def check(path: inputs.InstrumentPath, as_written: inputs.AsWritten = False, as_json: AsJson = False) -> None:
    """Count the states that an instrument's items tell apart, and name its weaknesses."""
    from app.instruments import checks

    instrument = inputs.instrument_at(path, as_written)
    found = checks.check(instrument)
    head = f"{instrument.document.title}: {counted(found.items, 'item')}, {counted(found.states, 'distinct state')}."
    warnings = [f"Warning: {warning}" for warning in found.warnings]
    emit(found.model_dump(), as_json, "\n".join([head, *(warnings or ["No warnings."])]))


def convert(
    path: inputs.InstrumentPath,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="OUT.json", help="Where to write the document.")],
    as_written: inputs.AsWritten = False,
    as_json: AsJson = False,
) -> None:
    """Write an instrument as a JSON document, which the REST API takes."""
    from app.instruments.documents import as_text

    instrument = inputs.instrument_at(path, as_written)
    try:
        if out.exists() and out.samefile(path):
            raise InvalidError(f"{out} is the file being read. Name another to write.")
        out.write_text(as_text(instrument.document), encoding="utf-8")
    except OSError as error:
        raise InvalidError(f"{out}: {error.strerror}.") from None
    items = len(instrument.items)
    emit({"out": out, "items": items}, as_json, f"Wrote {counted(items, 'item')} to {out}.")


def next_item(
    path: inputs.InstrumentPath,
    told: Annotated[
        list[str] | None, typer.Argument(metavar="[ITEM=OUTCOME]...", help="An outcome is 1, 0 or null.")
    ] = None,
    select: inputs.Select = None,
    stop_probability: inputs.StopProbability = None,
    min_items: inputs.MinItems = None,
    max_items: inputs.MaxItems = None,
    seed: inputs.Seed = 0,
    as_written: inputs.AsWritten = False,
    as_json: AsJson = False,
) -> None:
    """Show the belief after some responses, and the best items to give next."""
    from app.sessions import views

    instrument = inputs.instrument_at(path, as_written)
    strategy = inputs.strategy_for(instrument, select, stop_probability, min_items, max_items)
    responses: list[_Typed] = []
    for text in told or ():
        item, equals, outcome = text.rpartition("=")
        if not equals or outcome.lower() not in _OUTCOMES:
            raise InvalidError(f"Cannot read the response {text!r}. Write ITEM=1, ITEM=0 or ITEM=null.")
        views.must_be_open(instrument, responses, item)
        responses.append(_Typed(item, _OUTCOMES[outcome.lower()]))
    offer = views.ask(instrument, strategy, seed, responses)
    view = views.view(instrument, strategy, responses, offer, len(responses))
    if view.conflict:
        raise InvalidError(f"{path}: {view.conflict.message}")
    if as_json:
        typer.echo(view.model_dump_json())
    else:
        _print(instrument, view)


def _print(instrument: Instrument, view: View) -> None:
    from app.reports.summary import Summary

    summary = Summary(instrument, view)
    if view.done:
        typer.echo(f"Done. {summary.why_stopped}\n{summary.headline}.")
    else:
        typer.echo(f"Give {view.next[0].item} next.")
        table(["Item", view.strategy.select], [(ranked.item, f"{ranked.score:.4f}") for ranked in view.next])
    typer.echo(f"Likeliest, at {summary.how_sure}: {summary.name_of(view.decision)}")
    table(
        ["Skill" if summary.of_skills else "At or above", "Probability"],
        [(bar.name, percent(bar.probability)) for bar in summary.bars],
    )
