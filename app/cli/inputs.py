"""The arguments and options that name an instrument and a strategy, written once for the commands that take them."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from app.errors import InvalidError

if TYPE_CHECKING:
    from app.instruments.instrument import Instrument
    from app.instruments.strategies import StrategyChoice

Command = Callable[..., None]


class Plan(NamedTuple):
    choice: "StrategyChoice"
    seed: int


def content_of(path: Path) -> bytes:
    from app.files.text import MAX_BYTES

    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InvalidError(f"{path}: {error.strerror}.") from None


def _instrument(
    path: Annotated[
        Path, typer.Argument(metavar="INSTRUMENT", help="A JSON document, a table, a workbook or a folder of tables.")
    ],
    exclusive: Annotated[bool, typer.Option("--exclusive", help="A network has exactly one condition.")] = False,
    as_written: Annotated[
        bool, typer.Option("--as-written", help="Keep a table's probabilities of exactly 0 and 1 as they stand.")
    ] = False,
) -> "Instrument":
    from app.instruments.reading import belongs_in_a_folder, read_files

    paths = [file for file in sorted(path.iterdir()) if belongs_in_a_folder(file.name)] if path.is_dir() else [path]
    if not paths:
        raise InvalidError(
            f"{path}: a folder should hold links.csv, or the HPO's two files. For skills, name the table."
        )
    files = {str(file): content_of(file) for file in paths}
    return read_files(str(path), files, exclusive=exclusive, as_written=as_written)


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Strategy")


def _plan(
    select: Annotated[str | None, _option("RULE", "How to choose items: information, gdi, random and others.")] = None,
    target: Annotated[str | None, _option("CONDITION", "Choose items to rule this condition in or out.")] = None,
    inference: Annotated[str | None, _option("METHOD", "For networks: exact, sampling, bp or max_product.")] = None,
    stop_probability: Annotated[float | None, _option("P", "Stop when a state is this likely.")] = None,
    stop_information: Annotated[float | None, _option("NATS", "Stop when no item would tell more.")] = None,
    min_items: Annotated[int | None, _option("N", "Give at least so many.")] = None,
    max_items: Annotated[int | None, _option("N", "Give at most so many.")] = None,
    seed: Annotated[int, _option("S", "For random draws.")] = 0,
) -> Plan:
    from pydantic import TypeAdapter

    from app.instruments.documents import validated
    from app.instruments.strategies import StrategyChoice

    if seed < 0:
        raise InvalidError("The seed cannot be negative.")
    rules = {"probability": stop_probability, "information": stop_information}
    limits = {"min_items": min_items, "max_items": max_items}
    stop = {rule: value for rule, value in (rules | limits).items() if value is not None}
    choice = {"select": select, "target": target, "inference": inference, "stop": stop}
    return Plan(validated(TypeAdapter(StrategyChoice), choice), seed)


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
