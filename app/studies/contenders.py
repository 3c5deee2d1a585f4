"""The strategies that a study compares when it is given none, and what to call any strategy."""

from collections.abc import Sequence

from app.errors import InvalidError
from app.instruments.instrument import Instrument
from app.instruments.strategies import LIMITS, PLANNED, Stop, StrategyChoice, StrategyInForce

LETTERS = "ABCDEF"
"""One for each strategy of a study, which has no more."""

_LARGE = 1000
_NETWORK_ITEMS = 20
"""In random order, a test on a large network would hardly end."""
_RULES = {
    "probability": "{percent}% likely",
    "settled": "{percent}% settled",
    "confidence": "{percent}% sure of each",
    "risk": "the expected loss is {value:g}",
    "information": "no item tells {value:g} nats",
}
_TERMS = {
    "min_items": "at least {value}",
    "max_items": "at most {value}",
    "per_skill": "{value} for each skill",
    "exposure": "exposure up to {percent}%",
    "variety": "variety {percent}%",
    "start": "a fixed start",
    "seen": "some items seen before",
}


def usual(instrument: Instrument, first: StrategyChoice | None = None) -> list[StrategyInForce]:
    """The instrument's own, the plain probability rule at two levels, random order, and the whole test."""
    own = instrument.strategy_with(first)
    limits = own.stop.model_dump(include=LIMITS)
    if instrument.network:
        limits["max_items"] = own.stop.max_items or max(_NETWORK_ITEMS, own.stop.min_items)
    sure, hasty = (Stop(probability=level, **limits) for level in (own.stop.probability or 0.95, 0.8))
    others = [("information", sure), ("information", hasty), ("random", sure)]
    if not (instrument.network or any(item.repeatable for item in instrument.items.values())):
        others.append(("fixed", Stop(probability=None)))
    found = [own, *(instrument.strategy_with(StrategyChoice(select=select, stop=stop)) for select, stop in others)]
    return list({strategy.model_dump_json(): strategy for strategy in found}.values())


def usual_subjects(instrument: Instrument) -> int:
    network = instrument.network
    slow = network and (not network.exclusive or len(instrument.items) > _LARGE)
    return 200 if slow else 2000


def must_be_comparable(strategies: Sequence[StrategyInForce], subjects: int) -> None:
    if not 1 <= len(strategies) <= len(LETTERS):
        raise InvalidError(f"A study takes from 1 to {len(LETTERS)} strategies, and this has {len(strategies)}.")
    if subjects < 2:
        raise InvalidError("A study needs at least 2 subjects.")


def name_of(instrument: Instrument, strategy: StrategyInForce) -> str:
    stop = strategy.stop.model_dump(exclude_defaults=True)
    terms = {name: stop.pop(name) for name in sorted(LIMITS & stop.keys(), reverse=True)}
    terms |= strategy.constraints.model_dump(exclude_defaults=True)
    until = " or ".join(_worded(_RULES, *rule) for rule in stop.items())
    parts = [
        instrument.rules[strategy.select] + (f" ({instrument.names[strategy.target]})" if strategy.target else ""),
        f"until {until}" if until else "" if strategy.select in PLANNED else "to the end",
        *(_worded(_TERMS, *term) for term in terms.items()),
        "" if strategy.inference == "exact" else f"inference by {strategy.inference}",
    ]
    return ", ".join(filter(None, parts))


def _worded(wordings: dict[str, str], name: str, value: object) -> str:
    percent = f"{100 * value:.10g}" if isinstance(value, float) else ""
    return wordings.get(name, f"{name} {{value}}").format(value=value, percent=percent)
