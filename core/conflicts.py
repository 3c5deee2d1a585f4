"""Naming the responses that cannot all be true."""

from collections.abc import Sequence

from core.belief import Model
from core.progress import Progress, Response

_MOST = 12
"""Of a larger conflict, only so many responses are named."""


def conflicting(model: Model, responses: Sequence[Response]) -> list[int]:
    """The positions of a set of responses that no state explains, and from which none can be spared.

    Empty if there is no conflict. Each pass tells the suspects so far and then the rest in order; the
    response at which that becomes impossible is a suspect too.
    """
    suspects: list[int] = []
    while len(suspects) < _MOST:
        progress = Progress.start(model)
        for position in [*suspects, *(other for other in range(len(responses)) if other not in suspects)]:
            progress = progress.after(responses[position])
            if progress.belief.conflicts[0]:
                break
        else:
            return []
        if position in suspects:
            break
        suspects.append(position)
    return sorted(suspects)
