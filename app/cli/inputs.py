"""The arguments and options that name an instrument and a strategy."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.errors import InvalidError

if TYPE_CHECKING:
    from app.instruments.instrument import Instrument
    from app.instruments.strategies import StrategyInForce

_PANEL = "Strategy"

InstrumentPath = Annotated[
    Path,
    typer.Argument(metavar="INSTRUMENT", help="A JSON document, a table or a workbook.", show_default=False),
]
AsWritten = Annotated[
    bool, typer.Option("--as-written", help="Keep a table's probabilities of exactly 0 and 1 as they stand.")
]
Select = Annotated[
    str | None,
    typer.Option(metavar="RULE", help="information, halving, gdi, pwkl, random or fixed.", rich_help_panel=_PANEL),
]
StopProbability = Annotated[
    float | None, typer.Option(metavar="P", help="Stop when a state is this likely.", rich_help_panel=_PANEL)
]
MinItems = Annotated[int | None, typer.Option(metavar="N", help="Give at least so many.", rich_help_panel=_PANEL)]
MaxItems = Annotated[int | None, typer.Option(metavar="N", help="Give at most so many.", rich_help_panel=_PANEL)]
Seed = Annotated[int, typer.Option(metavar="S", min=0, help="For random draws.", rich_help_panel=_PANEL)]


def content_of(path: Path) -> bytes:
    from app.files.text import MAX_BYTES

    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InvalidError(f"{path}: {error.strerror}.") from None


def instrument_at(path: Path, as_written: bool) -> Instrument:
    from app.instruments.reading import read_instrument

    return read_instrument(str(path), content_of(path), as_written=as_written)


def strategy_for(
    instrument: Instrument, select: str | None, probability: float | None, least: int | None, most: int | None
) -> StrategyInForce:
    from pydantic import TypeAdapter

    from app.instruments.documents import validated
    from app.instruments.strategies import StrategyChoice

    rules = {"probability": probability, "min_items": least, "max_items": most}
    stop = {rule: value for rule, value in rules.items() if value is not None}
    return instrument.strategy.but(validated(TypeAdapter(StrategyChoice), {"select": select, "stop": stop}))
