"""Laying out a Hasse diagram of the states: all of a small poset, the likely part of a large one."""

from collections import defaultdict
from itertools import permutations
from statistics import fmean
from typing import NamedTuple

from app.instruments.instrument import Instrument
from app.reports.summary import describe
from core.belief import Belief, Estimate, Label
from core.poset.model import PosetBelief

WHOLE = 16
_MOST_SHOWN = 10
_MOST_ABREAST = 4
_MOST_MARKS = 24
_MARKS_A_ROW = 8
_MARK_PITCH = 11
_WIDTH, _GAP_X, _GAP_Y, _MARGIN = 104, 14, 30, 4


class Mark(NamedTuple):
    """A skill's square within a node."""

    x: float
    y: float
    verdict: str


class Node(NamedTuple):
    x: float
    y: float
    probability: float
    description: str
    caption: str
    marks: list[Mark]


class Diagram(NamedTuple):
    nodes: list[Node]
    """Likeliest first."""
    edges: list[str]
    """SVG paths."""
    width: float
    height: float
    node_width: float
    node_height: float
    states: int
    """How many there are in all."""


def draw(instrument: Instrument, belief: Belief) -> Diagram:
    assert isinstance(belief, PosetBelief)
    total = len(belief.model.merged.prior)
    estimates = belief.likeliest(3 * WHOLE)[0]
    return laid_out(instrument, estimates if total <= WHOLE else leading(estimates, _MOST_SHOWN, _MOST_ABREAST), total)


def laid_out(instrument: Instrument, shown: list[Estimate], total: int) -> Diagram:
    labels = [estimate.label for estimate in shown]
    covers = _covers(labels)
    layers = _layers(labels, covers)

    marked = instrument.document.kind == "skills" and len(instrument.names) <= _MOST_MARKS
    rows = -(-len(instrument.names) // _MARKS_A_ROW) if marked else 1.4
    height = 30 + rows * _MARK_PITCH
    abreast = max(map(len, layers))
    places = {
        node: (
            _MARGIN + (column + (abreast - len(layer)) / 2) * (_WIDTH + _GAP_X),
            _MARGIN + (len(layers) - 1 - level) * (height + _GAP_Y),
        )
        for level, layer in enumerate(layers)
        for column, node in enumerate(layer)
    }
    nodes = [
        Node(
            *places[node],
            probability,
            describe(instrument, list(label.names), list(label.undetermined)),
            "" if marked else _caption(instrument, label),
            _marks(list(instrument.names), label) if marked else [],
        )
        for node, (label, probability) in enumerate(shown)
    ]
    edges = [
        f"M{places[low][0] + _WIDTH / 2},{places[low][1]} L{places[high][0] + _WIDTH / 2},{places[high][1] + height}"
        for low, high in covers
    ]
    size = abreast * (_WIDTH + _GAP_X) - _GAP_X, len(layers) * (height + _GAP_Y) - _GAP_Y
    return Diagram(nodes, edges, size[0] + 2 * _MARGIN, size[1] + 2 * _MARGIN, _WIDTH, height, total)


def leading(estimates: list[Estimate], most: int, abreast: int) -> list[Estimate]:
    """The first few, with no more of a rank than fit side by side."""
    shown: list[Estimate] = []
    for estimate in estimates:
        if sum(len(other.label.holds) == len(estimate.label.holds) for other in shown) < abreast:
            shown.append(estimate)
        if len(shown) == most:
            break
    return shown


def _covers(labels: list[Label]) -> list[tuple[int, int]]:
    """The pairs (lower, higher) with no shown state between them."""
    least = [set(label.holds) for label in labels]
    most = [{*label.holds, *label.undetermined} for label in labels]
    nodes = range(len(labels))
    below = {
        (low, high)
        for low, high in permutations(nodes, 2)
        if (least[low], most[low]) != (least[high], most[high])
        and least[low] <= least[high]
        and most[low] <= most[high]
    }
    return sorted((low, high) for low, high in below if not any({(low, mid), (mid, high)} <= below for mid in nodes))


def _layers(labels: list[Label], covers: list[tuple[int, int]]) -> list[list[int]]:
    """Bottom up. A node goes above the middle of those it covers, which keeps crossings few.

    Ties go by label, not by probability, so that nodes keep their places while the belief moves.
    """

    def rank(node: int) -> tuple[int, int]:
        """By how much it holds; among merged states that hold as much, by how far up a chain it is."""
        held = len(labels[node].holds)
        below = (rank(low)[1] for low, high in covers if high == node and len(labels[low].holds) == held)
        return held, 1 + max(below, default=0)

    by_rank = defaultdict(list)
    for node in sorted(range(len(labels)), key=labels.__getitem__):
        by_rank[rank(node)].append(node)
    offsets: dict[int, float] = {}
    layers = []
    for _, nodes in sorted(by_rank.items()):
        pull = {node: [offsets[low] for low, high in covers if high == node] for node in nodes}
        layers.append(sorted(pull, key=lambda node: fmean(pull[node] or [0])))
        offsets |= {node: column - (len(pull) - 1) / 2 for column, node in enumerate(layers[-1])}
    return layers


def _caption(instrument: Instrument, label: Label) -> str:
    if instrument.document.kind == "skills":
        return f"{len(label.holds)} of {len(instrument.names)} skills"
    name = describe(instrument, list(label.names), [])
    return name if len(name) <= 14 else f"{name[:13]}…"


def _marks(skills: list[str], label: Label) -> list[Mark]:
    left = (_WIDTH - min(len(skills), _MARKS_A_ROW) * _MARK_PITCH + 2) / 2
    return [
        Mark(
            left + place % _MARKS_A_ROW * _MARK_PITCH,
            8 + place // _MARKS_A_ROW * _MARK_PITCH,
            "holds" if skill in label.holds else "undetermined" if skill in label.undetermined else "lacks",
        )
        for place, skill in enumerate(skills)
    ]
