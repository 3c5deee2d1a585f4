import csv
import json

import numpy as np
import pytest

from app.instruments import studies
from app.instruments.strategies import StrategyChoice
from app.studies import contenders, verdict
from app.studies.chunks import Cohort
from app.studies.comparison import compare
from app.studies.workers import Workers
from tests import samples

SMALL = samples.instrument(samples.skills("ab", ["a", "b", "ab"] * 3, 0.2, 0.15, cost=0.01))
FEVER = {
    "kind": "network",
    "title": "Fever",
    "exclusive": True,
    "conditions": [{"id": "flu", "prior": 0.5}, {"id": "cold", "prior": 0.45}],
    "items": [{"id": "fever", "leak": 0.01, "links": {"flu": 0.9}}, {"id": "sneeze", "links": {"cold": 0.9}}],
}


def strategy(instrument=SMALL, **choice):
    return instrument.strategy_with(StrategyChoice.model_validate({"select": "information"} | choice))


def study(*strategies, subjects=600, instrument=SMALL):
    return compare(Cohort(instrument, subjects, 3), strategies, Workers(1))


def test_the_sums_of_chunks_give_the_figures_of_all_the_trials():
    compared = strategy(stop={"probability": 0.9}), strategy(select="random", stop={"probability": 0.8})
    found = study(*compared).strategies
    trials = [list(studies.simulate(SMALL, one, 600, 3)) for one in compared]
    lengths = np.array([[trial.run.length for trial in each] for each in trials])
    right = np.array([[trial.run.decision.label == trial.reference for trial in each] for each in trials])
    for one, each, items, hits in zip(found, trials, lengths, right, strict=True):
        assert (one.means.items.value, one.means.accuracy.value) == pytest.approx((items.mean(), hits.mean()))
        assert one.means.cost.value == pytest.approx(items.mean() / 100)
        assert sum(share.value for share in one.exposure.values()) == pytest.approx(items.mean())
        assert one.lengths["90"].value == np.quantile(items, 0.9, method="inverted_cdf")
        assert sum(band.decisions for band in one.reliability) == 600
        on_a = [
            ("a" in run.decision.label.holds) == ("a" in true.holds) and "a" not in run.decision.label.undetermined
            for run, true, _ in each
        ]
        assert one.features["a"].value == pytest.approx(np.mean(on_a))
    gap, shift = lengths[1] - lengths[0], found[1].differences.items
    assert (shift.value, shift.high - shift.value) == pytest.approx(
        (gap.mean(), 1.964 * gap.std(ddof=1) / 600**0.5), 1e-3
    )


def test_a_point_of_the_curve_is_the_strategy_with_that_limit():
    free, capped = study(*(strategy(stop={"probability": 0.95, "max_items": most}) for most in (9, 3))).strategies
    point = next(point for point in free.curve if point.most == 3)
    assert (point.items, point.right) == (capped.means.items, capped.means.accuracy)


def test_the_risk_of_one_item_is_its_cost_and_its_error():
    instrument = samples.instrument(samples.skills("a", ["a"], 0.1, 0.1, cost=0.25) | {"loss": 2})
    [found] = study(instrument.strategy, instrument=instrument).strategies
    assert found.means.risk.value == pytest.approx(0.25 + 2 * 0.1)


def test_a_tie_comes_true_when_it_covers_the_truth():
    [found] = study(strategy(select="fixed", stop={"max_items": 1}), subjects=4000).strategies
    [band] = found.reliability
    assert found.means.accuracy.value == 0
    assert band.true.low < band.stated < band.true.high


@pytest.mark.parametrize(
    ("other", "headline"),
    [
        ({"select": "random", "stop": {"probability": 0.9}}, "no clear difference"),
        ({"stop": {"probability": 0.9}}, "B is shorter than A, with no clear loss"),
        ({"stop": {"max_items": 2}}, "None of the others beats A"),
    ],
)
def test_the_headline_says_what_the_intervals_bear_out(other, headline):
    found = study(strategy(select="random", stop={"probability": 0.9}), strategy(**other), subjects=200)
    assert headline in verdict.answer(found.model_copy(update={"costed": False}))[0]


def test_with_costs_the_headline_goes_by_the_risk():
    hasty, careful = strategy(stop={"max_items": 1}), strategy(stop={"probability": 0.9})
    assert verdict.answer(study(hasty, careful))[0].startswith("B is cheaper than A")
    assert verdict.answer(study(careful, hasty))[0].startswith("None of the others")


@pytest.mark.parametrize("example", [samples.FRACTIONS, samples.DIAMOND, samples.CHEST], ids=lambda file: file.name)
def test_the_usual_strategies_start_with_the_instruments_own_and_differ(example):
    instrument = samples.instrument(json.loads(example.read_text("utf-8")))
    usual = contenders.usual(instrument)
    assert usual[0] == instrument.strategy
    assert 3 <= len({contenders.name_of(instrument, one) for one in usual}) == len(usual) <= len(contenders.LETTERS)


def test_recorded_subjects_give_the_agreement_of_replay(command, tmp_path):
    (tmp_path / "i.json").write_text(json.dumps(samples.two_skills()))
    rows = np.random.default_rng(0).integers(0, 2, (300, 8))
    np.savetxt(tmp_path / "r.csv", rows, "%d", ",", header=",".join(f"q{n}" for n in range(8)), comments="")
    files = tmp_path / "i.json", tmp_path / "r.csv"
    found = command.json("study", *files, "--against", "random", "--against", '{"stop": {"max_items": 2}}')
    first, replayed = found["strategies"][0], command.json("replay", *files)
    assert (first["means"]["agreement"]["value"], first["means"]["accuracy"]) == (replayed["agreement"], None)
    assert (first["reliability"], found["strategies"][2]["lengths"]["99"]["value"]) == ([], 2)
    assert "agrees with the full test" in command("study", *files, "-o", tmp_path / "o.csv").out
    figures = list(csv.DictReader((tmp_path / "o.csv").read_text().splitlines()))
    assert len(figures) > 50
    assert all(float(row["low"]) <= float(row["value"]) <= float(row["high"]) for row in figures)
    assert "--against {oops" in command("study", *files, "--against", "{oops", status=1).err
    assert "from 1 to 6" in command("study", *files, *["--against", "random"] * 6, status=1).err


def test_cases_with_a_truth_give_accuracy_too():
    instrument, truth = samples.instrument(FEVER), ["flu", "flu", "flu", "cold"]
    cases = [{"conditions": [name], "present": ["fever"], "absent": ["sneeze"], "presenting": []} for name in truth]
    recorded = studies.read_recorded(instrument, "c.jsonl", "\n".join(map(json.dumps, cases)).encode())
    [found] = study(instrument.strategy, subjects=recorded, instrument=instrument).strategies
    assert (found.means.accuracy.value, found.means.agreement.value, found.features["flu"].value) == (0.75, 1, 0.75)
