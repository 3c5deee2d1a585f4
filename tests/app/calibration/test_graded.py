"""Categories, scores and levels, calibrated together with items that are right or wrong."""

import numpy as np
import pytest

from app.instruments.documents import as_json
from core.poset.responses import Scores
from tests import samples
from tests.app.calibration.test_fitting import fit, warning

CREDIT = {"lacks": [0.6, 0.3, 0.1], "has": [0.05, 0.25, 0.7]}


def categories(**distributions):
    return {"type": "categories", "values": [0, 1, 2], "distributions": distributions}


def score(lacks, has, low=0, high=100, **more):
    better = "higher" if has[0] > lacks[0] else "lower"
    sides = {side: {"mean": mean, "sd": sd} for side, (mean, sd) in {"lacks": lacks, "has": has}.items()}
    return {"type": "score", "min": low, "max": high, "better": better, "norms": "raw", "distributions": sides} | more


def battery(**more):
    responses = {
        "credit": ("a", categories(**CREDIT)),
        "recall": ("a", score((40, 12), (62, 8))),
        "time": ("b", score((240, 70), (110, 30), 0, 300, unit="s")),
        "naming": ("b", score((6, 2), (9.5, 1.5), 0, 10, whole=True)),
        "both": ("ab", categories(**CREDIT)),
    } | more
    document = samples.skills("ab", ["a", "b", "ab"], 0.25, 0.15)
    document["items"] += [
        {"id": name, "skills": list(needs), "response": own} for name, (needs, own) in responses.items()
    ]
    return document


def bare(document):
    items = [
        item | ({"response": item["response"] | {"distributions": None}} if "response" in item else {})
        for item in document["items"]
    ]
    return document | {"items": items}


def outcomes_of(document, people=2000, missing=0.1):
    model, generator = samples.model(document), np.random.default_rng(2)
    states = generator.choice(len(model.merged.prior), people, p=model.merged.prior)
    columns = []
    for item in model.bank.items:
        levels, shares = item.levels(model.merged.has)[states], generator.random(people)
        columns.append(item.response.draw(levels, shares) if item.response else shares < np.array(item.success)[levels])
    return np.where(generator.random((people, len(columns))) < missing, np.nan, np.transpose(columns))


def loglik_of(document, outcomes):
    """From the engine's own distributions, person by person and profile by profile."""
    model = samples.model(document)
    logs = np.tile(np.log(model.merged.prior), (len(outcomes), 1))
    for item, column in zip(model.bank.items, outcomes.T, strict=True):
        given, success = ~np.isnan(column), np.array(item.success)
        if item.response:
            own = item.response.log_likelihood(column[given])
        else:
            own = np.log(np.where(column[given, None] == 1, success, 1 - success))
        logs[given] += own[:, item.levels(model.merged.has)]
    return np.logaddexp.reduce(logs, axis=1).sum()


def result(fitted, name):
    return next(item for item in fitted.calibration.items if item.id == name)


def test_simulated_distributions_come_back_within_their_errors():
    true = battery()
    outcomes = outcomes_of(true)
    fitted = fit(bare(true), outcomes)
    gaps = []
    for item in true["items"][3:]:
        for side, own in zip(
            result(fitted, item["id"]).graded.sides, item["response"]["distributions"].values(), strict=True
        ):
            pairs = zip(side.chances or [side.mean, side.sd], own.values() if side.mean else own, strict=True)
            gaps += [(found.value - value) / found.se for found, value in pairs]
    assert np.abs(gaps).max() < 3.5
    assert 0.6 < np.std(gaps) < 1.5
    found = fitted.calibration
    assert (found.converged, found.warnings, fitted.instrument.calibrated) == (True, [], True)
    assert found.parameters == 3 + 3 * 2 + 5 * 4
    assert loglik_of(true, outcomes) < loglik_of(fitted.document, outcomes) < found.loglik
    assert loglik_of(fitted.document, outcomes) == pytest.approx(found.loglik, abs=0.5)


@pytest.mark.parametrize("model", ["dino", "gdina"])
def test_graded_items_take_any_model(model):
    true = battery()
    true["items"][-1]["model"] = "dino"
    outcomes = outcomes_of(true, 1500)
    fitted = fit(bare(battery()), outcomes, model=model, monotone=True)
    sides = fitted.document["items"][-1]["response"]["distributions"]
    for side, own in sides.items():
        assert own == pytest.approx(CREDIT["lacks" if side in ("lacks", "00") else "has"], abs=0.07)
    assert loglik_of(fitted.document, outcomes) == pytest.approx(fitted.calibration.loglik, abs=1.5)


