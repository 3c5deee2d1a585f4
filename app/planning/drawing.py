"""A strategy's tree as SVG, growing from left to right."""

from importlib.resources import files
from typing import NamedTuple

from jinja2 import Template

from app.planning.results import Step
from app.planning.wording import action
from app.wording import fine_percent, percent

_WIDE, _HIGH, _COLUMN, _ROW, _MARGIN = 120, 42, 184, 50, 8
_LETTERS, _OUTCOME_LETTERS = 16, 8


class Box(NamedTuple):
    x: float
    y: float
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

    def place(step: Step, x: float, top: float) -> tuple[float, float]:
        """Gives its box's middle, and the top of the room below its branches."""
        middles = []
        for branch in step.branches:
            middle, top = place(branch, x + _COLUMN, top)
            middles.append(middle)
        y = (middles[0] + middles[-1]) / 2 if middles else top + _HIGH / 2
        for branch, middle in zip(step.branches, middles, strict=True):
            path = f"M{x + _WIDE} {y}h10V{middle}H{x + _COLUMN}"
            edges.append(Edge(path, round(1 + 3 * branch.share, 1), x + _COLUMN - 4, middle - 6, _label(branch)))
        boxes.append(Box(x, y - _HIGH / 2, step.item is None, _above(step), _cut(step.text, _LETTERS), _title(step)))
        return y, top if middles else top + _ROW

    _, height = place(tree, _MARGIN, _MARGIN)
    width = max(box.x for box in boxes) + _WIDE + _MARGIN
    template: Template = Template((files("app.templates") / "planning/tree.html").read_text("utf-8"), autoescape=True)
    return template.render(boxes=boxes, edges=edges, width=width, height=height, wide=_WIDE, high=_HIGH)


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
