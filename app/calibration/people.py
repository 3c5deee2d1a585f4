"""Each person's decision and probabilities as a table, from all their responses or from a replayed test."""

from collections.abc import Iterator, Sequence

import numpy as np

from app.files.responses import Recorded
from app.files.writing import csv_text
from app.instruments.instrument import Instrument
from core import simulation
from core.arrays import Floats
from core.belief import Estimate
from core.simulation import Run

MOST_COLUMNS = 2000
"""With more conditions than this, one column lists the likeliest."""


def from_all_responses(instrument: Instrument, recorded: Recorded) -> str:
    counts = np.count_nonzero(~np.isnan(recorded.outcomes[:, : len(instrument.items)]), axis=1).tolist()
    ends = zip(recorded.subjects, counts, simulation.in_full(instrument.model, recorded.outcomes), strict=True)
    names = list(instrument.names)
    return csv_text([_heading(names), *(_row(names, subject, count, *end) for subject, count, end in ends)])


def from_runs(instrument: Instrument, subjects: Sequence[str], runs: Sequence[Run]) -> str:
    """The runs must have kept their marginals and items."""
    names, item_name = list(instrument.names), instrument.model.item_name
    rows: list[list[object]] = [[*_heading(names), "given"]]
    for subject, run in zip(subjects, runs, strict=True):
        assert run.marginals is not None
        assert run.items is not None
        given = "; ".join(map(item_name, run.items.tolist()))
        rows.append([*_row(names, subject, run.length, run.decision, run.marginals), given])
    return csv_text(rows)


def _heading(names: Sequence[str]) -> list[str]:
    details = [f"P({name})" for name in names] if len(names) <= MOST_COLUMNS else ["differential"]
    return ["subject", "items", "decision", "undetermined", "probability", *details]


def _row(names: Sequence[str], subject: str, items: int, decision: Estimate, marginals: Floats) -> Iterator[object]:
    yield from (subject, items, "; ".join(decision.label.names), "; ".join(decision.label.undetermined))
    yield round(decision.probability, 6)
    if len(names) <= MOST_COLUMNS:
        yield from marginals.round(6).tolist()
    else:
        yield "; ".join(f"{names[place]} {marginals[place]:.4f}" for place in np.argsort(-marginals)[:10])
