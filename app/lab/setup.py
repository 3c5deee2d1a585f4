"""What a technician says about a new batch, and the instrument that follows from it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import mode
from typing import Literal, Self

from pydantic import Field, TypeAdapter, ValidationError

from app.columns import now
from app.errors import InvalidError, listing
from app.files.cells import CellError, probability
from app.files.specimens import Listed, read_scanned, read_specimens
from app.instruments.documents import parse
from app.instruments.fields import Line, Part
from app.instruments.instrument import Instrument
from app.instruments.kinds.pooling_document import MAX_BATCH
from app.instruments.kinds.pools import Pooling, thresholds_of
from app.instruments.strategies import StrategyInForce
from app.wording import beside_its_field
from core.pooling.calls import Thresholds
from core.pooling.model import MAX_SPECIMENS
from core.pooling.rounds import MAX_ROUNDS
from core.stopping import MAX_ITEMS

MISSES = {"careful": Thresholds.miss, "economy": 0.15}
LISTED = TypeAdapter(list[Listed])

_PERCENTAGES = ("risk", "sensitivity", "specificity")


class Choices(Part):
    title: Line = Field("", description="By default, the date.")
    risk: float | None = Field(None, gt=0, lt=1, description="For specimens that have none of their own.")
    sensitivity: float = Field(gt=0, le=1)
    specificity: float = Field(gt=0, le=1)
    dilution: float = Field(0, ge=0, le=1)
    aim: Literal["careful", "economy"] = "careful"
    max_pool: int = Field(16, ge=1, le=MAX_SPECIMENS)
    max_rounds: int = Field(5, ge=1, le=MAX_ROUNDS)
    max_aliquots: int | None = Field(None, ge=1, le=MAX_ITEMS)
    confirm: bool = Field(default=False, description="Whether a specimen must test positive alone to be called so.")

    @classmethod
    def typed(cls, form: Mapping[str, object]) -> Self:
        """From a page, where chances are percentages. A fault belongs to its field."""
        given: dict[str, object] = {}
        for name in cls.model_fields:
            if text := str(form.get(name, "")).strip():
                given[name] = _chance(name, text) if name in (*_PERCENTAGES, "dilution") else text
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            fault = beside_its_field(error.errors())
            if fault.field in _PERCENTAGES:
                limit = "below" if fault.field == "risk" else "up to"
                fault = InvalidError(f"Give a percentage above 0 and {limit} 100.", fault.field)
            raise fault from None

    @classmethod
    def of(cls, pooling: Pooling, strategy: StrategyInForce) -> Self:
        """Those nearest to how a batch was run."""
        assay = pooling.assay
        return cls(
            risk=mode(pooling.batch.priors.tolist()),
            sensitivity=assay.sensitivity,
            specificity=assay.specificity,
            dilution=assay.dilution,
            aim="economy" if thresholds_of(strategy).miss >= MISSES["economy"] else "careful",
            max_pool=min(assay.max_pool, MAX_SPECIMENS),
            max_rounds=strategy.stop.max_rounds or MAX_ROUNDS,
            max_aliquots=strategy.constraints.max_aliquots,
            confirm=strategy.constraints.confirm,
        )

    def as_typed(self) -> dict[str, str]:
        given = {name: value for name, value in self if value}
        return {name: f"{100 * value:g}" if name in _PERCENTAGES else str(value) for name, value in given.items()}


UNTYPED = {name: str(Choices.model_fields[name].default) for name in ("aim", "max_pool", "max_rounds")}
"""The form for a lab's first batch. Nothing is assumed of its assay or its risks."""


class Setup(Part):
    specimens: list[Listed]
    choices: Choices

    def instrument(self) -> Instrument:
        specimens, choices, today = self.specimens, self.choices, now()
        if not specimens:
            raise InvalidError("There are no specimens yet. Choose a file, or scan their ids.", "file")
        if choices.risk is None and (lacking := [one.id for one in specimens if one.risk is None]):
            raise InvalidError(f"Give the risk to assume, as there is none for {listing(lacking, 4)}.", "risk")
        if choices.sensitivity + choices.specificity <= 1:
            cause = "The assay is no better than chance: sensitivity and specificity must add up to over 100%."
            raise InvalidError(cause, "sensitivity")
        document = {
            "format": 1,
            "kind": "pooling",
            "title": choices.title or f"Batch of {today.day} {today:%b %Y}",
            "specimens": [
                {"id": one.id, "prior": one.risk or choices.risk, "position": one.position} for one in specimens
            ],
            "assay": choices.model_dump(include={"sensitivity", "specificity", "max_pool", "dilution"}),
            "strategy": {
                "stop": {"miss": MISSES[choices.aim], "max_rounds": choices.max_rounds},
                "constraints": choices.model_dump(include={"max_aliquots", "confirm"}),
            },
        }
        return Instrument(parse(document)).verified()


def from_file(name: str, content: bytes) -> list[Listed]:
    try:
        return read_specimens(name, content)
    except InvalidError as error:
        raise InvalidError(str(error), "file") from None


def carried(text: str) -> list[Listed]:
    """The specimens that a form holds on to, since a browser forgets a file once it is sent."""
    try:
        return LISTED.validate_json(text or "[]")
    except ValidationError:
        raise InvalidError("The specimens that were loaded are damaged. Choose the file again.", "file") from None


def with_scanned(specimens: Sequence[Listed], scanned: str) -> list[Listed]:
    try:
        every = [*specimens, *read_scanned(scanned)]
    except InvalidError as error:
        raise InvalidError(str(error), "scanned") from None
    if doubles := [name for name, count in Counter(one.id for one in every).items() if count > 1]:
        raise InvalidError(f"Scanned, but loaded already: {listing(doubles)}.", "scanned")
    if len(every) > MAX_BATCH:
        raise InvalidError(f"A batch takes {MAX_BATCH:,} specimens, and this has {len(every):,}. Split it.", "file")
    return every


def _chance(name: str, text: str) -> float:
    try:
        return probability(f"{text.removesuffix('%')}%" if name in _PERCENTAGES else text, as_written=True)
    except CellError:
        wanted = "a percentage from 0 to 100" if name in _PERCENTAGES else "a number from 0 to 1"
        raise InvalidError(f"Give {wanted}.", name) from None
