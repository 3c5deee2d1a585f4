"""Calibration: from an instrument and recorded responses to a new document, with a report on it."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from app.calibration import people, posets
from app.calibration.results import Calibration, Options
from app.errors import InvalidError
from app.files.responses import Recorded
from app.instruments.documents import parse
from app.instruments.instrument import Instrument
from app.instruments.kinds.network_document import NetworkDocument
from core.errors import ModelError

_SECONDS_BETWEEN_REPORTS = 0.3


@dataclass(frozen=True)
class Fitted:
    calibration: Calibration
    document: dict[str, Any]
    recorded: Recorded

    @cached_property
    def instrument(self) -> Instrument:
        return Instrument(parse(self.document))

    @cached_property
    def people_csv(self) -> str:
        """What the new instrument decides for each person. Worked out when first asked for."""
        return people.from_all_responses(self.instrument, self.recorded)


def calibrate(
    instrument: Instrument, recorded: Recorded, options: Options, progress: Callable[[float], None] = lambda _: None
) -> Fitted:
    """`progress` is told the share done a few times a second. What it raises ends the work and is passed on."""
    started, document = time.perf_counter(), instrument.document
    for anchor in options.anchors:
        instrument.item(anchor)
    if np.isnan(recorded.outcomes[:, : len(instrument.items)]).all():
        raise InvalidError("There is no response to calibrate from.")
    try:
        if isinstance(document, NetworkDocument):
            from app.calibration import networks  # Loads SciPy.

            outcome = networks.calibrate(instrument, document, recorded, options, _throttled(progress))
        else:
            outcome = posets.calibrate(instrument, document, recorded, options, _throttled(progress))
    except ModelError as error:
        raise InvalidError(str(error)) from None
    outcome.document.pop("uncalibrated", None)
    unfinished = [] if outcome.converged else ["The estimates were still moving when the search reached its limit."]
    calibration = Calibration(
        kind=document.kind,
        options=options,
        loglik=outcome.loglik,
        converged=outcome.converged,
        iterations=outcome.iterations,
        seconds=time.perf_counter() - started,
        aic=2 * outcome.parameters - 2 * outcome.loglik,
        bic=math.log(outcome.subjects) * outcome.parameters - 2 * outcome.loglik,
        parameters=outcome.parameters,
        subjects=outcome.subjects,
        warnings=[*recorded.warnings, *unfinished, *outcome.warnings],
        **outcome.details,
    )
    progress(1)
    return Fitted(calibration, outcome.document, recorded)


def _throttled(progress: Callable[[float], None]) -> Callable[[float], None]:
    """Passes on the greatest share so far, at once and then at intervals."""
    due, most = 0.0, 0.0

    def report(done: float) -> None:
        nonlocal due, most
        most = max(most, done)
        if (now := time.monotonic()) >= due:
            due = now + _SECONDS_BETWEEN_REPORTS
            progress(most)

    return report
