"""The arguments and options that name an instrument and a strategy, written once for the commands that take them."""

import inspect
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from app.errors import InvalidError, listing

if TYPE_CHECKING:
    from app.files.imported import Imported
    from app.instruments.instrument import Instrument
    from app.instruments.strategies import StrategyChoice

Command = Callable[..., None]

InstrumentPath = Annotated[
    Path,
    typer.Argument(metavar="INSTRUMENT", help="A JSON document, a table, a workbook, a question bank or a folder."),
]
Exclusive = Annotated[bool, typer.Option("--exclusive", help="A network has exactly one condition.")]
AsWritten = Annotated[
    bool, typer.Option("--as-written", help="Keep a table's probabilities of exactly 0 and 1 as they stand.")
]


class Plan(NamedTuple):
    choice: "StrategyChoice"
    seed: int


def content_of(path: Path) -> bytes:
    from app.files import folders

    return folders.content_of(path)


def import_paths(
    paths: Sequence[Path], *, title: str = "", exclusive: bool, as_written: bool
) -> tuple["Instrument", "Imported"]:
    from app.files.folders import files_at
    from app.instruments.reading import import_files

    files = {name: content for path in paths for name, content in files_at(path).items()}
    source = paths[0].resolve() if paths[0].name in ("", "..") else paths[0]
    return import_files(str(source), files, title=title, exclusive=exclusive, as_written=as_written)


def _instrument(path: InstrumentPath, exclusive: Exclusive = False, as_written: AsWritten = False) -> "Instrument":
    instrument, imported = import_paths([path], exclusive=exclusive, as_written=as_written)
    if missed := [left.name for left in imported.left_out if not left.name.endswith((".md", "LICENSE"))]:
        names = listing((name.removeprefix(f"{path}{os.sep}") for name in missed), 3)
        typer.echo(f"Warning: left out {names}. For the reasons, run: ascertain convert {path}", err=True)
    return instrument


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Strategy")


def _plan(
    select: Annotated[str | None, _option("RULE", "How to choose items: information, gdi, random and others.")] = None,
    target: Annotated[str | None, _option("CONDITION", "Choose items to rule this condition in or out.")] = None,
    inference: Annotated[str | None, _option("METHOD", "For networks: exact, sampling, bp or max_product.")] = None,
    stop_probability: Annotated[
        float | None, _option("P", "Stop when a state is this likely; in a batch, call a specimen positive.")
    ] = None,
    stop_miss: Annotated[
        float | None, _option("SHARE", "In a batch, the share of positives that may be cleared.")
    ] = None,
    stop_settled: Annotated[
        float | None, _option("P", "Stop when more items would change nothing, with this chance.")
    ] = None,
    stop_confidence: Annotated[float | None, _option("P", "Stop when every skill or condition is this sure.")] = None,
    stop_risk: Annotated[float | None, _option("LOSS", "Stop when the expected loss is no more.")] = None,
    stop_information: Annotated[float | None, _option("NATS", "Stop when no item would tell more.")] = None,
    min_items: Annotated[int | None, _option("N", "Give at least so many.")] = None,
    max_items: Annotated[int | None, _option("N", "Give at most so many.")] = None,
    max_rounds: Annotated[int | None, _option("N", "In a batch, run at most so many rounds.")] = None,
    max_aliquots: Annotated[int | None, _option("N", "In a batch, put a specimen in at most so many pools.")] = None,
    pools_a_round: Annotated[int | None, _option("N", "In a batch, run at most so many pools at once.")] = None,
    confirm: Annotated[
        bool | None, _option("", "In a batch, call a specimen positive only on a test of its own.")
    ] = None,
    start: Annotated[list[str] | None, _option("ITEM", "Give this first. Repeat it for several.")] = None,
    per_skill: Annotated[int | None, _option("N", "Give at least so many for each skill.")] = None,
    exposure: Annotated[float | None, _option("SHARE", "Give no item to more of the subjects.")] = None,
    variety: Annotated[float | None, _option("SHARE", "Vary the items that score within this of the best.")] = None,
    seed: Annotated[int, _option("S", "For random draws.")] = 0,
) -> Plan:
    from pydantic import TypeAdapter

    from app.instruments.documents import validated
    from app.instruments.strategies import StrategyChoice

    if seed < 0:
        raise InvalidError("The seed cannot be negative.")
    rules = {"probability": stop_probability, "settled": stop_settled, "confidence": stop_confidence}
    stop = _given(**rules, risk=stop_risk, information=stop_information, min_items=min_items, max_items=max_items)
    stop |= _given(miss=stop_miss, max_rounds=max_rounds)
    constraints = _given(start=start, per_skill=per_skill, exposure=exposure, variety=variety)
    constraints |= _given(max_aliquots=max_aliquots, pools_a_round=pools_a_round, confirm=confirm)
    choice = {"select": select, "target": target, "inference": inference, "stop": stop, "constraints": constraints}
    return Plan(validated(TypeAdapter(StrategyChoice), choice), seed)


def _given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}


def _made_by(name: str, maker: Callable[..., object]) -> Callable[[Command], Command]:
    """Has Typer see the maker's parameters in the place of a command's parameter `name`, which gets its result."""
    own = inspect.signature(maker).parameters

    def decorate(command: Command) -> Command:
        def run(**values: object) -> None:
            made = maker(**{parameter: values.pop(parameter) for parameter in own})
            command(**values, **{name: made})

        parameters = [
            parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
            for given in inspect.signature(command).parameters.values()
            for parameter in (own.values() if given.name == name else [given])
        ]
        run.__name__, run.__doc__ = command.__name__, command.__doc__
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        vars(run)["__signature__"] = inspect.Signature(parameters)
        return run

    return decorate


takes_instrument = _made_by("instrument", _instrument)
takes_plan = _made_by("plan", _plan)
