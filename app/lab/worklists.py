"""Every pool of a batch with its label and well. They follow from the log, so none ever changes or is used again."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import BaseModel, Field

from app.files.plates import Reading, Well
from app.files.writing import Table
from app.instruments.kinds.pooling_document import Specimen
from app.instruments.outcomes import Outcome
from app.sessions.log import Log
from app.sessions.views import Offer
from core.pooling.model import SEPARATOR

OUTCOMES: dict[Reading, Outcome] = {"positive": 1, "negative": 0, "invalid": None}
_READINGS = {outcome: reading for reading, outcome in OUTCOMES.items()}
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
"""No spreadsheet takes these for a number or a month."""


class Pool(BaseModel):
    label: str
    round: int
    plate: int | None = Field(description="Null, like the well, for an extra test.")
    well: str | None
    specimens: list[str]
    status: Reading | Literal["waiting", "dropped"] = "waiting"
    step: int | None = Field(default=None, description="That of its result, by which a correction names it.")
    corrected: bool = False

    @property
    def place(self) -> Well:
        return Well(self.plate or 1, self.well or "")


def code_of(session_id: str) -> str:
    """What tells this batch's labels from another's."""
    return "".join(_LETTERS[byte % len(_LETTERS)] for byte in hashlib.sha256(session_id.encode()).digest()[:4])


def specimens_of(log: Log) -> dict[str, Specimen]:
    assert log.instrument.pooling
    return {specimen.id: specimen for specimen in log.instrument.pooling.document.specimens}


def taker(pools: Iterable[Pool], specimens: list[str]) -> Pool | None:
    """The pool that a result for these specimens belongs to: one that waits, or else one that was dropped."""
    free = [pool for pool in pools if pool.step is None and pool.specimens == specimens]
    return min(free, key=lambda pool: (pool.status != "waiting", -pool.round), default=None)


def pools_of(log: Log) -> list[Pool]:
    pools: list[Pool] = []
    alike: defaultdict[str, list[Pool]] = defaultdict(list)
    code, current = code_of(log.session.id), 1
    numbers: Counter[tuple[int, bool]] = Counter()

    def add(name: str, *, extra: bool = False) -> Pool:
        numbers[current, extra] += 1
        number = numbers[current, extra]
        plate, well = (None, None) if extra else Well.numbered(number)
        label = f"{code}-{current}-" + (f"X{number}" if extra else f"{number:02}")
        pools.append(Pool(label=label, round=current, plate=plate, well=well, specimens=name.split(SEPARATOR)))
        alike[name].append(pools[-1])
        return pools[-1]

    for entry in log.entries:
        if entry.item:
            (taker(alike[entry.item], entry.item.split(SEPARATOR)) or add(entry.item, extra=True)).step = entry.step
        elif entry.kind == "undo":
            next(pool for pool in pools if pool.step == entry.target).step = None
        if entry.offer:
            offer = Offer.model_validate(entry.offer)
            current, wanted = offer.round or current, Counter(ranked.item for ranked in offer.next)
            for pool in pools:
                if pool.step is None and pool.status == "waiting":
                    if wanted[name := SEPARATOR.join(pool.specimens)] and entry.kind != "reoffer":
                        wanted[name] -= 1
                    else:
                        pool.status = "dropped"
            for name in wanted.elements():
                add(name)

    given = {response.step: response for response in log.responses}
    for pool in pools:
        if pool.step is not None:
            pool.status, pool.corrected = _READINGS[given[pool.step].outcome], given[pool.step].corrected
        elif log.closings:
            pool.status = "dropped"
    return pools


def of_round(log: Log, number: int | None = None) -> list[Pool]:
    """Those on its plates. By default, the round is the latest in which a pool waits, or else the latest."""
    plated = [pool for pool in pools_of(log) if pool.well]
    waiting = [pool for pool in plated if pool.status == "waiting"]
    number = number or max((pool.round for pool in waiting or plated), default=0)
    return [pool for pool in plated if pool.round == number]


def transfers(log: Log, pools: Sequence[Pool]) -> Table:
    specimens = specimens_of(log)
    yield "Specimen", "Source position", "Destination plate", "Destination well", "Pool", "Pool size"
    for pool in pools:
        for name in pool.specimens if pool.status != "dropped" else ():
            yield name, specimens[name].position, pool.plate, pool.well, pool.label, len(pool.specimens)


def sheet(pools: Sequence[Pool]) -> Table:
    yield "Pool", "Plate", "Well", "Result"
    for pool in pools:
        if pool.status != "dropped":
            yield pool.label, pool.plate, pool.well, "" if pool.status == "waiting" else pool.status
