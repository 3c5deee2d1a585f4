from itertools import compress, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import InvalidError
from core.progress import Progress
from tests import brute_force, samples

CHAIN = {
    "kind": "poset",
    "title": "Chain",
    "states": [{"id": "well"}, {"id": "mild", "covers": ["well"]}, {"id": "severe", "covers": ["mild"]}],
    "items": [{"id": state, "state": state, "guess": 0.2, "slip": 0.2} for state in ("mild", "severe")],
}
FEVER = {
    "kind": "network",
    "title": "Fever",
    "conditions": [{"id": "flu", "prior": 0.1}, {"id": "cold", "prior": 0.1}],
    "items": [{"id": "fever", "leak": 0.3, "links": {"flu": 0.8}}, {"id": "nose", "leak": 0.1, "links": {"cold": 0.8}}],
}


def decided(document, *responses):
    instrument = samples.instrument(document)
    belief = Progress.start(instrument.model).after(*responses).belief
    risk = instrument.loss.risk(belief)[0]
    assert instrument.loss.risk_in(instrument.model.enumeration, belief.weights())[0] == pytest.approx(risk, abs=1e-9)
    return instrument.loss.decisions(belief)[0], risk


@given(brute_force.cases(brute_force.skills_documents()), st.floats(0.1, 9), st.floats(0.1, 9))
def test_a_loss_for_each_skill_gives_the_least_expected_loss(case, missed, false):
    document, responses = case
    names, now = [skill["id"] for skill in document["skills"]], brute_force.posterior(document, responses)

    def expected(stated):
        return sum(p * (missed * len(state - stated) + false * len(stated - state)) for state, p in now.items())

    least = min(expected(set(compress(names, bits))) for bits in product((0, 1), repeat=len(names)))
    (label, probability), risk = decided(document | {"loss": {"missed": missed, "false": false}}, *responses)
    assert [risk, expected(set(label.holds))] == pytest.approx([least, least], abs=1e-7)
    fitting = (p for state, p in now.items() if state - set(label.undetermined) == set(label.holds))
    assert probability == pytest.approx(sum(fitting), abs=1e-9)


def test_a_table_can_prefer_a_less_likely_state():
    told = (0, 1), (1, 0)  # The posterior is 4/21, 16/21 and 4/21 of their sum: 1/6, 2/3 and 1/6.
    assert decided(CHAIN, *told)[0].label.names == ("mild",)
    table = [{"decide": state, "truth": "severe", "loss": 10} for state in ("well", "mild")]
    (label, probability), risk = decided(CHAIN | {"loss": {"table": table}}, *told)
    assert (label.names, probability, risk) == (("severe",), pytest.approx(1 / 6), pytest.approx(5 / 6))


def test_a_huge_loss_that_is_ruled_out_does_not_blur_the_others():
    items = [CHAIN["items"][0], CHAIN["items"][1] | {"slip": 0}]
    loss = {"table": [{"decide": "well", "truth": "severe", "loss": 1e12}]}
    (label, probability), _ = decided(CHAIN | {"items": items, "loss": loss}, (0, 1), (1, 0))
    assert (label.names, probability) == (("mild",), pytest.approx(0.8))


@pytest.mark.parametrize("loss", [{"missed": {"flu": 5}}, {"table": [{"decide": [], "truth": "flu", "loss": 9}]}])
def test_a_network_states_a_condition_that_is_dear_to_miss(loss):
    assert decided(FEVER, (0, 1), (1, 0))[0].label.holds == ()
    assert decided(FEVER | {"loss": loss}, (0, 1), (1, 0))[0].label.holds == ("flu",)


@pytest.mark.parametrize(
    ("loss", "message"),
    [
        ({"missed": {"x": 2}}, "names x"),
        ({"table": [{"decide": "x", "truth": "mild", "loss": 1}]}, "names x"),
        ({"table": [{"decide": "well", "truth": "mild", "loss": 1}] * 2}, "Duplicate decision: well for mild"),
        (-1, "loss"),
    ],
)
def test_a_bad_loss_is_named(loss, message):
    with pytest.raises(InvalidError, match=message):
        samples.instrument(CHAIN | {"loss": loss})
