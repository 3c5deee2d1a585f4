"""Calibrating a `network` document from labelled cases."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any

import numpy as np

from app.calibration.outcome import Outcome, estimate, written
from app.calibration.results import ConditionResult, Estimate, FindingResult, Options
from app.errors import InvalidError
from app.files.responses import Recorded
from app.instruments.documents import as_json
from app.instruments.instrument import Instrument
from app.instruments.kinds.network_document import Finding, NetworkDocument
from core.arrays import Floats
from core.calibration.likelihood import EDGE, FEW_RESPONSES
from core.calibration.networks import Cases, Causes, fit_finding, fit_priors, held_finding
from core.calibration.values import Distributions, fit_values
from core.network.model import NetworkModel
from core.network.network import Network

MAX_CELLS = 2**26
"""Different sets of true conditions, times the conditions."""
FEW_CASES = 5


def calibrate(
    instrument: Instrument,
    document: NetworkDocument,
    recorded: Recorded,
    options: Options,
    report: Callable[[float], None],
) -> Outcome:
    if options.model or options.monotone:
        raise InvalidError("A network has one model, the noisy-OR. Choose no model, and no monotone fit.")
    if recorded.truth is None:
        raise InvalidError('A network is calibrated from labelled cases: JSON Lines with "conditions" on every line.')
    model = instrument.model
    assert isinstance(model, NetworkModel)
    network, place = model.network, {name: index for index, name in enumerate(instrument.names)}
    usable = np.array([not document.exclusive or (len(true) == 1 and true[0] in place) for true in recorded.truth])
    if not usable.any():
        raise InvalidError("No case has exactly one of the network's conditions, as an exclusive network needs.")
    truth = [[place[name] for name in true if name in place] for true in compress(recorded.truth, usable)]
    outcomes = recorded.outcomes[usable]

    new = as_json(document)
    conditions, loglik = _conditions(network, truth, outcomes)
    for entry, condition in zip(new["conditions"], conditions, strict=True):
        entry["prior"] = written(condition.prior.value)
    broad = set(compress(network.items, network.above.sum(axis=0)))
    known = np.isfinite(outcomes).sum(axis=0)
    valued = {item: finding for item, finding in enumerate(document.items) if finding.values}
    binary = outcomes.copy() if valued else outcomes
    binary[:, [*valued]] = np.nan
    fits, findings, added = _findings(network, truth, binary, {*options.anchors, *broad}, report), [], []
    parameters = len(conditions) - document.exclusive
    for item, (entry, causes) in enumerate(zip(new["items"], fits, strict=True)):
        if causes is None:
            continue
        findings.append(result := _finding(network, entry["id"], causes, outcomes[:, item], options))
        loglik += causes.loglik
        if not (result.anchored or result.id in broad):
            parameters += len(causes.chances)
            # A link passed down from a broader finding stays unwritten, or it would be passed up again.
            own, before = entry.get("links", {}), network.links_to(np.array([item]))[causes.linked, 0]
            estimated = zip(result.links, causes.chances[1:], before, strict=True)
            links = {name: written(chance) for name, chance, old in estimated if name in own or not old}
            added += [f"{name} to {result.id}" for name in links if name not in own]
            entry.update(leak=written(causes.chances[0]), links=own | links)
    counted = {item: finding for item, finding in valued.items() if known[item]}
    for item, finding in counted.items():
        held = finding.id in options.anchors
        fields, own_loglik = _distributions(network, item, finding, truth, outcomes[:, item], held)
        loglik += own_loglik
        if not held:
            new["items"][item].update(fields)
            own = fields["distributions"]
            parameters += (len(finding.values) - 1) * min(len(own) + 1, len(conditions))
            added += [f"{name} to {finding.id}" for name in own if name not in finding.distributions]
    refitted = {item: finding.id for item, finding in counted.items() if finding.id not in options.anchors}
    seen = set(compress(network.items, known))
    notes = {
        "Cases left out, as they have not exactly one of the conditions": compress(recorded.subjects, ~usable),
        f"Conditions with fewer than {FEW_CASES} cases": [condition.id for condition in conditions if condition.thin],
        "Findings known in no case, left as they were": [name for name in instrument.items if name not in seen],
        f"Findings known in fewer than {FEW_RESPONSES} cases, drawn towards their previous values": [
            *(finding.id for finding in findings if finding.thin),
            *(name for item, name in refitted.items() if known[item] < FEW_RESPONSES),
        ],
        "Findings that narrower ones imply, left as they were": sorted(seen & broad),
        "Findings never recorded as absent, which overstates their links unless unlisted findings count as absent": [
            finding.id for finding in findings if finding.present == finding.responses
        ],
        "Findings with several values, whose new distributions are not in the table of findings": refitted.values(),
        "Links added": added,
    }
    made = [causes for causes in fits if causes]
    converged, steps = all(causes.converged for causes in made), max((causes.steps for causes in made), default=0)
    details = {"conditions": conditions, "findings": findings}
    return Outcome(new, loglik, parameters, len(truth), converged, steps, notes, details)


def _conditions(network: Network, truth: Sequence[list[int]], outcomes: Floats) -> tuple[list[ConditionResult], float]:
    factors = np.flatnonzero(~network.askable)
    contexts, of, people = np.unique(outcomes[:, factors] == 1, axis=0, return_inverse=True, return_counts=True)
    having = np.zeros((len(contexts), len(network.conditions)))
    for context, true in zip(of, truth, strict=True):
        having[context, true] += 1
    log_factors = contexts @ network.log_factors[:, factors].toarray().T
    chances, loglik = fit_priors(having, people.astype(np.float64), log_factors, network.priors, network.exclusive)
    errors = np.sqrt(chances * (1 - chances) / len(truth))
    return [
        ConditionResult(id=name, cases=cases, prior=Estimate(value=chance, se=error), thin=cases < FEW_CASES)
        for name, cases, chance, error in zip(network.conditions, having.sum(axis=0), chances, errors, strict=True)
    ], loglik


def _findings(
    network: Network, truth: Sequence[list[int]], outcomes: Floats, held: set[str], report: Callable[[float], None]
) -> list[Causes | None]:
    """For each finding that some case knows, with the links of the conditions that such a case has."""
    groups: dict[frozenset[int], int] = {}
    of = np.array([groups.setdefault(frozenset(true), len(groups)) for true in truth])
    if len(groups) * len(network.conditions) > MAX_CELLS:
        raise InvalidError(f"Different sets of true conditions times the conditions must be at most {MAX_CELLS:,}.")
    having = np.zeros((len(groups), len(network.conditions)), np.bool_)
    for true, group in groups.items():
        having[group, list(true)] = True
    fits: list[Causes | None] = []
    for item, name in enumerate(compress(network.items, network.askable)):
        report(item / len(network.items))
        column = outcomes[:, item]
        known, present = (np.bincount(of, marked).astype(np.float64) for marked in (~np.isnan(column), column == 1))
        if not known.any():
            fits.append(None)
            continue
        cases = Cases(having[known > 0], known[known > 0], present[known > 0])
        links = network.links_to(np.array([item]))[:, 0]
        linked = np.flatnonzero((links > 0) & cases.conditions.any(axis=0))
        fit = held_finding if name in held else fit_finding
        fits.append(fit(cases, linked, np.append(network.leaks[item], links[linked])))
    return fits


def _distributions(
    network: Network, item: int, finding: Finding, truth: Sequence[list[int]], outcomes: Floats, held: bool
) -> tuple[dict[str, Any], float]:
    """The new fields of a finding with several values, and its log likelihood."""
    assert network.values
    known, columns = np.isfinite(outcomes), network.values.columns_of(item)
    counts = np.zeros((len(network.conditions), len(finding.values)))
    np.add.at(counts, (np.ravel(truth)[known], outcomes[known].astype(np.intp)), 1)
    own = np.array([name in finding.distributions for name in network.conditions])
    fit = Distributions(own, network.values.chances[:, columns], network.values.default[columns])
    fit = fit if held else fit_values(counts, fit)
    default, *rows = (
        dict(zip(finding.values, map(written, row), strict=True)) for row in (fit.default, *fit.chances[fit.own])
    )
    fields = {"default": default, "distributions": dict(zip(compress(network.conditions, fit.own), rows, strict=True))}
    return fields, float(np.vdot(counts, np.log(fit.chances.clip(EDGE))))


def _finding(network: Network, name: str, causes: Causes, outcomes: Floats, options: Options) -> FindingResult:
    leak, *links = map(estimate, causes.chances, causes.errors)
    responses, anchored = int(np.count_nonzero(~np.isnan(outcomes))), name in options.anchors
    return FindingResult(
        id=name,
        responses=responses,
        present=int(np.count_nonzero(outcomes == 1)),
        leak=leak,
        links={network.conditions[place]: link for place, link in zip(causes.linked, links, strict=True)},
        anchored=anchored,
        thin=responses < FEW_RESPONSES and not anchored,
    )
