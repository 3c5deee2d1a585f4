"""What `next` and `simulate` print for a batch of specimens."""

from collections.abc import Sequence

import typer

from app.cli.common import table
from app.errors import InvalidError
from app.instruments import outcomes
from app.instruments.instrument import Instrument
from app.instruments.outcomes import Outcome
from app.reports.summary import Summary
from app.sessions.views import View
from app.studies.batches import Figures
from app.wording import counted, fine_percent

_WORDS = {"positive": "1", "negative": "0", "invalid": "null"}


def read_results(instrument: Instrument, told: Sequence[str]) -> list[tuple[str, Outcome]]:
    results = []
    for text in told:
        name, sign, outcome = text.rpartition("=")
        if not sign:
            raise InvalidError(f"Cannot read the result {text!r}. Write ID,ID=1, ID,ID=0, or ID,ID=null if invalid.")
        pool = instrument.item(name)
        results.append((pool.id, outcomes.parsed(pool, _WORDS.get(outcome.casefold(), outcome))))
    return results


def print_view(instrument: Instrument, view: View) -> None:
    summary, calls = Summary(instrument, view), view.calls or {}
    if view.done:
        typer.echo(f"Done after {counted(view.round or 0, 'round')}. {summary.why_stopped}")
    else:
        typer.echo(f"Round {view.round} awaits {counted(len(view.next), 'pool')}:")
        typer.echo("\n".join(f"  {ranked.item}" for ranked in view.next))
    typer.echo(f"{summary.headline}.")
    rows = [(name, call, fine_percent(view.marginals[name])) for name, call in calls.items()]
    table(["Specimen", "Call", "Chance of being positive"], rows)


def print_figures(found: Figures) -> None:
    typer.echo(
        f"A batch took {found.mean_items:.2f} pools in {found.mean_rounds:.1f} rounds on average, at a true prevalence "
        f"of {found.prevalence:.2%}."
    )
    ours = found.assays_a_person, found.sensitivity, found.specificity
    usual = {f"Dorfman, pools of {found.dorfman.pool}": found.dorfman, "Each by itself": found.individual}
    rows = {"This strategy": ours} | {
        name: (scheme.assays_a_person, scheme.sensitivity, scheme.specificity) for name, scheme in usual.items()
    }
    table(
        ["", "Assays a person", "Sensitivity", "Specificity"],
        [[name, *("no case" if figure is None else f"{figure:.4f}" for figure in row)] for name, row in rows.items()],
    )
    typer.echo(
        f"{found.unresolved:.2%} of specimens were left unresolved, which counts as neither missed nor false.\n"
        f"Every specimen was called rightly in {found.accuracy:.1%} of batches.\n"
        f"From {counted(found.specimens, 'specimen')}, {found.positives:,} positive. Took {found.seconds:.2f} s."
    )
