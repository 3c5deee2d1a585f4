"""The command that checks an instrument."""

from typing import TYPE_CHECKING

from app.cli.common import AsJson, emit
from app.cli.inputs import takes_instrument
from app.errors import listing
from app.wording import counted

if TYPE_CHECKING:
    from app.instruments.instrument import Instrument


@takes_instrument
def check(instrument: "Instrument", as_json: AsJson = False) -> None:
    """Say which states an instrument's items tell apart, what would separate the rest, and what is weak."""
    from app.instruments.review import THIN, WEAK, review

    found = review(instrument)
    size = counted(found.features, "condition") if instrument.network else counted(found.states or 0, "distinct state")
    what = f"{counted(found.items, 'item')}, {size}"
    if instrument.pooling:
        what = f"{counted(found.features, 'specimen')} in {counted(len(instrument.pooling.batch.blocks), 'block')}"
    lines = [f"{instrument.document.title}: {what}."]
    lines += [f"Warning: {warning}" for warning in found.warnings] or ["No warnings."]
    if found.confused:
        lines.append(f"The items cannot tell apart the states within {counted(found.confused, 'group')}, such as:")
        lines += [f"  {group.description}. {group.remedy}" for group in found.groups[:3]]
    if thin := listing(row.id for row in found.coverage if row.thin):
        lines.append(f"Covered by fewer than {THIN} items: {thin}.")
    if weak := listing(item.id for item in found.weak):
        lines.append(f"Weak items, whose chance rises by less than {WEAK}: {weak}.")
    emit(found.model_dump(), as_json, "\n".join(lines))
