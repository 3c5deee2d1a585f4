"""Calibration gives back what made the data, holds on awkward data, and reaches the published maxima."""

import csv
import json
from functools import cache

import numpy as np
import pytest

from app.calibration.fitting import calibrate
from app.calibration.results import Options
from app.errors import InvalidError
from app.files.responses import Recorded
from app.instruments.reading import read_instrument
from app.instruments.studies import read_recorded
from tests import samples

NEEDS = ["a", "b", "c"] * 3 + ["ab", "ac", "bc", "abc"]


def recorded(outcomes, truth=None):
    return Recorded([str(row) for row in range(len(outcomes))], outcomes, np.zeros(outcomes.shape, bool), [], truth)


def answers(document, people=3000, missing=0.0):
    model, generator = samples.model(document), np.random.default_rng(1)
    table = np.array([np.array(item.success)[item.levels(model.merged.has)] for item in model.bank.items]).T
    chances = table[generator.choice(len(table), people, p=model.merged.prior)]
    return np.where(generator.random(chances.shape) < missing, np.nan, generator.random(chances.shape) < chances)


def fit(document, outcomes, truth=None, **options):
    fitted = calibrate(samples.instrument(document), recorded(outcomes, truth), Options(**options))
    json.dumps([fitted.calibration.model_dump(), fitted.document], allow_nan=False)
    fitted.instrument.verified()
    return fitted


def warning(fitted, words):
    [found] = [line for line in fitted.calibration.warnings if words in line]
    return found


@pytest.mark.parametrize(("truth", "model"), [("dina", "dina"), ("dino", "dino"), ("dino", "gdina")])
def test_simulated_parameters_come_back_within_their_errors(truth, model):
    true = samples.skills("abc", NEEDS, 0.25, 0.15, model=truth)
    true["skills"][0]["prior"] = 0.7
    fitted = fit(samples.skills("abc", NEEDS) | {"uncalibrated": True}, answers(true, missing=0.3), model=model)
    found = fitted.calibration
    assert all(abs(item.guess.value - 0.25) < 4 * item.guess.se for item in found.items)
    assert all(abs(item.slip.value - 0.15) < 4 * item.slip.se for item in found.items)
    assert [skill.prevalence for skill in found.skills] == pytest.approx([0.7, 0.5, 0.5], abs=0.06)
    assert (found.converged, found.warnings, fitted.instrument.calibrated) == (True, [], True)
    assert found.parameters == 7 + (38 if model == "gdina" else 26)
    assert found.bic - found.aic == pytest.approx(found.parameters * (np.log(3000) - 2))
    assert not any(item.suggestion for item in found.items)
    assert {item.model for item in fitted.instrument.document.items} == {model}


def test_the_accuracy_of_classification_is_known_for_three_like_items():
    document = samples.skills("a", "aaa", 0.2, 0.2)
    assert fit(document, answers(document, 20000)).calibration.skills[0].accuracy == pytest.approx(0.896, abs=0.01)


def test_wrong_entries_of_the_q_matrix_are_corrected():
    wrong = samples.skills("abc", [*NEEDS, "a", "bc"])
    items = fit(wrong, answers(samples.skills("abc", [*NEEDS, "ab", "c"]))).calibration.items
    assert {item.id: item.suggestion.skills for item in items if item.suggestion} == {"q13": ["a", "b"], "q14": ["c"]}
    assert [item.id for item in items if item.misfit] == ["q13", "q14"]


def test_a_monotone_fit_is_monotone_and_no_likelier():
    true = samples.skills("abc", NEEDS)
    true["items"][9] = {"id": "q9", "skills": ["a", "b"], "model": "gdina"}
    true["items"][9]["probabilities"] = {"00": 0.5, "10": 0.2, "01": 0.6, "11": 0.9}
    free, ordered = (fit(true, answers(true), monotone=monotone) for monotone in (False, True))
    assert "q9" in warning(free, "monotone")
    assert free.document["items"][9]["probabilities"] == pytest.approx(true["items"][9]["probabilities"], abs=0.07)
    written = ordered.document["items"][9]["probabilities"]
    assert written["00"] <= written["10"] == pytest.approx(0.35, abs=0.05)
    assert ordered.calibration.loglik < free.calibration.loglik


