"""What is reported of each specimen."""

from collections import defaultdict
from typing import Literal

from pydantic import BaseModel, Field

from app.files.writing import Table
from app.lab import worklists
from app.sessions.log import Log
from app.sessions.views import CallName, View

Standing = CallName | Literal["testing"]
_MARGIN = 1e-6


class Called(BaseModel):
    id: str
    position: str
    risk: float
    call: Standing = Field(description="`testing` is unresolved so far, with rounds still to come.")
    probability: float = Field(description="That it is positive.")
    pools: list[str] = Field(description="The labels of those that it was in and that have a result.")
    was: CallName | None = Field(description="Its call in the revision before, if that was another.")


class Calls(BaseModel):
    final: bool = Field(description="Until the batch is closed, a later result can still change a call.")
    revision: int
    assays: int
    rounds: int
    specimens: list[Called]

    def called(self, call: Standing) -> list[Called]:
        return [specimen for specimen in self.specimens if specimen.call == call]


def calls_of(log: Log) -> Calls:
    view, inside = log.view, defaultdict(list)
    assert view.calls
    for pool in worklists.pools_of(log):
        for name in pool.specimens if pool.step is not None else ():
            inside[name].append(pool.label)
    earlier = log.revisions[:-1] if log.closings else log.revisions
    before = (View.model_validate(earlier[-1].result).calls if earlier else None) or view.calls
    specimens = [
        Called(
            id=name,
            position=specimen.position,
            risk=specimen.prior,
            call="testing" if view.calls[name] == "unresolved" and not view.done else view.calls[name],
            probability=min(max(view.marginals[name], _MARGIN), 1 - _MARGIN),
            pools=inside[name],
            was=before[name] if before[name] != view.calls[name] else None,
        )
        for name, specimen in worklists.specimens_of(log).items()
    ]
    return Calls(
        final=bool(log.closings),
        revision=len(log.revisions),
        assays=len(log.responses),
        rounds=max((response.round or 0 for response in log.responses), default=0),
        specimens=specimens,
    )


def table(log: Log) -> Table:
    calls = calls_of(log)
    status = f"final, revision {calls.revision}" if calls.final else "provisional"
    yield "Specimen", "Position", "Call", "Probability", "Risk", "Pools", "Earlier call", "Report"
    for one in calls.specimens:
        yield one.id, one.position, one.call, round(one.probability, 6), one.risk, " ".join(one.pools), one.was, status
