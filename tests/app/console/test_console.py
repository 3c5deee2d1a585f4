import csv
import json

import pytest

from app.console.search import search
from tests import samples

THROAT = {
    "kind": "network",
    "title": "Throat",
    "conditions": [
        {"id": "cold", "prior": 0.2, "factors": {"child": 3, "adult": 0.5}},
        {"id": "abscess", "prior": 0.02, "cant_miss": 0.005},
    ],
    "items": [
        {"id": "sneezing", "leak": 0.001, "links": {"cold": 0.9}},
        {"id": "cough", "name": "Toux sèche", "leak": 0.01, "links": {"cold": 0.6}, "synonyms": ["dry cough", "咳嗽"]},
        {"id": "scan", "name": "<b>Scan</b>", "leak": 0.01, "links": {"abscess": 0.95}, "cost": 200},
        {"id": "itch", "leak": 0.01},
    ],
    "factors": [{"id": "child", "group": "Age"}, {"id": "adult", "group": "Age"}],
}


@pytest.fixture
def case(sitting_of):
    case = sitting_of(THROAT)
    case.post("responses", item="sneezing", outcome=1, presenting=True)
    return case


def console(case, query=""):
    return case.api.get(f"/api/v1{case.page}/console{query}").raise_for_status().json()


def test_a_cant_miss_condition_holds_back_the_advice_to_stop(case):
    view = case.post("responses", item="cough", outcome=1).json()
    assert view["states"][0]["probability"] > 0.95
    assert (view["done"], [ranked["item"] for ranked in view["next"]]) == (False, ["scan"])
    view = case.post("responses", item="scan", outcome=0).json()
    assert (view["done"], view["cant_miss"][0]["status"]) == (True, "under_threshold")


def test_cant_do_is_never_an_all_clear(sitting_of, browser_of):
    case = sitting_of(THROAT)
    for item in ("sneezing", "cough"):
        case.post("responses", item=item, outcome=0)
    view = case.post("responses", item="scan", outcome=None, status="cannot").json()
    assert (view["done"], view["decision"]["state"], view["decision"]["conclusive"]) == (True, [], False)
    case.post("close")
    assert "No clear diagnosis. Not ruled out: abscess" in browser_of("administrator").get(case.page).text


def test_the_effects_shown_are_what_the_results_then_do(case):
    for test in console(case)["tests"]:
        for outcome, column in [(1, "if_present"), (0, "if_absent")]:
            marginals = case.post("responses", item=test["item"], outcome=outcome).json()["marginals"]
            assert [marginals[effect["condition"]] for effect in test["effects"]] == pytest.approx(
                [effect[column] for effect in test["effects"]]
            )
            case.post("undo", response=case.view["step"] - 1)


def test_grounds_targets_and_unexplained_findings(case):
    assert [test["item"] for test in console(case, "?target=cold")["tests"]] == ["cough"]
    for unknown in "flu", "%06":
        assert case.api.get(f"/api/v1{case.page}/console?target={unknown}").status_code == 422
    case.post("responses", item="cough", outcome=0)
    assert case.post("responses", item="itch", outcome=1).json()["unexplained"] == ["itch"]
    cold = console(case)["differential"][0]
    assert (cold["condition"], cold["supporting"], cold["against"]) == ("cold", ["sneezing"], ["cough"])


def test_a_late_result_replaces_the_pending_one(case):
    assert case.post("responses", item="scan", outcome=1, status="pending").status_code == 422
    case.post("responses", item="scan", outcome=None, status="pending")
    assert console(case)["pending"] == ["scan"]
    view = case.post("responses", item="scan", outcome=1).json()
    assert [(given["item"], given["outcome"]) for given in view["responses"]] == [("sneezing", 1), ("scan", 1)]


def test_a_result_after_the_close_revises_the_report_and_keeps_the_conclusion(case, api):
    case.post("responses", item="scan", outcome=None, status="pending")
    case.post("close", conclusion="=A cold", note="Review on Monday")
    view = case.post("corrections", response=1, outcome=1).json()
    assert (view["revision"], view["conclusion"], view["decision"]["state"]) == (2, "=A cold", ["cold", "abscess"])
    assert case.post("close", conclusion="Abscess").json()["revision"] == 3
    [row] = csv.DictReader(api.get(f"/api/v1/instruments/{case.instrument}/results.csv").text.splitlines())
    assert (row["present"], row["conclusion"]) == ("sneezing; scan", "Abscess")


def test_context_scales_the_prior_odds_and_is_no_evidence(sitting_of, api):
    case = sitting_of(THROAT, context=["child"], strategy={"stop": {"max_items": 1}})
    assert (case.view["marginals"]["cold"], case.view["done"]) == (pytest.approx(0.75 / 1.75), False)
    path = f"/api/v1{case.page}/context"
    assert api.put(path, json={"context": ["adult"]}).json()["marginals"]["cold"] == pytest.approx(0.125 / 1.125)
    assert [api.put(path, json={"context": bad}).status_code for bad in (["adult", "child"], ["cough"])] == [422, 422]


