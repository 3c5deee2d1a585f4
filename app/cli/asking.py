"""The command that shows a belief and the next items."""

from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from app.cli.common import AsJson, table
from app.cli.inputs import Plan, takes_instrument, takes_plan
from app.errors import InvalidError, listing
from app.wording import percent

if TYPE_CHECKING:
    from app.instruments.instrument import Instrument
    from app.sessions.views import Outcome, View

_SPELLINGS: "dict[Outcome, tuple[str, ...]]" = {
    1: ("1", "right", "present"),
    0: ("0", "wrong", "absent"),
    None: ("null", "unknown", ""),
}


class _Typed(NamedTuple):
    item: str
    outcome: "Outcome"
    presenting: bool


@takes_instrument
@takes_plan
def next_item(
    instrument: "Instrument",
    plan: Plan,
    told: Annotated[
        list[str] | None, typer.Argument(metavar="[ITEM=OUTCOME]...", help="An outcome is 1, 0 or null.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show the belief after some responses, and the best items to give next."""
    from app.sessions import views

    strategy = instrument.strategy_with(plan.choice)
    responses: list[_Typed] = []
    for text in told or ():
        item, equals, written = text.rpartition("=")
        outcomes = [outcome for outcome, spellings in _SPELLINGS.items() if written.lower() in spellings]
        if not equals or not outcomes:
            raise InvalidError(f"Cannot read the response {text!r}. Write ITEM=1, ITEM=0 or ITEM=null.")
        views.must_be_open(instrument, responses, item)
        responses.append(_Typed(item, outcomes[0], presenting=item in instrument.factors))
    offer = views.ask(instrument, strategy, plan.seed, responses)
    view = views.view(instrument, strategy, responses, offer, len(responses))
    if view.conflict:
        raise InvalidError(view.conflict.message)
    if as_json:
        typer.echo(view.model_dump_json())
    else:
        _print(instrument, view)


def _print(instrument: "Instrument", view: "View") -> None:
    from app.reports.summary import Summary

    summary = Summary(instrument, view)
    if view.done:
        typer.echo(f"Done. {summary.why_stopped}\n{summary.headline}.")
    else:
        typer.echo(f"Give {view.next[0].item} next.")
        rows = [(instrument.title_of(ranked.item), f"{ranked.score:.4f}") for ranked in view.next]
        table(["Item", view.strategy.select], rows)
    likeliest = "Likeliest combination" if instrument.network else "Likeliest"
    typer.echo(f"{likeliest}, at {summary.how_sure}: {summary.name_of(view.decision)}")
    shown = summary.leading(10) if instrument.network else view.marginals.items()
    heading = {"skills": "Skill", "poset": "At or above", "network": "Condition"}[instrument.document.kind]
    table([heading, "Probability"], [(instrument.names[name], percent(chance)) for name, chance in shown])
    if summary.not_ruled_out:
        typer.echo(f"Not ruled out: {listing(summary.not_ruled_out)}.")
    if view.unexplained:
        typer.echo(f"Unexplained: {listing(map(instrument.title_of, view.unexplained))}.")
    if instrument.network:
        typer.echo(summary.method)
    if not view.calibrated:
        typer.echo("The instrument is uncalibrated, so these probabilities are only a rough guide.")
