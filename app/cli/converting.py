"""Commands that read and write instruments as files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import AsJson, emit
from app.cli.inputs import takes_instrument
from app.errors import InvalidError
from app.wording import counted

if TYPE_CHECKING:
    from app.instruments.instrument import Instrument


@takes_instrument
def convert(
    instrument: "Instrument",
    out: Annotated[Path, typer.Option("--out", "-o", metavar="OUT.json", help="Where to write the document.")],
    as_json: AsJson = False,
) -> None:
    """Write an instrument as a JSON document, which the REST API takes."""
    from app.instruments.documents import as_text

    try:
        if out.suffix.lower() != ".json" and out.is_file() and out.stat().st_size:
            raise InvalidError(f"{out} exists and is no .json file, so it is left as it is. Name another to write.")
        out.write_text(as_text(instrument.document), encoding="utf-8")
    except OSError as error:
        raise InvalidError(f"{out}: {error.strerror}.") from None
    items = len(instrument.items)
    emit({"out": out, "items": items}, as_json, f"Wrote {counted(items, 'item')} to {out}.")
