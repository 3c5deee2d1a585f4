"""The check in full: what the items cannot tell apart, what is thinly covered, and which items are weak."""

from collections import Counter

from pydantic import BaseModel, Field

from app.errors import listing
from app.instruments.checks import Check, check
from app.instruments.instrument import Instrument
from app.instruments.kinds.network_document import NetworkDocument
from app.instruments.kinds.posets import gain
from core.poset.confusion import Confusion, confusions
from core.poset.model import PosetModel

THIN = 3
WEAK = 0.2
_MOST_GROUPS = 10
_MOST_ROWS = 200


class Group(BaseModel):
    states: int
    prior: float
    description: str
    remedy: str
    needs: list[str] = Field(description="The skills, or the state, of an item that would separate them.")


class Coverage(BaseModel):
    id: str
    items: int
    thin: bool = Field(description=f"Fewer than {THIN} items bear on it.")


class WeakItem(BaseModel):
    id: str
    gain: float = Field(description=f"What mastery, or its strongest cause, adds to its chance: under {WEAK}.")


class Review(Check):
    confused: int = Field(description="How many groups of states the items cannot tell apart.")
    groups: list[Group] = Field(description="The likeliest of those groups.")
    coverage: list[Coverage] = Field(description=f"Of skills, states or conditions: up to {_MOST_ROWS}, least first.")
    weak: list[WeakItem] = Field(description=f"Up to {_MOST_ROWS}, weakest first.")


def review(instrument: Instrument) -> Review:
    """A network's conditions with the same links are named among the warnings."""
    if instrument.pooling:
        return Review(**dict(check(instrument)), confused=0, groups=[], coverage=[], weak=[])
    model, document = instrument.model, instrument.document
    confused, groups = 0, []
    if isinstance(document, NetworkDocument):
        counts = Counter(condition for item in document.items for condition, link in item.links.items() if link)
        counts.update(condition for item in document.items for condition in item.distributions)
        gains = {item.id: max(item.links.values()) for item in document.items if item.links}
        covered = list(instrument.names)
    else:
        assert isinstance(model, PosetModel)
        counts = Counter(model.features[feature] for item in model.bank.items for feature in item.features)
        gains = {item.name: gain(item) for item in model.bank.items}
        covered = [name for name, row in zip(model.features, model.space.has, strict=True) if not row.all()]
        confused, found = confusions(model, _MOST_GROUPS)
        groups = [_group(instrument, confusion) for confusion in found]
    coverage = [
        Coverage(id=name, items=counts[name], thin=counts[name] < THIN)
        for name in sorted(covered, key=counts.__getitem__)
    ]
    weak = [WeakItem(id=name, gain=gains[name]) for name in sorted(gains, key=gains.__getitem__) if gains[name] < WEAK]
    return Review(
        **dict(check(instrument)),
        confused=confused,
        groups=groups,
        coverage=coverage[:_MOST_ROWS],
        weak=weak[:_MOST_ROWS],
    )


def _group(instrument: Instrument, confusion: Confusion) -> Group:
    label = confusion.label
    parts = label.names, label.undetermined, [confusion.feature]
    names, unsure, feature = (listing(f"“{instrument.names[name]}”" for name in part) for part in parts)
    if instrument.document.kind == "poset":
        description, remedy = f"The states {names}", f"Add an item at the state {feature}."
    else:
        description = f"Profiles {f'with {names} ' if names else ''}that differ in {unsure}"
        remedy = f"Add an item that needs only {feature} and any prerequisites."
    return Group(
        states=confusion.states,
        prior=confusion.prior,
        description=description,
        remedy=remedy,
        needs=[confusion.feature],
    )
