import json

import pytest
from hypothesis import given

from app.errors import InvalidError
from app.instruments.checks import check
from app.instruments.documents import as_json, parse
from app.instruments.strategies import NETWORK_RULES, PLANNED, POSET_RULES, StrategyChoice
from core.network import selection as network_selection
from core.poset import selection as poset_selection
from tests import brute_force, samples
from tests.samples import skills


def poset(states, items=()):
    return {"kind": "poset", "title": "Sample", "states": states, "items": list(items)}


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (skills({"a": "b", "b": "c", "c": "a"}, ["a"]), "prerequisites form a cycle: a → c → b → a"),
        (poset([{"id": "x", "covers": ["y"]}, {"id": "y", "covers": ["x"]}]), "covers form a cycle: x → y → x"),
        (skills("a", ["a", "a"], id="same"), "Duplicate item id: same"),
        (poset([{"id": "x"}, {"id": "x"}]), "Duplicate state id: x"),
        (skills("a", ["az"]), "Unknown skill in item q0: z"),
        (skills({"a": "z"}, ["a"]), "Unknown skill in the prerequisites of a: z"),
        (skills("a", ["a"], guess=1.2), r"items\[q0\].guess: .*less than or equal to 1"),
        (skills("a", ["a"], gues=0.2), r"items\[q0\].gues: Extra"),
        (skills("a", ["a"], model="gdina"), "go together"),
        (skills("a", ["a"], None, None, model="gdina", probabilities={"1": 0.9}), "patterns 0 and 1"),
        (skills("a", ["a"]) | {"format": 2}, "format"),
        (skills("a", ["a"]) | {"strategy": {"select": "best"}}, "no rule 'best'"),
        (
            skills({"a": "", "b": "a"}, []) | {"prior": [{"state": ["b"], "probability": 1}]},
            "b but not its prerequisite a",
        ),
        (poset([{"id": "x", "prior": 1}, {"id": "y"}]), "none for y"),
        (poset([{"id": "x", "prior": 0}]), "no state any weight"),
        ({"title": "No kind"}, "kind"),
    ],
)
def test_a_fault_is_refused_by_name(document, message):
    with pytest.raises(InvalidError, match=message):
        samples.instrument(document)


@pytest.mark.parametrize(
    ("document", "warning"),
    [
        (skills("a", ["a"], guess=0.7, slip=0.3), "mastery does not help: q0."),
        (skills("a", ["a"], guess=0.9, slip=0.3, model="dino"), "mastery does not help: q0."),
        (skills("a", ["a", ""]), "no skill, which tell nothing: q1."),
        (skills("ab", ["a"]), "Skills with no item: b."),
        (skills("ab", ["a", "ab"]), "undetermined for some subjects: b."),
        (skills("a", ["a"], guess=0), "for good: q0."),
        (skills("a", ["a"], question={"type": "text", "text": r"$\frac{1$", "key": "x"}), "cannot be shown: q0."),
        (poset([{"id": "x"}, {"id": "y"}]), "no item tells apart: x = y."),
    ],
)
def test_a_weakness_is_named_by_the_check(document, warning):
    assert [found for found in check(samples.instrument(document)).warnings if found.endswith(warning)]


@pytest.mark.parametrize(("example", "states"), [(samples.FRACTIONS, 80), (samples.DIAMOND, 4)])
def test_the_examples_tell_all_their_states_apart(example, states):
    document = json.loads(example.read_text("utf-8"))
    found = check(samples.instrument(document))
    assert (found.states, found.warnings) == (states, [])
    assert len(brute_force.states(document)) == states


@given(brute_force.skills_documents() | brute_force.poset_documents())
def test_a_document_is_stored_as_it_was_written(document):
    assert as_json(parse(document)) == {"format": 1} | document


@pytest.mark.parametrize(
    ("stop", "in_force"),
    [
        (None, (0.95, 1, 30)),
        ({"min_items": 5}, (0.95, 5, 30)),
        ({"max_items": 10}, (0.95, 1, 10)),
        ({"probability": 0.8}, (0.8, 1, None)),
        ({"probability": None, "max_items": 10}, (None, 1, 10)),
    ],
)
def test_a_stopping_rule_replaces_the_default_and_limits_only_add(stop, in_force):
    limited = samples.instrument(samples.two_skills() | {"strategy": {"stop": {"max_items": 30}}})
    found = limited.strategy_with(StrategyChoice(stop=stop)).stop
    assert (found.probability, found.min_items, found.max_items) == in_force


def test_a_plan_drops_the_default_rules_and_another_selection_brings_them_back():
    planned = samples.instrument(samples.two_skills() | {"strategy": {"select": "lookahead", "stop": {"max_items": 5}}})
    assert planned.strategy.stop.model_dump(exclude_defaults=True) == {"max_items": 5}
    stop = planned.strategy_with(StrategyChoice(select="gdi")).stop
    assert stop.model_dump(exclude_defaults=True) == {"probability": 0.95, "settled": 0.98, "max_items": 5}


def test_the_rules_on_offer_are_those_of_the_engine():
    assert set(POSET_RULES) == {*poset_selection.RULES, *PLANNED, "agreement"}
    assert set(NETWORK_RULES) == {*network_selection.RULES, *PLANNED, "agreement", "target"}
