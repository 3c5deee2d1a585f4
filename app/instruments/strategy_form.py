"""A strategy from the fields of `strategy_fields`, in templates/instruments/strategy.html."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter

from app.errors import InvalidError
from app.instruments.documents import validated
from app.instruments.strategies import LIMITS, Constraints, Stop, StrategyChoice, StrategyInForce

_CHOICE = TypeAdapter(StrategyChoice)
_PERCENTAGES = {"probability", "settled", "confidence", "exposure", "variety"}


def read_strategy(form: Mapping[str, Any], shown: StrategyInForce, prefix: str = "") -> StrategyChoice:
    """`shown` is what the form began with. Stopping rules left as they were are no choice, so a plan drops them."""
    typed = {name.removeprefix(prefix): str(text).strip() for name, text in form.items() if name.startswith(prefix)}
    stop, constraints = (
        {name: _value(prefix, name, typed[name], field.default) for name, field in part.items() if name in typed}
        for part in (Stop.model_fields, Constraints.model_fields)
    )
    if all(value == getattr(shown.stop, name) for name, value in stop.items() if name not in LIMITS):
        stop = {name: value for name, value in stop.items() if name in LIMITS}
    methods = {name: typed.get(name) or None for name in ("select", "inference")}
    return validated(_CHOICE, methods | {"stop": stop, "constraints": constraints})


def _value(prefix: str, name: str, text: str, default: object) -> object:
    if not text:
        return default
    if isinstance(default, list):
        return re.split(r"\s*[,;]\s*", text.strip(",; "))
    try:
        return round(float(text) / 100, 12) if name in _PERCENTAGES else float(text)
    except ValueError:
        raise InvalidError(f"{text!r} is not a number.", field=prefix + name) from None