def test_an_approximation_says_so_wherever_it_is_shown(sitting_of, browser_of):
    case, clinician = sitting_of(THROAT, strategy={"inference": "bp"}), browser_of("administrator")
    assert case.post("responses", item="cough", outcome=1).json()["exact"] is False
    for page in (clinician.get(case.page), clinician.submit(f"{case.page}/close")):
        assert "approximate, by belief propagation, which converged" in page.text


def test_every_page_of_a_network_shows_text_as_text(case, browser_of):
    clinician, instrument = browser_of("administrator"), f"/instruments/{case.instrument}"
    for path in (
        case.page,
        f"{case.page}/console?q=scan",
        f"{case.page}/console/matches?q=scan",
        f"{instrument}/items",
    ):
        assert "&lt;b&gt;Scan" in clinician.get(path).raise_for_status().text
    assert "not a certified medical device" in clinician.get(instrument).text


def test_a_viewer_can_read_the_console_but_enter_nothing(case, browser_of):
    viewer = browser_of("viewer")
    case.api.put(f"/api/v1{case.page}/shares/{viewer.user.email}")
    page = viewer.get(case.page).text
    assert "Differential" in page
    assert 'name="outcome"' not in page


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("SECHE tou", [("cough", None)]),
        ("dry-cou", [("cough", "dry cough")]),
        ("嗽", [("cough", "咳嗽")]),
        ("ough", []),
        (" ", []),
    ],
)
def test_search(query, found):
    assert [(match.item, match.synonym) for match in search(samples.instrument(THROAT), query)] == found


def test_the_example_is_large_and_honest():
    document = json.loads(samples.CHEST.read_text("utf-8"))
    assert len(document["conditions"]) >= 25
    assert len(document["items"]) >= 80
    assert "not for patient care" in document["description"]


def test_a_classic_case_survives_three_unrelated_findings(command):
    classic = [
        "fever=1",
        "productive_cough=1",
        "pleuritic_pain=1",
        "breathlessness=1",
        "focal_crackles=1",
        "cxr_consolidation=1",
    ]
    unrelated = ["peak_flow", "systolic_murmur", "liver_tests"]
    view = command.json("next", samples.CHEST, *classic, *(f"{item}=1" for item in unrelated))
    assert max(view["marginals"], key=view["marginals"].get) == "pneumonia"
    assert set(view["unexplained"]) == set(unrelated)


def test_symcat_has_priors_by_age_and_rules_nothing_out(command, data):
    young, old = (command.json("next", data / "networks/symcat", f"age-{band}-years=1") for band in ("15-29", "60-74"))
    assert 0 < young["marginals"]["Heart attack"] < old["marginals"]["Heart attack"] / 10


def test_published_rare_disease_cases(command, data, hpo):
    found = command.json("replay", hpo, data / "networks/hpo/cases.jsonl")
    assert found["subjects"] == 500
    assert min(found["first"], found["accuracy"]) >= 0.28
    assert found["top10"] >= 0.56


def test_a_narrower_finding_does_not_clear_a_cause_of_the_broader(sitting_of):
    conditions = [{"id": "flu", "prior": 0.05}, {"id": "sepsis", "prior": 0.004, "cant_miss": 0.01}]
    fever = {"id": "fever", "leak": 0.02, "links": {"flu": 0.5, "sepsis": 0.9}}
    high = {"id": "high", "leak": 0.005, "links": {"flu": 0.3}, "implies": ["fever"]}
    case = sitting_of({"kind": "network", "title": "Fever", "conditions": conditions, "items": [fever, high]})
    for item in ("fever", "high"):
        assert case.post("responses", item=item, outcome=1).json()["cant_miss"][0]["status"] == "not_ruled_out"


def test_the_headline_names_a_cant_miss_condition_that_is_very_likely(sitting_of, browser_of):
    document = json.loads(json.dumps(THROAT))
    document["items"][2]["leak"] = 1e-5
    other = sitting_of(document)
    other.post("responses", item="scan", outcome=1)
    assert "Not enough evidence. Very likely: abscess" in browser_of("administrator").submit(f"{other.page}/close").text


def test_amending_the_note_keeps_the_conclusion(case):
    case.post("close", conclusion="A cold")
    assert case.post("close", note="Better today").json()["conclusion"] == "A cold"


def test_a_correction_cannot_give_two_factors_of_a_group(case):
    case.post("responses", item="child", outcome=0)
    case.post("responses", item="adult", outcome=1)
    assert case.post("corrections", response=1, outcome=1).status_code == 422


def test_a_positive_scan_among_many_negatives_is_no_all_clear(command):
    others = [item["id"] for item in json.loads(samples.CHEST.read_text("utf-8"))["items"] if item["cost"] <= 2]
    view = command.json("next", samples.CHEST, "ctpa=1", *(f"{item}=0" for item in others), "--stop-information", 1)
    assert (view["done"], view["decision"]["state"], view["unexplained"]) == (True, [], ["ctpa"])
    assert not view["decision"]["conclusive"]


def test_a_contradiction_clears_nothing(sitting_of):
    case = sitting_of(json.loads(samples.CHEST.read_text("utf-8")))
    case.post("responses", item="chest_pain", outcome=0)
    view = case.post("responses", item="tearing_pain", outcome=1).json()
    assert "“Tearing chest pain” present is ignored" in view["conflict"]["message"]
    assert {one["status"] for one in view["cant_miss"]} == {"not_ruled_out"}
