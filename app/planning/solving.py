"""From an instrument to its plan, within a time."""

import math
import time
from collections.abc import Callable

from app.errors import InvalidError
from app.instruments import outcomes, plans
from app.instruments.instrument import Instrument
from app.instruments.kinds.pooling_document import FALSE, MISSED
from app.instruments.strategies import Constraints, Stop, StrategyChoice
from app.planning.results import Options, Plan, Present, Step
from app.reports.summary import describe
from app.wording import counted
from core.errors import ModelError
from core.planning import search, solution
from core.planning.problem import Problem
from core.planning.risk import bayes_risk
from core.stopping import MAX_ITEMS

_TREE_STEPS, _TREE_ITEMS = 31, 5
_WIDTHS = (32, 256, 2048, 16384)
_BINARY = {"network": ("Absent", "Present"), "pooling": ("Negative", "Positive")}
_FOR_THE_PRESENT = 0.3
"""The share of the time that the instrument's own strategy may take."""


def prepared(instrument: Instrument, options: Options) -> tuple[Instrument, Problem]:
    """The instrument as the options have it. One that cannot be solved is refused."""
    if options.loss is not None:
        instrument = Instrument(instrument.document.model_copy(update={"loss": options.loss}))
    most = options.max_items or instrument.strategy.stop.max_items or MAX_ITEMS
    try:
        problem = plans.problem_of(instrument, instrument.model, most, options.cost)
        search.must_fit(problem)
    except ModelError as error:
        raise InvalidError(f"This instrument cannot be solved. {error}{plans.remedy(instrument)}") from None
    return instrument, problem


def solve(instrument: Instrument, options: Options, report: Callable[[float], None] = lambda _: None) -> Plan:
    """`report` is told what share of the time has gone."""
    started = time.perf_counter()

    def within(share: float) -> bool:
        gone = (time.perf_counter() - started) / options.seconds
        report(min(gone, 1))
        return gone < share

    instrument, problem = prepared(instrument, options)
    pooling = instrument.pooling
    present = None if pooling else _present(instrument, problem, lambda _: within(_FOR_THE_PRESENT))
    found = solution.solve(problem, lambda _: within(1))
    tree = _step(instrument, problem, found.tree(_TREE_STEPS, _TREE_ITEMS))
    return Plan(
        risk=found.risk,
        first=pooling.ids(pooling.pool(tree.item)) if pooling and tree.item else tree.item,
        lower_bound=found.lower_bound,
        optimal=found.proven,
        exact=not problem.enumeration.banded,
        mean_items=found.mean_items,
        mean_cost=found.mean_cost,
        mean_loss=max(0, found.risk - found.mean_cost),
        present=present,
        tree=tree,
        notes=_notes(instrument, problem, options),
        calibrated=instrument.calibrated,
        seconds=time.perf_counter() - started,
    )


def _present(instrument: Instrument, problem: Problem, going: Callable[[int], bool]) -> Present:
    """From the widest tree that can be finished in the time."""
    limits = Stop(max_items=problem.max_items, min_items=min(instrument.strategy.stop.min_items, problem.max_items))
    own = instrument.engine(instrument.strategy_with(StrategyChoice(stop=limits)))
    risk = bayes_risk(problem, own, width=_WIDTHS[0], going=going)
    for width in _WIDTHS[1:]:
        if risk.low == risk.high or (wider := bayes_risk(problem, own, width=width, going=going)).estimate is None:
            break
        risk = wider
    return Present(**risk._asdict())


def _step(instrument: Instrument, problem: Problem, step: solution.Step) -> Step:
    item, label = None if step.item is None else problem.model.item_name(step.item), step.decision.label
    return Step(
        outcome=None if step.row is None else _outcome(instrument, problem, step.row),
        share=step.reach,
        item=item,
        text=instrument.title_of(item) if item else describe(instrument, [*label.names], [*label.undetermined]),
        probability=step.decision.probability,
        branches=[_step(instrument, problem, branch) for branch in step.branches],
    )


def _outcome(instrument: Instrument, problem: Problem, row: int) -> str:
    enumeration = problem.enumeration
    item = instrument.item(problem.model.item_name(int(enumeration.item_of[row])))
    code, binary = float(enumeration.outcomes[row]), _BINARY.get(instrument.document.kind, ("Wrong", "Right"))
    if enumeration.banded and (score := outcomes.score_of(item)):
        digits = max(0, 2 - math.ceil(math.log10(score.max - score.min)))
        return f"About {outcomes.worded(item, round(code, digits) + 0.0)}"
    return outcomes.worded(item, outcomes.decoded(item, code), binary)


def _notes(instrument: Instrument, problem: Problem, options: Options) -> list[str]:
    notes, strategy = [], instrument.strategy
    if options.cost is None and (assumed := plans.assumed_cost(instrument)) is not None:
        notes.append(plans.assumption(assumed))
    elif options.loss is None and "loss" not in instrument.document.model_fields_set:
        notes.append(
            f"No loss is stated, so a missed positive is taken to cost {MISSED} assays, and a false one {FALSE}."
            if instrument.pooling
            else "No loss is stated, so a wrong decision is taken to cost 1, in the units of the items’ costs."
        )
    if problem.max_items < MAX_ITEMS:
        notes.append(f"Tests are limited to {counted(problem.max_items, 'item')}.")
    if problem.enumeration.banded:
        notes.append(
            "Scores were grouped into bands. The risks and the bound are those of the bands: "
            "a strategy that uses the exact scores may do a little better."
        )
    watched = instrument.network and any(condition.cant_miss for condition in instrument.network.conditions)
    if instrument.pooling:
        notes.append(
            "The plan runs one pool at a time and calls by the least expected loss. "
            "Sessions keep to the batch’s thresholds and limits, and so can take more pools."
        )
    elif watched or strategy.constraints != Constraints() or strategy.stop.min_items > 1:
        notes.append(
            "The plan leaves out the least length, the strategy’s constraints and can’t-miss conditions. "
            "Sessions still keep to them, and so can be longer."
        )
    return notes
