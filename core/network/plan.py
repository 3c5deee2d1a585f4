"""The order in which exact inference takes the causes of a group, chosen to keep its table small."""

from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from core.network.groups import Group


class Cause(NamedTuple):
    member: int | None
    """None for a leak, with which its finding enters the table."""
    on: float
    off: float
    links: list[tuple[int, float]]
    """The bit of each of its findings, as a power of two, with the link."""
    size: int
    """Of the table at its turn."""


def plan(group: Group) -> list[Cause]:
    """The findings in the table are kept in the order in which they leave it, so that the highest bit always goes."""
    links: list[dict[int, float]] = [{} for _ in group.members]
    for member, finding in np.argwhere(group.links).tolist():
        links[member][finding] = group.links.item(member, finding)
    turns = _turns([sum(1 << finding for finding in own) for own in links], len(group.leaks))
    on, off, leaving = np.exp(group.log_on).tolist(), np.exp(group.log_off).tolist(), list(turns)[::-1]
    bits: dict[int, int] = {}
    causes = []
    for finished, members in turns.items():
        for member in members:
            for finding in sorted(links[member].keys() - bits.keys()):
                live = sorted([*bits, finding], key=leaving.index)
                bits = {other: 1 << place for place, other in enumerate(live)}
                causes.append(Cause(None, 1, 0, [(bits[finding], group.leaks.item(finding))], 1 << len(bits)))
            own = [(bits[finding], link) for finding, link in links[member].items()]
            causes.append(Cause(member, on[member], off[member], own, 1 << len(bits)))
        del bits[finished]
    return causes


def _turns(masks: list[int], findings: int) -> dict[int, list[int]]:
    """Each finding with its conditions still to act. Next is the one that brings in the fewest other findings.

    `masks` has each member's findings as bits.
    """
    waiting = {finding: [m for m, mask in enumerate(masks) if mask >> finding & 1] for finding in range(findings)}
    turns, entered = {}, 0
    while waiting:
        after = {finding: reduce(or_, (masks[m] for m in members), entered) for finding, members in waiting.items()}
        finding = min(waiting, key=lambda finding: (after[finding].bit_count(), len(waiting[finding])))
        turns[finding] = sorted(waiting.pop(finding), key=lambda member: masks[member] & ~entered)
        waiting = {other: [m for m in members if not masks[m] >> finding & 1] for other, members in waiting.items()}
        entered = after[finding]
    return turns
