"""A strategy from the fields of `strategy_fields`, in templates/instruments/strategy.html."""

import operator
import re
from collections.abc import Mapping
from itertools import product
from typing import Any

from pydantic import TypeAdapter
from pydantic.fields import FieldInfo

from app.errors import InvalidError
from app.instruments.documents import validated
from app.instruments.strategies import LIMITS, StrategyChoice, StrategyInForce

_CHOICE = TypeAdapter(StrategyChoice)
_PERCENTAGES = {"probability", "miss", "settled", "confidence", "exposure", "variety"}
_BOUNDS = {"gt": "more than", "ge": "at least", "lt": "less than", "le": "at most"}


def read_strategy(form: Mapping[str, Any], shown: StrategyInForce, prefix: str = "") -> StrategyChoice:
    """`shown` is what the form began with. Stopping rules left as they were are no choice, so a plan drops them."""
    typed = {name.removeprefix(prefix): str(text).strip() for name, text in form.items() if name.startswith(prefix)}
    stop, constraints = (
        {
            name: _value(prefix, name, typed[name], field, getattr(part, name))
            for name, field in type(part).model_fields.items()
            if name in typed
        }
        for part in (shown.stop, shown.constraints)
    )
    if (most := stop.get("max_items")) and (fewest := stop.get("min_items", 0)) > most:
        raise InvalidError(f"The fewest items, {fewest:g}, is more than the most, {most:g}.", f"{prefix}min_items")
    if all(value == getattr(shown.stop, name) for name, value in stop.items() if name not in LIMITS):
        stop = {name: value for name, value in stop.items() if name in LIMITS}
    methods = {name: typed.get(name) or None for name in ("select", "inference")}
    return validated(_CHOICE, methods | {"stop": stop, "constraints": constraints})


def _value(prefix: str, name: str, text: str, field: FieldInfo, shown: object) -> Any:
    """Bounds are checked here, so that they are stated as they are typed: in percent."""
    if not text:
        return field.default
    if isinstance(field.default, list):
        return re.split(r"\s*[,;]\s*", text.strip(",; "))
    try:
        number = float(text)
    except ValueError:
        raise InvalidError(f"{text!r} is not a number.", field=prefix + name) from None
    scale, unit = (100, "%") if name in _PERCENTAGES else (1, "")
    value = round(number / scale, 12) if unit else number
    if unit and 0 < number < 1 and value != shown:
        raise InvalidError(f"This is a percentage: for {100 * number:g}%, write {100 * number:g}.", prefix + name)
    for rule, (test, words) in product(field.metadata, _BOUNDS.items()):
        if (bound := getattr(rule, test, None)) is not None and not getattr(operator, test)(value, bound):
            raise InvalidError(f"{text}{unit} is not possible: write {words} {scale * bound:g}{unit}.", prefix + name)
    return value
