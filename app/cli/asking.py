"""The command that shows a belief and the next items."""

from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from app.cli.common import AsJson, table
from app.cli.inputs import Plan, takes_instrument, takes_plan
from app.errors import InvalidError, listing
from app.wording import percent

if TYPE_CHECKING:
    from app.instruments.instrument import Instrument
    from app.instruments.outcomes import Outcome
    from app.instruments.strategies import StrategyInForce
    from app.sessions.views import View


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
        list[str] | None,
        typer.Argument(
            metavar="[ITEM=OUTCOME]...", help="An outcome is 1, 0, a category, a score or null. A pool is ID,ID,ID."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show the belief after some responses, and the best items to give next."""
    strategy, show = instrument.strategy_with(plan.choice), _print
    if instrument.pooling:
        from app.cli import batches
        from app.sessions import rounds

        view = rounds.replayed(instrument, strategy, plan.seed, batches.read_results(instrument, told or []))
        show = batches.print_view
    else:
        view = _view(instrument, strategy, plan.seed, told or [])
    if view.conflict:
        raise InvalidError(view.conflict.message)
    if as_json:
        typer.echo(view.model_dump_json())
    else:
        show(instrument, view)


def _view(instrument: "Instrument", strategy: "StrategyInForce", seed: int, told: list[str]) -> "View":
    from app.instruments import outcomes
    from app.sessions import views

    responses: list[_Typed] = []
    for text in told:
        # An item's id may hold an equals sign, and so may a category.
        cuts = [place for place, sign in enumerate(text) if sign == "="]
        if not cuts:
            raise InvalidError(f"Cannot read the response {text!r}. Write ITEM=1, ITEM=0, ITEM=VALUE or ITEM=null.")
        cut = max(cuts, key=lambda place: (text[:place] in instrument.items, place))
        item = text[:cut]
        views.must_be_open(instrument, responses, item)
        responses.append(
            _Typed(item, outcomes.parsed(instrument.item(item), text[cut + 1 :]), presenting=item in instrument.factors)
        )
    return views.view(instrument, strategy, responses, views.ask(instrument, strategy, seed, responses), len(responses))


def _print(instrument: "Instrument", view: "View") -> None:
    from app.instruments import outcomes
    from app.reports.summary import Summary

    summary = Summary(instrument, view)
    if view.done:
        typer.echo(f"Done. {summary.why_stopped}\n{summary.headline}.")
    else:
        item = instrument.item(view.next[0].item)
        takes = "" if outcomes.is_binary(item) else f" It takes {outcomes.possible(item)}."
        typer.echo(f"Give {item.id} next.{takes}")
        rows = [(instrument.title_of(ranked.item), f"{ranked.score:.4f}") for ranked in view.next]
        table(["Item", view.strategy.select], rows)
    likeliest = "Likeliest combination" if instrument.network else "Likeliest"
    typer.echo(f"{likeliest}, at {summary.how_sure}: {summary.name_of(view.decision)}")
    shown = summary.leading(10) if instrument.network else view.marginals.items()
    heading = {"skills": "Skill", "poset": "At or above", "network": "Condition"}[instrument.document.kind]
    table([heading, "Probability"], [(instrument.names[name], percent(chance)) for name, chance in shown])
    for outlier in view.outlying:
        typer.echo(outlier.message)
    if summary.not_ruled_out:
        typer.echo(f"Not ruled out: {listing(summary.not_ruled_out)}.")
    if view.unexplained:
        typer.echo(f"Unexplained: {listing(map(instrument.title_of, view.unexplained))}.")
    if instrument.network:
        typer.echo(summary.method)
    if not view.calibrated:
        typer.echo("The instrument is uncalibrated, so these probabilities are only a rough guide.")
