"""The command that checks an instrument."""

from typing import TYPE_CHECKING

from app.cli.common import AsJson, emit
from app.cli.inputs import takes_instrument
from app.wording import counted

if TYPE_CHECKING:
    from app.instruments.instrument import Instrument


@takes_instrument
def check(instrument: "Instrument", as_json: AsJson = False) -> None:
    """Count the states that an instrument's items tell apart, and name its weaknesses."""
    from app.instruments import checks

    found = checks.check(instrument)
    told_apart = (
        counted(found.features, "condition") if instrument.network else counted(found.states or 0, "distinct state")
    )
    head = f"{instrument.document.title}: {counted(found.items, 'item')}, {told_apart}."
    warnings = [f"Warning: {warning}" for warning in found.warnings]
    emit(found.model_dump(), as_json, "\n".join([head, *(warnings or ["No warnings."])]))
