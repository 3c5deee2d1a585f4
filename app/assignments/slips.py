"""The QR code on a student's slip."""

import re
from typing import NamedTuple

import segno

A_PAGE = 48
"""Four sheets of A4."""
_QUIET = 4
"""The blank border that scanners need, in modules."""
_MASK = 2
"""Any mask is valid, and links are mostly random, so it is not worth trying all eight."""


class Picture(NamedTuple):
    """An SVG path, to be stroked one unit wide in a square of `side` units."""

    side: int
    path: str


def qr_code(link: str) -> Picture:
    matrix = segno.make_qr(link, error="m", mask=_MASK).matrix
    strokes = (
        f"M{run.start() + _QUIET} {y}.5h{len(run[0])}"
        for y, row in enumerate(matrix, _QUIET)
        for run in re.finditer(b"\x01+", bytes(row))
    )
    return Picture(len(matrix) + 2 * _QUIET, "".join(strokes))
