"""Calibration: from an instrument and recorded responses to a new document, with a report on it."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from app.calibration import people, posets
from app.calibration.results import Calibration, Options
from app.errors import InvalidError
from app.files.responses import Recorded
from app.instruments import studies
from app.instruments.documents import parse
from app.instruments.instrument import Instrument
from app.instruments.kinds.network_document import NetworkDocument
from app.instruments.kinds.pooling_document import PoolingDocument
from app.instruments.outcomes import is_binary
from core.calibration.likelihood import FEW_RESPONSES
from core.errors import ModelError
from core.lazy import cached_property

_SECONDS_BETWEEN_REPORTS = 0.3
_THIN_SHARE = 0.25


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
    instrument.must_not_be_a_batch("Calibration")
    started, document = time.perf_counter(), instrument.document
    assert not isinstance(document, PoolingDocument)
    for anchor in options.anchors:
        instrument.item(anchor)
    if np.isnan(recorded.outcomes[:, : len(instrument.items)]).all():
        raise InvalidError("There is no response to calibrate from.")
    try:
        if isinstance(document, NetworkDocument):
            from app.calibration import networks  # Loads SciPy.

            recorded = _without_listing_bias(instrument, recorded)
            outcome = networks.calibrate(instrument, document, recorded, options, _throttled(progress))
        else:
            outcome = posets.calibrate(instrument, document, recorded, options, _throttled(progress))
    except ModelError as error:
        raise InvalidError(str(error)) from None
    unfinished = [] if outcome.converged else ["The estimates were still moving when the search reached its limit."]
    outcome.document.pop("uncalibrated", None)
    free = np.array([name not in options.anchors for name in instrument.items])
    thin = (np.isfinite(recorded.outcomes[:, : len(free)]).sum(axis=0) < FEW_RESPONSES) & free
    if not instrument.calibrated and thin.sum() > _THIN_SHARE * free.sum():
        outcome.document["uncalibrated"] = True
        unfinished.append(f"It stays marked uncalibrated, as many items have under {FEW_RESPONSES} responses.")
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


def _without_listing_bias(instrument: Instrument, recorded: Recorded) -> Recorded:
    """Notes that name few findings, mostly present ones, are silent about absent ones rather than at random."""
    findings = recorded.outcomes[:, [place for place, item in enumerate(instrument.items.values()) if is_binary(item)]]
    known = np.isfinite(findings)
    if len(findings) < FEW_RESPONSES or not known.any():
        return recorded
    if known[:, known.any(axis=0)].mean() >= 0.5 or findings[known].mean() <= 0.5:
        return recorded
    warning = (
        "The cases list few findings, and mostly those present, so a finding that is not listed was taken as absent."
    )
    filled = replace(recorded, outcomes=recorded.outcomes.copy(), warnings=[*recorded.warnings, warning])
    studies.fill_as_absent(instrument, filled)
    studies.spare_the_implied(instrument, filled)
    return filled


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
