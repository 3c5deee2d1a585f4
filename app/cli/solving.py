"""The command that finds the optimal strategy."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import AsJson, emit
from app.cli.inputs import takes_instrument
from app.cli.studies import check_target, write

if TYPE_CHECKING:
    from app.instruments.instrument import Instrument

_TREE_START = b'<svg xmlns="http://www.w3.org/2000/svg" class="tree"'


@takes_instrument
def solve(
    instrument: "Instrument",
    seconds: Annotated[float, typer.Option(metavar="S", help="About how long to search, at most.")] = 10,
    max_items: Annotated[int | None, typer.Option(metavar="N", help="Give at most so many.")] = None,
    cost: Annotated[float | None, typer.Option(metavar="C", help="What every item costs.")] = None,
    loss: Annotated[float | None, typer.Option(metavar="L", help="What any wrong decision costs.")] = None,
    tree: Annotated[Path | None, typer.Option(metavar="OUT.svg", help="Draw the strategy.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find the strategy with the least cost of items plus loss from errors, and a bound that none can beat."""
    from pydantic import TypeAdapter

    from app.instruments.documents import validated
    from app.planning import drawing, solving, wording
    from app.planning.results import Options

    options = validated(TypeAdapter(Options), {"seconds": seconds, "max_items": max_items, "cost": cost, "loss": loss})
    check_target(tree, ".svg", _TREE_START)
    plan = solving.solve(instrument, options)
    if tree:
        write(tree, drawing.svg(plan.tree))
    notes = [*plan.notes, *([] if plan.calibrated else ["The instrument is uncalibrated: see `ascertain calibrate`."])]
    lines = [wording.headline(plan), *wording.verdicts(plan), *notes, "", *wording.outline(plan.tree)]
    emit(plan.model_dump(), as_json, "\n".join(lines))
