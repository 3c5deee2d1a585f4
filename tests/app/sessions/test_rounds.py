import pytest

from tests.samples import batch


def pools(view):
    return [ranked["item"] for ranked in view["next"]]


def answer_round(sitting, positives):
    results = [{"item": pool, "outcome": int(bool(positives & set(pool)))} for pool in pools(sitting.view)]
    return sitting.post("results", results=results).raise_for_status().json()


@pytest.fixture
def lab(sitting_of):
    return sitting_of(batch(24))


@pytest.mark.parametrize("select", ["information", "halving", "random", "fixed", "lookahead"])
def test_a_batch_is_run_to_its_calls(sitting_of, select):
    lab = sitting_of(batch(4), strategy={"select": select}, seed=1)
    assert (lab.link, lab.view["round"], set(lab.view["calls"].values())) == (None, 1, {"unresolved"})
    while not lab.view["done"]:
        pool = pools(lab.view)[0]
        lab.post("responses", item=pool[::-1], outcome=int("s3" in pool)).raise_for_status()
        assert lab.view["responses"][-1]["item"] == pool
    view = lab.post("close").json()
    assert view["calls"] == {"s1": "negative", "s2": "negative", "s3": "positive", "s4": "negative"}
    assert (view["reason"], view["next"], view["decision"]["conclusive"]) == ("resolved", [], True)
    assert view["decision"]["state"] == view["states"][0]["state"] == ["s3"]
    assert view == lab.fetch()


def test_offered_pools_stay_until_each_has_a_result(lab):
    first, *rest = pools(lab.view)
    assert rest
    lab.post("responses", item=first, outcome=0)
    lab.post("responses", item=["s2", "s1"], outcome=1)
    lab.post("corrections", response=0, outcome=1)
    lab.post("undo", response=1)
    assert (lab.view["step"], lab.view["round"], pools(lab.view)) == (4, 1, rest)
    assert pools(lab.post("undo", response=0).json()) == [first, *rest]
    assert answer_round(lab, {"s1"})["round"] == 2
    assert {given["round"] for given in lab.view["responses"]} == {1}


def test_dropping_a_round_plans_the_next_and_an_unused_round_does_not_count(lab):
    assert lab.post("drop-round").json()["round"] == 1
    lab.post("responses", item=pools(lab.view)[0], outcome=1)
    assert lab.post("drop-round").json()["round"] == 2
    assert lab.post("drop-round", step=2).json()["step"] == 3


def test_several_results_are_recorded_wholly_or_not_at_all(lab):
    results = [{"item": pool, "outcome": 0} for pool in pools(lab.view)]
    assert lab.post("results", results=[*results, {"item": ["s1"], "outcome": 2}]).status_code == 422
    assert lab.fetch()["step"] == 0
    view = lab.post("results", results=results).json()
    assert view["step"] == len(results)
    assert lab.post("results", results=results, step=0).json() == view
    assert lab.post("results", results=[*results, results[0]], step=0).status_code == 409


@pytest.mark.parametrize(
    ("told", "cause"),
    [
        ({"item": ["s1", "s24"]}, "cannot share a pool"),
        ({"item": [f"s{n}" for n in range(1, 18)]}, "at most 16"),
        ({"item": ["s1", "s1"]}, "more than once"),
        ({"item": ["s1,s2"]}, "no specimen 's1,s2'"),
        ({"item": []}, "at least one"),
        ({"item": ["s1"], "outcome": None, "status": "pending"}, "only an outcome"),
    ],
)
def test_a_pool_that_cannot_be_run_is_refused(lab, told, cause):
    reply = lab.post("responses", **{"outcome": 1} | told)
    assert (reply.status_code, cause in reply.text) == (422, True)


def test_the_same_pool_twice_counts_twice_and_an_invalid_result_not_at_all(lab):
    assert lab.post("responses", item=["s1"], outcome=None).json()["marginals"]["s1"] == pytest.approx(0.02)
    for _ in range(2):
        lab.post("responses", item=["s1"], outcome=1)
    odds = 0.02 / 0.98 * 95**2
    assert lab.view["marginals"]["s1"] == pytest.approx(odds / (1 + odds))


def test_a_limit_or_an_early_close_leaves_specimens_unresolved(sitting_of, lab):
    view = lab.post("close").json()
    assert (view["reason"], view["round"], len(view["decision"]["undetermined"])) == ("cut_short", 0, 24)
    for stop in ("max_rounds", "max_items"):
        view = answer_round(sitting_of(batch(8), strategy={"stop": {stop: 1}}), {f"s{n}" for n in range(9)})
        assert (view["reason"], view["decision"]["conclusive"]) == (stop, False)


def test_a_correction_after_the_close_makes_a_revision(sitting_of):
    lab = sitting_of(batch(8))
    assert set(lab.finish(0)["calls"].values()) == {"negative"}
    view = lab.post("corrections", response=0, outcome=1).json()
    assert (view["revision"], view["reason"], view["next"]) == (2, "corrected", [])
    assert "unresolved" in view["calls"].values()
    assert lab.post("results", results=[{"item": ["s1"], "outcome": 0}]).status_code == 409


def test_a_conflict_is_named_and_clears_nobody_until_it_is_corrected(sitting_of):
    lab = sitting_of(batch(2, sensitivity=1, specificity=1))
    lab.post("responses", item=["s1", "s2"], outcome=0)
    view = lab.post("responses", item=["s1"], outcome=1).json()
    assert "s1,s2 negative and s1 positive cannot both" in view["conflict"]["message"]
    assert (view["reason"], set(view["calls"].values())) == ("conflict", {"unresolved"})
    assert pools(lab.post("corrections", response=0, outcome=1).json()) == [["s2"]]


def test_other_kinds_have_no_pools(sitting):
    assert "A list is a pool" in sitting.post("responses", item=["q1"], outcome=1).text
    assert "Only a batch" in sitting.post("drop-round").text
