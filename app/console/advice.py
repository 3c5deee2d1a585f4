"""What the console shows beyond the view: the grounds for each condition, and what each test could change."""

from typing import TYPE_CHECKING

import numpy as np
from pydantic import BaseModel, Field

from app.errors import InvalidError
from app.instruments import outcomes
from app.instruments.strategies import StrategyChoice
from app.reports.summary import Summary
from app.sessions.log import Log
from app.sessions.views import Ranked
from core.logs import greatest
from core.selection import success

if TYPE_CHECKING:
    from core.network.model import NetworkBelief

_DIFFERENTIAL = 8
_TESTS = 3
_FAINT = 1e-7
_EFFECTS = 3
_NOTICEABLE = 0.005


class Suspect(BaseModel):
    condition: str
    name: str
    probability: float
    supporting: list[str] = Field(description="Findings, the weightiest first.")
    against: list[str]


class Effect(BaseModel):
    condition: str
    now: float
    if_present: float
    if_absent: float


class ValueEffect(BaseModel):
    value: str
    chance: float
    foremost: float = Field(description="The probability of the leading condition or the target, given this value.")
    leading: str = Field(description="The condition that would lead.")


class NextTest(Ranked):
    name: str
    cost: float | None
    chance_present: float | None = None
    effects: list[Effect] = Field(
        [], description="On the leading condition or the target, then on those that it moves most."
    )
    values: list[ValueEffect] = Field([], description="For a finding with several values, in place of those two.")


class Advice(BaseModel):
    step: int
    differential: list[Suspect] = Field(description="The likeliest conditions, in falling order.")
    tests: list[NextTest] = Field(description="The best few, best first.")
    pending: list[str] = Field(description="The items whose results are awaited.")


def advise(log: Log, target: str | None = None) -> Advice:
    """With a `target`, the tests are those that best rule it in or out. The session's strategy stays as it is."""
    from core.network.explanation import grounds
    from core.network.model import NetworkBelief

    log.instrument.must_not_be_a_batch("The console")
    instrument, view, belief = log.instrument, log.view, log.belief
    if not isinstance(belief, NetworkBelief):
        raise InvalidError("Only a session on a network has a console.")
    network, ranking = belief.model.network, view.next
    if target and not log.closings:
        instrument.strategy_with(StrategyChoice.model_construct(target=target))  # Refuses an unknown condition.
        scores = belief.information_about(network.conditions.index(target))[0] * belief.candidates().open[0]
        best = [item for item in greatest(scores, _TESTS).tolist() if scores[item] > _FAINT]
        ranking = [Ranked(item=network.items[item], score=scores[item]) for item in best]

    differential = []
    for condition, probability in Summary(instrument, view).leading(_DIFFERENTIAL):
        supporting, against = (
            [network.items[item] for item in side] for side in grounds(belief, network.conditions.index(condition))
        )
        name = instrument.names[condition]
        differential.append(
            Suspect(condition=condition, name=name, probability=probability, supporting=supporting, against=against)
        )
    return Advice(
        step=view.step,
        differential=differential,
        tests=[_test(log, belief, ranked, target or differential[0].condition) for ranked in ranking[:_TESTS]],
        pending=[given.item for given in log.responses if given.status == "pending"],
    )


def _test(log: Log, belief: "NetworkBelief", ranked: Ranked, foremost: str) -> NextTest:
    """All of its results are told at once, to copies of the subject."""
    model, item = belief.model, log.instrument.items[ranked.item]
    code, first, categories = model.item_code(item.id), model.features.index(foremost), outcomes.categories_of(item)
    results = np.arange(len(categories) or 2, dtype=np.float64)[:, None]
    after = belief.take(np.zeros(len(results), np.intp)).tell(np.full(results.shape, code), results).marginals()
    test = NextTest(**dict(ranked), name=log.instrument.title_of(item.id), cost=item.cost)
    if categories and model.network.values:
        chances = belief.expect_of_values(success)[0, model.network.values.columns_of(code)].clip(0, 1)
        test.values = [
            ValueEffect(value=category.text, chance=chance, foremost=then[first], leading=model.features[then.argmax()])
            for category, chance, then in zip(categories, chances, after, strict=True)
        ]
        return test
    now, (absent, present) = belief.marginals()[0], after
    swings = abs(present - absent)
    moved = [place for place in greatest(swings, _EFFECTS).tolist() if swings[place] >= _NOTICEABLE]
    test.chance_present = float(belief.expect(success)[0, code].clip(0, 1))
    test.effects = [
        Effect(condition=model.features[place], now=now[place], if_present=present[place], if_absent=absent[place])
        for place in list(dict.fromkeys([first, *moved]))[:_EFFECTS]
    ]
    return test
