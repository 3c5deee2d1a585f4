"""A session's time. The server's clock decides, and a browser only shows what it was told."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from app.columns import now

GRACE = timedelta(seconds=15)
"""For an answer that is on its way when the time runs out."""


class Clock(NamedTuple):
    state: Literal["running", "paused", "over"]
    seconds: float | None
    """What is left, below 0 once it is over. None if there is no limit."""

    @property
    def takes_answers(self) -> bool:
        """A pause holds back the next question, and does not cost the answer to the one that was shown."""
        return self.seconds is None or self.seconds > -GRACE.total_seconds()


def clock_of(deadline: datetime | None, paused_at: datetime | None) -> Clock:
    if deadline and deadline <= (paused_at or now()):
        return Clock("over", (deadline - now()).total_seconds())
    left = (deadline - (paused_at or now())).total_seconds() if deadline else None
    return Clock("paused" if paused_at else "running", left)
