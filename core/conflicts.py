"""Naming the responses that cannot all be true."""

from collections.abc import Sequence

from core.belief import Model
from core.progress import Progress, Response


def conflicting(model: Model, responses: Sequence[Response]) -> list[int]:
    """The positions of a set of responses that no state explains, and from which none can be spared.

    Empty if there is no conflict. Each pass tells the suspects so far and then the rest in order; the
    response at which that becomes impossible is a suspect too.
    """
    suspects: list[int] = []
    while True:
        progress = Progress.start(model)
        for position in [*suspects, *(other for other in range(len(responses)) if other not in suspects)]:
            progress = progress.after(responses[position])
            if progress.belief.conflicts[0]:
                break
        else:
            return []
        if position in suspects:
            return sorted(suspects)
        suspects.append(position)
