"""What the console shows beyond the view: the grounds for each condition, and what each test could change."""

import numpy as np
from pydantic import BaseModel, Field

from app.errors import InvalidError
from app.instruments.strategies import StrategyChoice
from app.reports.summary import Summary
from app.sessions.log import Log
from app.sessions.views import Ranked
from core.logs import greatest
from core.selection import success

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


class NextTest(Ranked):
    name: str
    cost: float | None
    chance_present: float
    effects: list[Effect] = Field(
        description="On the leading condition or the target, then on those that it moves most."
    )


class Advice(BaseModel):
    step: int
    differential: list[Suspect] = Field(description="The likeliest conditions, in falling order.")
    tests: list[NextTest] = Field(description="The best few, best first.")
    pending: list[str] = Field(description="The items whose results are awaited.")


def advise(log: Log, target: str | None = None) -> Advice:
    """With a `target`, the tests are those that best rule it in or out. The session's strategy stays as it is."""
    from core.network.explanation import grounds
    from core.network.model import NetworkBelief

    instrument, view, belief = log.instrument, log.view, log.belief
    if not isinstance(belief, NetworkBelief):
        raise InvalidError("Only a session on a network has a console.")
    network, ranking = belief.model.network, view.next
    if target and not log.closings:
        instrument.strategy_with(StrategyChoice(target=target))  # Refuses an unknown condition.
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
        tests=_tests(log, ranking[:_TESTS], target or differential[0].condition),
        pending=[given.item for given in log.responses if given.status == "pending"],
    )


def _tests(log: Log, ranking: list[Ranked], foremost: str) -> list[NextTest]:
    """Both results of every test are told at once, to copies of the subject."""
    if not ranking:
        return []
    instrument, belief, model = log.instrument, log.belief, log.instrument.model_for(log.strategy)
    codes = np.array([model.item_code(ranked.item) for ranked in ranking], np.intp)
    copies = belief.take(np.zeros(2 * len(codes), np.intp))
    after = copies.tell(codes.repeat(2)[:, None], np.tile([1.0, 0.0], len(codes))[:, None]).marginals()
    first, now, tests = model.features.index(foremost), belief.marginals()[0], []
    for ranked, code, present, absent in zip(ranking, codes, after[::2], after[1::2], strict=True):
        swings = abs(present - absent)
        moved = [place for place in greatest(swings, _EFFECTS).tolist() if swings[place] >= _NOTICEABLE]
        effects = [
            Effect(condition=model.features[place], now=now[place], if_present=present[place], if_absent=absent[place])
            for place in list(dict.fromkeys([first, *moved]))[:_EFFECTS]
        ]
        tests.append(
            NextTest(
                **dict(ranked),
                name=instrument.title_of(ranked.item),
                cost=instrument.items[ranked.item].cost,
                chance_present=belief.expect(success)[0, code].clip(0, 1),
                effects=effects,
            )
        )
    return tests
