import json
import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given

from app.instruments.strategies import StrategyChoice
from core import outlook, simulation
from core.outlook import Outlook
from core.progress import Progress, seeds_for
from core.stopping import Reason
from tests import brute_force, samples


def engine(instrument, **choice):
    return instrument.engine(instrument.strategy_with(StrategyChoice(**choice)))


def reason(document, responses, **choice):
    instrument = samples.instrument(document)
    progress = Progress.start(instrument.model).after(*responses)
    return Reason(engine(instrument, **choice).ask(progress, seeds_for(0)).reasons[0])


def leaders(document, responses):
    groups = brute_force.merged(document, brute_force.posterior(document, responses))
    return {group for group, chance in groups.items() if chance >= max(groups.values()) * (1 - 1e-7)}


@given(brute_force.cases())
def test_settled_is_the_chance_over_every_way_that_the_test_could_end(case):
    document, responses = case
    document["items"] = [item | {"repeatable": False} for item in document["items"][:7]]
    responses = [*{place: outcome for place, outcome in responses if place < 7}.items()][:2]
    rest = [place for place in range(len(document["items"])) if place not in dict(responses)]
    now, before = leaders(document, responses), brute_force.posterior(document, responses)
    least = most = 0
    for outcomes in product((0, 1), repeat=len(rest)):
        more = list(zip(rest, outcomes, strict=True))
        chance = sum(
            weight * math.prod(abs(1 - x - brute_force.success(document["items"][j], state)) for j, x in more)
            for state, weight in before.items()
        )
        final = leaders(document, responses + more)
        least, most = least + chance * (len(now) == 1 and final == now), most + chance * bool(final & now)
    instrument = samples.instrument(document)
    belief = Progress.start(instrument.model).after(*responses).belief
    [settled] = Outlook(belief, instrument.loss, belief.candidates().open, None).settled
    assert not rest or settled <= most + (0.03 if settled > 0.94 else 0.2)
    if rest and belief.confidence()[0] < 0.95 and least > 0.98:
        assert settled >= least - 0.02


def test_settled_tests_agree_with_the_full_test_as_often_as_stated():
    instrument = samples.instrument(samples.skills("abc", ["a", "b", "c", "ab", "bc"] * 3, guess=0.35, slip=0.2))
    model, generator = instrument.model, np.random.default_rng(0)
    states = generator.integers(8, size=1500)
    recorded = np.array([model.respond(states, np.full(1500, j), generator.random(1500)) for j in range(15)]).T
    lengths = []
    for stop in ({"settled": 0.95}, {"probability": 0.95}):
        trials = list(simulation.replay(model, engine(instrument, stop=stop), recorded, 0))
        assert np.mean([trial.run.decision.label.holds == trial.reference.holds for trial in trials]) > 0.95
        lengths.append(np.mean([trial.run.length for trial in trials]))
    assert lengths[0] < lengths[1] - 2


def test_a_majority_that_cannot_be_overturned_is_settled():
    five = samples.skills("a", "aaaaa", guess=0.4, slip=0.4)
    assert reason(five, [(0, 1), (1, 1)]) == Reason.NONE
    assert reason(five, [(0, 1), (1, 1), (2, 1)]) == Reason.SETTLED
    assert reason(five, [(0, 1), (1, 1)], stop={"max_items": 3}) == Reason.SETTLED


def test_repeatable_items_are_settled_only_within_a_limit():
    endless, told = samples.skills("a", "a", guess=0.4, slip=0.4, repeatable=True), [(0, 1)] * 20
    assert reason(endless, told, stop={"settled": 0.98}) == Reason.NONE
    assert reason(endless, told[:3], stop={"max_items": 5}) == Reason.SETTLED
    assert reason(endless, told[:3], stop={"max_items": 25}) == Reason.NONE


def test_beyond_the_draws_a_bound_stands_in():
    large, rule = samples.skills("a", "a" * 300), {"settled": 0.98}
    assert reason(large, [(0, 1), (1, 1)], stop=rule) == Reason.NONE
    assert reason(large, [(0, 1), (1, 1), (2, 1)], stop=rule) == Reason.SETTLED


def test_a_large_bank_gets_the_same_bound_from_the_items_that_fit(monkeypatch):
    instrument = samples.instrument(samples.skills("ab", ["a", "b", "ab"] * 20))
    belief = Progress.start(instrument.model).after((0, 1), (1, 0)).belief
    view = (belief, instrument.loss, belief.candidates().open, 30)
    whole = Outlook(*view).settled
    monkeypatch.setattr(outlook, "MAX_CELLS", instrument.model.enumeration.chances.size - 1)
    assert 0.79 < whole[0] <= belief.confidence()[0]
    assert Outlook(*view).settled == pytest.approx(whole, abs=1e-12)


def test_the_order_of_responses_and_the_seed_change_nothing():
    instrument = samples.instrument(json.loads(samples.FRACTIONS.read_text("utf-8")))
    strategy, told = engine(instrument, stop={"max_items": 12}), [(item, item % 3 > 0) for item in range(0, 18, 2)]
    start = Progress.start(instrument.model)
    one, other = (
        strategy.ask(start.after(*told), seeds_for(1), 5),
        strategy.ask(start.after(*told[::-1]), seeds_for(2), 5),
    )
    assert one.items.tolist() == other.items.tolist()
    assert one.scores == pytest.approx(other.scores, abs=1e-12)


def test_identical_items_go_in_order():
    instrument = samples.instrument(samples.skills("a", "a" * 9, guess=0.3, slip=0.3))
    advice = engine(instrument).ask(Progress.start(instrument.model).after((0, 1), (1, 1)), seeds_for(0), 3)
    assert advice.items.tolist() == [[2, 3, 4]]


def test_identical_items_score_alike_when_few_more_fit():
    instrument = samples.instrument(samples.skills("a", "a" * 9, guess=0.3, slip=0.3))
    strategy = engine(instrument, stop={"max_items": 3})
    [scores] = strategy.ask(Progress.start(instrument.model).after((0, 1)), seeds_for(0), 5).scores
    assert scores == pytest.approx([scores[0]] * 5)


def test_confidence_needs_every_skill_but_not_one_that_no_item_can_tell():
    rule = {"confidence": 0.89}
    assert reason(samples.two_skills(), [(0, 1), (2, 1)], stop=rule) == Reason.NONE
    assert reason(samples.two_skills(), [(0, 1), (1, 0)], stop=rule) == Reason.CONFIDENCE
    assert reason(samples.skills("ab", ["ab"] * 4), [(0, 0)], stop=rule) == Reason.CONFIDENCE


def test_risk_is_in_the_units_of_the_loss():
    dear, told = samples.skills("a", "aaa") | {"loss": 50}, [(0, 1)]
    assert reason(dear, told, stop={"risk": 5}) == Reason.RISK
    assert reason(dear, told, stop={"risk": 4.9}) == Reason.NONE


@pytest.mark.parametrize(("name", "agreement", "items"), [("fraction_subtraction", 0.97, 6), ("ecpe", 0.975, 12.5)])
def test_real_examinees_take_short_tests(command, data, tmp_path, name, agreement, items):
    folder, fitted = data / "skills" / name, tmp_path / "fitted.json"
    command("calibrate", folder / "q_matrix.csv", folder / "responses.csv", "--model", "dina", "-o", fitted)
    figures = command.json("replay", fitted, folder / "responses.csv")
    assert figures["agreement"] >= agreement
    assert figures["mean_items"] <= items