@pytest.mark.parametrize("whole", [False, True])
def test_a_smooth_density_follows_scores_that_no_normal_does(whole):
    weights = {"lacks": [8, 4, 1, 1, 4, 8, 2, 1, 0, 0], "has": [0, 0, 0, 0, 0, 1, 1, 2, 5, 12]}
    skewed = score((0, 1), (1, 1), 0, 59, whole=whole) | {
        "distributions": {s: {"weights": w} for s, w in weights.items()}
    }
    true = battery(skewed=("a", skewed))
    outcomes = outcomes_of(true)
    normal, smooth = (fit(bare(true), outcomes, density=form) for form in ("normal", "smooth"))
    assert smooth.calibration.loglik > normal.calibration.loglik + 50
    assert loglik_of(smooth.document, outcomes) == pytest.approx(smooth.calibration.loglik, abs=5)
    found, wanted = (samples.model(document).bank.items[-1].response for document in (smooth.document, true))
    assert isinstance(found, Scores)
    assert all(np.abs(found.below(cut) - wanted.below(cut)).max() < 0.05 for cut in range(5, 59, 5))
    assert "weights" in fit(smooth.document, outcomes[:200]).document["items"][-1]["response"]["distributions"]["has"]


def test_the_stated_direction_decides_which_side_has_the_skill():
    times = {f"t{number}": ("a", score((70, 10), (50, 10))) for number in range(3)}
    true = battery(**times)
    true["items"], true["skills"] = true["items"][-3:], [{"id": "a", "prior": 0.8}]
    outcomes, wanted = outcomes_of(true, 600), bare(true)
    assert fit(wanted, outcomes).calibration.skills[0].prevalence == pytest.approx(0.8, abs=0.06)
    for item in wanted["items"]:
        item["response"]["better"] = "higher"
    assert fit(wanted, outcomes).calibration.skills[0].prevalence == pytest.approx(0.2, abs=0.06)


def test_an_item_that_runs_against_its_direction_is_named_and_tells_nothing():
    true, wrong = battery(), bare(battery())
    wrong["items"][5]["response"]["better"] = "higher"
    wrong["items"].append(wrong["items"][6] | {"id": "again"})
    true["items"].append(true["items"][6] | {"id": "again"})
    fitted = fit(wrong, outcomes_of(true, 800))
    assert warning(fitted, "which way is better").endswith(": time.")
    lacks, has = result(fitted, "time").graded.sides
    assert lacks.mean.value == pytest.approx(has.mean.value)


def test_anchors_and_thin_items_keep_their_distributions_and_still_count():
    true = battery()
    outcomes = outcomes_of(true, 300, missing=0)
    outcomes[10:, 3], outcomes[:, 6] = np.nan, np.nan
    fitted = fit(true, outcomes, anchors=("recall",))
    before = as_json(samples.instrument(true).document)["items"]
    assert [fitted.document["items"][place] == before[place] for place in range(3, 8)] == [
        True,
        True,
        False,
        True,
        False,
    ]
    assert warning(fitted, "a score and fewer").endswith(": credit.")
    assert loglik_of(fitted.document, outcomes) == pytest.approx(fitted.calibration.loglik, abs=1)


@pytest.mark.parametrize("density", ["normal", "smooth"])
def test_awkward_outcomes_rule_nothing_out(density):
    true = battery()
    outcomes = outcomes_of(true, 200, missing=0)
    outcomes[:, 3], outcomes[:, 5], outcomes[:, 6] = 2, 300, 7
    outcomes[:, 4] = np.where(outcomes[:, 4] > 50, 55, outcomes[:, 4])
    fitted = fit(bare(true), outcomes, density=density)
    assert warning(fitted, "the same outcome").endswith("credit, time and naming.")
    assert np.isfinite(loglik_of(fitted.document, outcomes_of(true, 200)))


def test_a_few_mistyped_scores_do_not_widen_a_normal():
    true = battery(quick=("a", score((40, 3), (46, 3), 0, 1000)))
    outcomes = outcomes_of(true, 600, missing=0)
    outcomes[:4, -1] = 460
    sides = result(fit(bare(true), outcomes), "quick").graded.sides
    assert [side.sd.value for side in sides] == pytest.approx([3, 3], abs=0.4)


def test_a_pilot_item_is_estimated_like_any_other():
    true = battery()
    wanted = bare(true)
    wanted["items"][3]["pilot"] = True
    item = fit(wanted, outcomes_of(true, 1000)).document["items"][3]
    assert item["pilot"]
    assert item["response"]["distributions"]["has"] == pytest.approx(CREDIT["has"], abs=0.06)


def test_the_levels_of_a_skill_get_their_shares():
    true = samples.skills("a", [["a:basic"], ["a:advanced"]] * 4)
    true["skills"][0] |= {"name": "Algebra", "levels": ["basic", "advanced"], "prior": 0.7}
    fitted = fit(true | {"skills": [true["skills"][0] | {"prior": None}]}, outcomes_of(true))
    assert {skill.name: skill.prevalence for skill in fitted.calibration.skills} == pytest.approx(
        {"Algebra (basic)": 0.7, "Algebra (advanced)": 0.49}, abs=0.04
    )
    assert [profile["state"] for profile in fitted.document["prior"]] == [[], ["a:basic"], ["a:basic", "a:advanced"]]
