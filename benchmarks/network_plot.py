"""Curves of errors against queries as one SVG. Each line has a marker of its own, so that colour only helps."""

import math
from collections.abc import Iterator, Mapping
from html import escape

from core.arrays import Floats

Curves = Mapping[str, Floats]
"""For each method, a value after 0, 1, 2, ... queries."""

_WIDTH, _HEIGHT = 380, 250
_MARKER_EVERY = 5
_STYLES = [  # Colour, dashes, width and marker.
    ("#666666", "2 3", 1.5, "M-3-3 3 3M-3 3 3-3"),
    ("#b84a00", "none", 2.5, "M-3.5-3.5h7v7h-7z"),
    ("#8a6d00", "7 3", 1.2, "M0-4 4 3h-8z"),
    ("#a23b8f", "7 3", 1.2, "M0 4 4-3h-8z"),
    ("#5b4bb5", "7 3", 1.2, "M-4 0h8M0-4v8"),
    ("#007a5a", "8 3 2 3", 1.5, "M0-4.5 4.5 0 0 4.5-4.5 0z"),
    ("#005fa8", "none", 2.5, "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0"),
    ("#111111", "12 5", 1.2, ""),
]


def svg(title: str, panels: Mapping[str, Curves]) -> str:
    """Four panels of the same methods, under one legend."""
    parts = [f'<title>{escape(title)}</title><rect width="920" height="760" fill="white"/>']
    for place, name in enumerate(next(iter(panels.values()))):
        x, y = 60 + 290 * (place % 3), 22 + 22 * (place // 3)
        parts += [_line(place, [(x, y), (x + 20, y), (x + 40, y)], slice(1, 2)), _text(x + 48, y + 4, name, "start")]
    for place, (name, curves) in enumerate(panels.items()):
        parts += [f'<g transform="translate({60 + 455 * (place % 2)} {120 + 335 * (place // 2)})">']
        parts += [*_panel(name, curves), "</g>"]
    head = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 920 760" font-family="sans-serif" font-size="13">'
    return "\n".join([head, *parts, "</svg>\n"])


def _panel(name: str, curves: Curves) -> Iterator[str]:
    queries, top = len(next(iter(curves.values()))) - 1, math.ceil(2 * max(map(max, curves.values()))) / 2
    yield f'<g font-weight="bold">{_text(0, -14, name, "start")}</g>'
    for half in range(int(2 * top) + 1):
        y = _HEIGHT * (1 - half / 2 / top)
        yield f'<path d="M0 {y:.1f}h{_WIDTH}" stroke="#ddd"/>{_text(-8, y + 4, f"{half / 2:g}", "end")}'
    yield from (_text(_WIDTH * count / queries, _HEIGHT + 18, str(count)) for count in range(0, queries + 1, 5))
    yield _text(_WIDTH / 2, _HEIGHT + 36, "Queries")
    yield f'<g transform="rotate(-90)">{_text(-_HEIGHT / 2, -38, "Wrong conditions a patient")}</g>'
    for place, curve in enumerate(curves.values()):
        points = [(_WIDTH * count / queries, _HEIGHT * (1 - value / top)) for count, value in enumerate(curve)]
        yield _line(place, points, slice(1 + place % _MARKER_EVERY, None, _MARKER_EVERY))


def _line(style: int, points: list[tuple[float, float]], marked: slice) -> str:
    colour, dashes, width, marker = _STYLES[style]
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    marks = "".join(f'<path transform="translate({x:.1f} {y:.1f})" d="{marker}"/>' for x, y in points[marked] if marker)
    line = f'<polyline points="{path}" fill="none" stroke-width="{width}" stroke-dasharray="{dashes}"/>'
    return f'<g stroke="{colour}" stroke-width="1.5" fill="white">{line}{marks}</g>'


def _text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'
