"""A strategy's tree as SVG, growing from left to right."""

from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Template

from app.planning.results import Step
from app.planning.wording import action
from app.wording import fine_percent, percent

_NARROWEST, _HIGH, _ROW, _MARGIN = 120, 42, 50, 8
_LETTERS, _OUTCOME_LETTERS = 40, 24
_LETTER, _OUTCOME_LETTER, _PADDING = 7.5, 6.5, 20


class Box(NamedTuple):
    x: float
    y: float
    wide: int
    stops: bool
    above: str
    text: str
    title: str


class Edge(NamedTuple):
    path: str
    weight: float
    x: float
    y: float
    text: str


def svg(tree: Step) -> str:
    boxes: list[Box] = []
    edges: list[Edge] = []

    columns = list(_columns(tree))

    def place(step: Step, depth: int, top: float) -> tuple[float, float]:
        """Gives its box's middle, and the top of the room below its branches."""
        (x, wide), middles = columns[depth], []
        for branch in step.branches:
            middle, top = place(branch, depth + 1, top)
            middles.append(middle)
        y = (middles[0] + middles[-1]) / 2 if middles else top + _HIGH / 2
        for branch, middle in zip(step.branches, middles, strict=True):
            end, _ = columns[depth + 1]
            path = f"M{x + wide} {y}h10V{middle}H{end}"
            edges.append(Edge(path, round(1 + 3 * branch.share, 1), end - 4, middle - 6, _label(branch)))
        text = _cut(step.text, _LETTERS)
        boxes.append(Box(x, y - _HIGH / 2, wide, step.item is None, _above(step), text, _title(step)))
        return y, top if middles else top + _ROW

    _, height = place(tree, 0, _MARGIN)
    width = sum(columns[-1]) + _MARGIN
    template: Template = Template((files("app.templates") / "planning/tree.html").read_text("utf-8"), autoescape=True)
    return template.render(boxes=boxes, edges=edges, width=width, height=height, high=_HIGH)


def _columns(tree: Step) -> Iterator[tuple[int, int]]:
    """Where the boxes of each depth start, and their width: both leave room for the longest words."""
    x, steps = _MARGIN, [tree]
    while steps:
        wide = max(_NARROWEST, _PADDING + round(_LETTER * max(len(_cut(step.text, _LETTERS)) for step in steps)))
        yield x, wide
        steps = [branch for step in steps for branch in step.branches]
        x += wide + _PADDING + round(_OUTCOME_LETTER * max((len(_label(step)) for step in steps), default=0))


def _above(step: Step) -> str:
    if step.item is None:
        return f"Decide, {percent(step.probability)} sure"
    return "Give" if step.branches else "Give, and go on"


def _label(step: Step) -> str:
    return _cut((step.outcome or "").replace("About ", "≈"), _OUTCOME_LETTERS)


def _title(step: Step) -> str:
    return f"{step.outcome} ({fine_percent(step.share)} of subjects): {action(step)}" if step.outcome else action(step)


def _cut(text: str, letters: int) -> str:
    return text if len(text) <= letters else f"{text[: letters - 1].rstrip()}…"