def test_anchored_thin_unanswered_and_constant_items():
    document = samples.skills({"a": [], "b": ["a"], "c": []}, NEEDS, 0.3, 0.3)
    outcomes = answers(samples.skills({"a": [], "b": ["a"], "c": []}, NEEDS), 600)
    outcomes[3:, 1] = outcomes[:, 2] = outcomes[:300, 6] = outcomes[300:, 7] = np.nan
    outcomes[:, 9], outcomes[:, 10] = 0, 1
    fitted = fit(document, outcomes, model="gdina", anchors=["q0"])
    items = fitted.document["items"]
    assert [items[0], items[2]] == [document["items"][0], document["items"][2]]
    assert items[1]["probabilities"] == pytest.approx({"0": 0.3, "1": 0.7}, abs=0.1)
    for words, item in {"fewer than": "q1", "no response": "q2", "nobody": "q9", "everybody": "q10"}.items():
        assert item in warning(fitted, words)
    assert all(0 < chance < 1 for item in fitted.instrument.model.bank.items for chance in item.success)
    assert fitted.calibration.fit.pairs == 9 * 8 // 2 - 1
    assert len(fitted.document["prior"]) == 6


@pytest.mark.parametrize("monotone", [False, True])
@pytest.mark.parametrize("model", ["dina", "dino", "gdina"])
@pytest.mark.parametrize("people", [1, 40])
def test_tiny_samples_and_an_item_with_no_skill(model, people, monotone):
    document = samples.skills("abc", ["ab", "", "a"])
    assert fit(document, answers(document, people), model=model, monotone=monotone).people_csv.count("\n") == people + 1


def test_calibrating_again_loses_no_profile_and_keeps_what_the_data_cannot_tell():
    document = samples.skills("abcd", ["a", "a", "bc", "bc", "abc"])
    document["skills"][3]["prior"] = 0.9
    outcomes = answers(document, 200)
    first = fit(document, outcomes)
    again = fit(first.document, outcomes)
    assert len(again.document["prior"]) == 16
    assert again.instrument.model.merged.of.tolist() == samples.model(document).merged.of.tolist()
    assert again.calibration.loglik == pytest.approx(first.calibration.loglik, abs=0.01)
    assert again.calibration.skills[3].prevalence == pytest.approx(0.9, abs=1e-4)


def test_a_knowledge_structure_keeps_its_states():
    states = {"": 0.1, "a": 0.2, "ab": 0.2, "abc": 0.2, "abcd": 0.3}
    prior = [{"state": list(state), "probability": chance} for state, chance in states.items()]
    document = samples.skills("abcd", "abcd" * 2) | {"prior": prior}
    found = fit(document, answers(document)).document["prior"]
    assert {"".join(one["state"]): one["probability"] for one in found} == pytest.approx(states, abs=0.03)


def test_items_on_an_explicit_poset():
    states = [{"id": "0", "prior": 0}, {"id": "A", "covers": ["0"], "prior": 0.5}]
    states += [{"id": "B", "covers": ["0"], "prior": 0.3}, {"id": "1", "covers": ["A", "B"], "prior": 0.2}]
    items = [{"id": f"q{at}", "state": state, "guess": 0.2, "slip": 0.1} for at, state in enumerate("AB1" * 3)]
    document = {"kind": "poset", "title": "Diamond", "states": states, "items": items}
    new = fit(document, answers(document)).document
    assert [state["prior"] for state in new["states"]] == pytest.approx([0, 0.5, 0.3, 0.2], abs=0.03)
    assert new["states"][0]["prior"] == 0
    assert [item["guess"] for item in new["items"]] == pytest.approx([0.2] * 9, abs=0.05)
    with pytest.raises(InvalidError, match="needs skills"):
        fit(document, answers(document), model="gdina")


def test_refusals_name_their_cause():
    outcomes = np.ones((2, 1))
    with pytest.raises(InvalidError, match="at most 65,536"):
        fit(samples.skills("abcdefghijklmnopq", "a"), outcomes)
    with pytest.raises(InvalidError, match="at most 8 skills, but not q0"):
        fit(samples.skills("abcdefghi", ["abcdefghi"]), outcomes, model="gdina")
    with pytest.raises(InvalidError, match="no item 'q7'"):
        fit(samples.skills("a", "a"), outcomes, anchors=["q7"])
    with pytest.raises(InvalidError, match="no response"):
        fit(samples.skills("a", "a"), outcomes * np.nan)


def test_progress_rises_to_one_and_can_cancel():
    document, told = samples.two_skills(), []
    arguments = samples.instrument(document), recorded(answers(document)), Options()
    calibrate(*arguments, told.append)
    assert told == sorted(told)
    assert (told[0], told[-1]) == (0, 1)
    with pytest.raises(ZeroDivisionError):
        calibrate(*arguments, lambda done: 1 / done)


