"""What an author should know about an instrument before anyone takes it."""

from pydantic import BaseModel, Field

from app.errors import listing
from app.instruments.instrument import Instrument
from app.instruments.kinds import posets
from app.instruments.kinds.base import Weaknesses
from app.instruments.outcomes import score_of
from app.questions.markup import formula_errors
from core.poset.model import PosetModel

_MOST_NAMED = 25


class Check(BaseModel):
    states: int | None = Field(description="How many the items can tell apart; null if past 2^1000.")
    features: int = Field(description="How many skills, states of a poset, conditions or specimens there are.")
    items: int = Field(description="For a batch, how many different pools there can be.")
    warnings: list[str]


def check(instrument: Instrument) -> Check:
    states: int | None
    items = len(instrument.items)
    if pooling := instrument.pooling:
        specimens = len(pooling.specimens)
        states, items, weaknesses = 2**specimens if specimens < 1000 else None, pooling.pools, pooling.weaknesses()
    elif isinstance(model := instrument.model, PosetModel):
        states, weaknesses = len(model.merged.prior), posets.weaknesses(model, instrument.bank_rules.pilots)
    else:
        from app.instruments.kinds import networks
        from core.network.model import NetworkModel

        assert instrument.network
        assert isinstance(model, NetworkModel)
        states, weaknesses = networks.states(model), networks.weaknesses(instrument.network, model)
    findings = [*weaknesses, *_of_questions(instrument)]
    warnings = [f"{fault}: {names}." for fault, found in findings if (names := listing(found, _MOST_NAMED))]
    return Check(states=states, features=len(instrument.names), items=items, warnings=warnings)


def _of_questions(instrument: Instrument) -> Weaknesses:
    items = instrument.items.values()
    if instrument.has_questions:
        yield (
            "Items with no question, whose outcomes must be entered at the desk",
            [item.id for item in items if not item.question],
        )
        yield (
            "Scored items with a question, which only the desk shows, as a score is entered by the examiner",
            [item.id for item in items if item.question and score_of(item)],
        )
    yield (
        "Items with a formula that cannot be shown",
        [
            item.id
            for item in items
            if item.question
            for part in (item.question, *getattr(item.question, "choices", ()))
            if formula_errors(part.text)
        ],
    )
