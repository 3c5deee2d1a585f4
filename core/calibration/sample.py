"""Recorded responses, arranged so that the expectation step is two matrix products."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.arrays import Bools, Floats, Ints

_BLOCK_CELLS = 2**17
"""A block's posteriors stay near the size of the processor's cache."""
_FEWEST_ROWS = 128
_SINGLE_FROM = 2**14
"""From so many rows times states, single precision halves the time. Sums over blocks stay in double."""
_WORK_OF_A_GRADED_ITEM = 3_000_000
_GRID = 2.0**-15
_NEGLIGIBLE = -60.0
"""Lower log odds are raised to this, as subnormal numbers are slow."""

Reals = NDArray[np.floating]


class Counts(NamedTuple):
    """The expected numbers of people, given the responses."""

    loglik: float
    right: Floats
    """`[items, states]`."""
    asked: Floats
    """`[items, states]`."""
    people: Floats
    """`[states]`."""
    graded: Sequence[Floats] = ()
    """For each graded item, `[levels, values]`."""


class Coded(NamedTuple):
    """The outcomes of an item with categories or a score."""

    item: int
    codes: Ints
    """`[subjects]`: which of its distinct values each had, or one past the last for none."""
    values: int
    members: Bools
    """`[levels, states]`."""


class _Block(NamedTuple):
    rows: slice
    columns: Ints | slice
    design: Reals
    """`[columns, rows]`."""
    floor: Reals


class Sample:
    """The distinct rows of `[subjects, items]` outcomes, with NaN for not given.

    A row's log-likelihood in each state is linear in which items were right and which were asked. Items that are
    always asked together share one column for that, and a block of rows leaves out the columns that it never uses,
    so neither complete data nor booklets pay for the possibility of missing responses.

    A `graded` item adds, for each of its levels, the log-likelihood of the row's outcome. Its 1s and 0s in `outcomes`
    are counted, but are no evidence.
    """

    def __init__(self, outcomes: Floats, states: int, graded: Sequence[Coded] = ()) -> None:
        asked, right = ~np.isnan(outcomes), outcomes == 1
        first, of = _distinct_rows(np.hstack([asked, right]), [item.codes for item in graded])
        self.subjects, self.items = outcomes.shape
        self.asked, self.right, self.weights = asked[first], right[first], np.bincount(of).astype(np.float64)
        leaders, self._booklet = _distinct_rows(self.asked.T)
        self._booklets = np.split(np.argsort(self._booklet, kind="stable"), np.bincount(self._booklet).cumsum()[:-1])
        design = np.hstack([self.right, self.asked[:, leaders], np.ones((len(first), 1), np.bool_)])
        size = max(_FEWEST_ROWS, _BLOCK_CELLS // max(states, design.shape[1]))
        single = len(first) * states >= _SINGLE_FROM and not graded
        self.precision: type[np.floating] = np.float32 if single else np.float64
        self.graded = [item._replace(codes=item.codes[first]) for item in graded]
        self._members = np.vstack([np.zeros((0, states)), *(item.members for item in graded)])
        self._blocks = [self._block(design, slice(start, start + size)) for start in range(0, len(first), size)]
        self._ones = np.ones(states, self.precision)
        self.work = states * sum(block.design.size + 30 * len(block.floor) for block in self._blocks)
        """In proportion to the time that a step takes."""
        self.work += len(first) * len(self._members) * (2 * states + 200) + _WORK_OF_A_GRADED_ITEM * len(graded)

    def expect(self, success: Floats, prior: Floats, logs: Sequence[Floats] = ()) -> Counts:
        """`success` is `[items, states]`, and never 0 or 1. `logs` is `[levels, values]` for each graded item."""
        table = self._table(success, prior)
        rounded, sums, loglik = self._rounded(table), np.zeros(table.shape), 0.0
        evidence = self._evidence(logs)
        for block in self._blocks:
            odds, total, top = self._odds(block, rounded, evidence)
            weights = self.weights[block.rows]
            loglik += float(weights @ (np.log(total, dtype=np.float64) + top))
            shares = (weights / total).astype(self.precision)
            fewer_states = len(odds) < len(block.design)
            design, weighted = (block.design, odds * shares) if fewer_states else (block.design * shares, odds)
            sums[block.columns] += design @ weighted.T
            if self.graded:  # The block's evidence is spent, and makes way for its people at each level.
                evidence[:, block.rows] = self._members @ odds * shares
        loglik += float(np.vdot(sums, table - rounded))  # Undoes the rounding, to first order.
        people = iter(evidence)
        graded = [
            np.array([np.bincount(item.codes, next(people), item.values + 1)[:-1] for _ in item.members], np.float64)
            for item in self.graded
        ]
        return Counts(loglik, sums[: self.items], sums[self.items + self._booklet], sums[-1], graded)

    def posteriors(self, success: Floats, prior: Floats, logs: Sequence[Floats] = ()) -> Iterator[tuple[slice, Reals]]:
        """Blocks of the distinct rows, each with its `[rows, states]` posteriors."""
        table, evidence = self._rounded(self._table(success, prior)), self._evidence(logs)
        for block in self._blocks:
            odds, total, _ = self._odds(block, table, evidence)
            odds /= total
            yield block.rows, odds.T

    def _table(self, success: Floats, prior: Floats) -> Floats:
        right, wrong = np.log(success), np.log(1 - success)
        for item in self.graded:
            right[item.item] = wrong[item.item] = 0
        booklets = [np.add.reduce(wrong.take(items, axis=0)) for items in self._booklets]
        return np.concatenate([right - wrong, [*booklets, np.log(prior)]])

    def _evidence(self, logs: Sequence[Floats]) -> Floats:
        """`[graded levels, rows]` log-likelihoods."""
        evidence, start = np.empty((len(self._members), len(self.weights))), 0
        for item, own in zip(self.graded, logs, strict=True):
            padded = np.concatenate([own, np.zeros((len(own), 1))], axis=1)
            padded.take(item.codes, axis=1, out=evidence[start : (start := start + len(own))], mode="clip")
        return evidence

    def _rounded(self, table: Floats) -> Reals:
        """On this grid, sums up to 512 are exact in single precision. Else their errors would add up over the rows."""
        return table if self.precision is np.float64 else (np.rint(table / _GRID) * _GRID).astype(np.float32)

    def _odds(self, block: _Block, table: Reals, evidence: Floats) -> tuple[Reals, Reals, Reals]:
        """`[states, rows]` odds against each row's likeliest state, their sums, and that state's log probability."""
        odds = table[block.columns].T @ block.design
        if self.graded:
            odds += self._members.T @ evidence[:, block.rows]
        top = odds.max(axis=0)
        odds -= top
        np.exp(np.maximum(odds, block.floor, out=odds), out=odds)
        return odds, self._ones @ odds, top

    def _block(self, design: Bools, rows: slice) -> _Block:
        used = design[rows].any(axis=0)
        columns = slice(None) if used.all() else np.flatnonzero(used)
        own = np.ascontiguousarray(design[rows, columns].T, self.precision)
        return _Block(rows, columns, own, np.full(own.shape[1], _NEGLIGIBLE, self.precision))


def _distinct_rows(marks: Bools, codes: Sequence[Ints] = ()) -> tuple[Ints, Ints]:
    """The first of each distinct row, in sorted order, and which of them each row is."""
    packed = np.packbits(marks, axis=1)
    packed = np.ascontiguousarray(
        np.hstack([packed, *(own.astype(np.uint32)[:, None].view(np.uint8) for own in codes)])
    )
    _, first, of = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True)
    return first, of