@pytest.mark.parametrize("exclusive", [False, True])
def test_a_network_comes_back_from_labelled_cases(exclusive):
    generator, priors, links = np.random.default_rng(0), [0.5, 0.3, 0.2], np.array([[0.8, 0], [0.4, 0.6], [0, 0]])
    having = generator.multinomial(1, priors, 6000) if exclusive else generator.random((6000, 3)) < priors
    outcomes = (generator.random((6000, 2)) > 0.95 * np.exp(having @ np.log1p(-links))).astype(float)
    outcomes[generator.random(outcomes.shape) < 0.4] = np.nan
    findings = [{"id": "f", "links": {"x": 0.5}}, {"id": "g", "links": {"y": 1}}]
    document = {"kind": "network", "title": "N", "exclusive": exclusive, "items": findings}
    document["conditions"] = [{"id": name} for name in "xyz"]
    truth = [tuple(np.array(list("xyz"))[row > 0].tolist()) for row in having]
    fitted = fit(document, outcomes, truth)
    assert [condition["prior"] for condition in fitted.document["conditions"]] == pytest.approx(priors, abs=0.02)
    f, g = fitted.document["items"]
    assert (f["links"], g["links"]) == (
        pytest.approx({"x": 0.8, "y": 0.4}, abs=0.05),
        pytest.approx({"y": 0.6}, abs=0.05),
    )
    assert [f["leak"], g["leak"]] == pytest.approx([0.05, 0.05], abs=0.025)
    assert "y to f" in warning(fitted, "Links added")
    assert fit(document, outcomes, truth, anchors=["f"]).document["items"][0] == findings[0]
    with pytest.raises(InvalidError, match="labelled cases"):
        fit(document, outcomes)


def test_a_hierarchy_of_findings_gains_no_link_twice():
    findings = [{"id": "fever", "links": {"x": 0.6}}, {"id": "high", "leak": 0.005, "implies": ["fever"]}]
    document = {"kind": "network", "title": "N", "conditions": [{"id": "x"}], "items": findings}
    fitted = fit(document, np.tile([[1.0, 1], [1, 0], [0, 0]], (20, 1)), [("x",)] * 60)
    assert [item["links"] for item in fitted.document["items"]] == [{"x": 0.6}, {}]
    assert "fever" in warning(fitted, "narrower")


def test_a_factor_is_not_counted_into_the_prior():
    generator = np.random.default_rng(0)
    old = generator.random(8000) < 0.5
    ill = generator.random(8000) < np.where(old, 0.5, 0.1)
    document = {"kind": "network", "title": "N", "items": [{"id": "f"}], "factors": [{"id": "old"}]}
    document["conditions"] = [{"id": "x", "factors": {"old": 9}}]
    fitted = fit(document, np.column_stack([ill, old]).astype(float), [("x",) * int(one) for one in ill])
    assert fitted.document["conditions"][0]["prior"] == pytest.approx(0.1, abs=0.01)


@cache
def published(folder, model):
    instrument = read_instrument("q_matrix.csv", (folder / "q_matrix.csv").read_bytes())
    responses = read_recorded(instrument, "responses.csv", (folder / "responses.csv").read_bytes())
    return calibrate(instrument, responses, Options(model=model))


BEST_KNOWN = {
    "ecpe": {"dina": -42841.491, "dino": -42920.373, "gdina": -42738.560},
    "fraction_subtraction": {"dina": -4402.288, "dino": -4698.921, "gdina": -4166.383},
    "probability": {"dina": -2478.888, "dino": -2563.196, "gdina": -2425.074},
    "timss2007_g4": {"dina": -6327.247, "dino": -6358.870},
    "synthetic_large": {"dina": -592493.33, "gdina": -592422.07},
}


@pytest.mark.parametrize(("name", "model"), [(name, model) for name in BEST_KNOWN for model in BEST_KNOWN[name]])
def test_the_best_known_likelihood_is_reached(data, name, model):
    found = published(data / "skills" / name, model).calibration
    assert found.converged
    assert found.loglik >= BEST_KNOWN[name][model] - 0.05


def test_standard_errors_on_ecpe(data):
    with (data / "skills/ecpe/dina_standard_errors.csv").open() as file:
        expected = [float(row[column]) for row in csv.DictReader(file) for column in ("guess_se", "slip_se")]
    items = published(data / "skills/ecpe", "dina").calibration.items
    assert [error for item in items for error in (item.guess.se, item.slip.se)] == pytest.approx(expected, rel=0.1)


def test_an_estimate_of_zero_is_reported_but_not_written(data):
    fitted = published(data / "skills/fraction_subtraction", "dina")
    assert fitted.calibration.items[2].guess.value < 1e-4 < fitted.document["items"][2]["guess"]
    assert len(fitted.instrument.model.merged.prior) == 58
