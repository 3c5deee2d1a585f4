"""The class on the Hasse diagram: who is in each state."""

from collections import defaultdict

import numpy as np
from pydantic import BaseModel

from app.errors import listing
from app.instruments.instrument import Instrument
from app.reports import hasse
from app.reports.summary import describe, order_of
from app.teaching.findings import Findings
from app.teaching.lesson import Student, named
from app.teaching.sheets import Leaf, leaf
from core.belief import Estimate, Label
from core.poset.model import PosetModel

_MOST_DRAWN, _MOST_ABREAST, _A_PAGE = 36, 7, 60


class Occupied(BaseModel):
    description: str
    holds: list[str]
    undetermined: list[str]
    students: list[Student]


class Occupancy:
    def __init__(self, findings: Findings) -> None:
        self._findings, self._instrument = findings, findings.profiles.instrument
        rows = defaultdict(list)
        for row, digest in enumerate(findings.profiles.digests):
            rows[tuple(digest["holds"]), tuple(digest["undetermined"])].append(row)
        self._rows = dict(sorted(rows.items(), key=lambda entry: (-len(entry[1]), len(entry[0][0]), entry[0])))
        model = self._instrument.model
        assert isinstance(model, PosetModel)
        self._total = len(model.merged.prior)
        whole = model.labels(np.arange(self._total)) if self._total <= hasse.WHOLE else []
        self._whole = {(label.holds, label.undetermined): label for label in whole}
        self._order = order_of(self._instrument)

    def page(self, number: int) -> Leaf[Occupied]:
        """Fullest first."""
        page = leaf([*self._rows], number, _A_PAGE)
        states = [
            Occupied(
                description=_described(self._instrument, self._label(*state), state in self._whole),
                holds=[*state[0]],
                undetermined=[*state[1]],
                students=[named(self._findings.students[row]) for row in self._rows[state]],
            )
            for state in page.rows
        ]
        return Leaf(states, *page[1:])

    def drawn(self) -> tuple[hasse.Diagram, list[int]] | None:
        """With the count of students on each node. A small poset is drawn whole; of a large one, the fullest states."""
        if not self._rows:
            return None
        counts = {state: len(rows) for state, rows in self._rows.items()}
        states = [*counts, *(state for state in self._whole if state not in counts)][: 10 * _MOST_DRAWN]
        shares = [Estimate(self._label(*state), counts.get(state, 0) / max(counts.values())) for state in states]
        shown = hasse.leading(shares, _MOST_DRAWN, hasse.WHOLE if self._whole else _MOST_ABREAST)
        diagram = hasse.laid_out(self._instrument, shown, self._total)
        return diagram, [counts.get((label.holds, label.undetermined), 0) for label, _ in shown]

    def _label(self, holds: tuple[str, ...], undetermined: tuple[str, ...]) -> Label:
        """A poset's state is named by the highest of the states that it is at or above."""
        below = {low for one in holds for low in self._order[one]} if self._instrument.document.kind == "poset" else ()
        names = tuple(one for one in holds if one not in below)
        return self._whole.get((holds, undetermined)) or Label(names, holds, undetermined)


def _described(instrument: Instrument, label: Label, exact: bool) -> str:
    lacked = [name for skill, name in instrument.names.items() if skill not in label.holds]
    if instrument.document.kind == "skills" and not label.undetermined and len(lacked) < len(label.holds):
        return f"All but {listing(lacked, len(lacked))}" if lacked else "All of them"
    if exact or instrument.document.kind == "skills" or not label.undetermined:
        return describe(instrument, [*label.names], [*label.undetermined])
    sure, open_ended = (listing(instrument.names[one] for one in part) for part in (label.names, label.undetermined))
    return f"At least {sure} (undetermined: {open_ended})" if sure else f"Undetermined: {open_ended}"
