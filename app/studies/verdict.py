"""A study's figures, and its answer, in words."""

from app.errors import listing
from app.instruments import plans
from app.studies.results import Contender, Figure, Study
from core import intervals


def share(value: float) -> str:
    """An estimate from a sample is never certain."""
    return ">99.9%" if value >= 0.9995 else "<0.1%" if value < 0.0005 else f"{value:.1%}"


def worded(figure: Figure, kind: str, signed: bool = False) -> tuple[str, str]:
    """The value and its interval. `kind` is a measure, `share` or `length`."""

    def number(value: float) -> str:
        if kind in ("accuracy", "agreement", "share"):
            return f"{100 * value:+.1f}" if signed else share(value)
        digits = {"length": 0, "items": 2}.get(kind, 2 if max(abs(figure.low), abs(figure.high)) >= 1 else 4)
        return f"{value:{'+' * signed},.{digits}f}"

    value, low, high = (number(value).replace("-", "−") for value in (figure.value, figure.low, figure.high))
    return value, f"{low} to {high}"


def answer(study: Study) -> list[str]:
    """A headline, what the first strategy does, and how each of the others differs from it."""
    first, *others = study.strategies
    right = "is right" if study.measure == "accuracy" else "agrees with the full test"
    return [
        _headline(study),
        f"A takes {first.means.items.value:.1f} items on average and {right} for {share(first.means.right.value)}.",
        *(_against(other, study.measure) for other in others),
    ]


def assumed(study: Study) -> list[str]:
    """What the Bayes risk rests on, where the instrument does not say."""
    cost = [] if study.assumed_cost is None else [plans.assumption(study.assumed_cost)]
    return cost if study.costed else [*cost, "The instrument does not say what an error costs, so it is taken as 1."]


def _headline(study: Study) -> str:
    """Only what the intervals of the paired differences bear out."""
    first, *others = study.strategies
    if not others:
        return first.name
    if study.costed:
        cheaper = [one.letter for one in others if one.differences and one.differences.risk.sign < 0]
        who = _are(cheaper) if cheaper else "None of the others is clearly"
        return f"{who} cheaper than A, counting both items and errors"
    signs = {one.letter: (gap.items.sign, gap.right.sign) for one in others if (gap := one.differences)}
    if better := [letter for letter, (items, right) in signs.items() if items < 0 < right]:
        return f"{_are(better)} both shorter and better than A"
    if shorter := [letter for letter, (items, right) in signs.items() if items < 0 and right == 0]:
        return f"{_are(shorter)} shorter than A, with no clear loss of {study.measure}"
    if surer := [letter for letter, (items, right) in signs.items() if right > 0 and items == 0]:
        return f"{_are(surer)} better than A, and not clearly longer"
    if all(both == (0, 0) for both in signs.values()):
        return "These subjects show no clear difference between the strategies"
    return f"None of the others beats A on both length and {study.measure}"


def _are(letters: list[str]) -> str:
    return f"{listing(letters)} {'are' if letters[1:] else 'is'}"


def _against(one: Contender, measure: str) -> str:
    assert one.differences
    items, right = one.differences.items, one.differences.right
    length = (
        f"{_amount(items.value)} {'more' if items.sign > 0 else 'fewer'} items" if items.sign else "about as many items"
    )
    if not right.sign:
        bounds = worded(right, measure, signed=True)[1]
        return f"{one.letter} takes {length}, with no clear difference in {measure} ({bounds} points)."
    change = f"{_amount(100 * right.value)} points {'more' if right.sign > 0 else 'less'}"
    return f"{one.letter} takes {length}, with {change} {measure}."


def _amount(value: float) -> str:
    return f"{abs(value):.1f}" if abs(value) >= 0.1 else f"{abs(value):.1g}"


def reliability(one: Contender) -> str:
    """Over all its decisions. A warning takes a wider gap than the interval, which one strategy in 20 would miss."""
    count = sum(band.decisions for band in one.reliability)
    stated = sum(band.decisions * band.stated for band in one.reliability) / count
    true = intervals.share(round(sum(band.decisions * band.true.value for band in one.reliability)), count)
    margin = max(0.005, (true.high - true.low) / 4)
    judged = ": too sure" if stated > true.high + margin else ": too cautious" if stated < true.low - margin else ""
    return (
        f"{one.letter} stated {share(stated)} on average, and {share(true.value)} "
        f"({share(true.low)} to {share(true.high)}) came true{judged}."
    )
