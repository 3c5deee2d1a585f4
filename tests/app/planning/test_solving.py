import json
import re
from importlib.resources import files
from xml.etree import ElementTree

import pytest

from app.cli.work import work
from app.jobs import attempts
from core.planning import rules
from tests import samples

EXAMPLES = files("app.examples")
DIAMOND = EXAMPLES / "diamond.json"


def diamond(**changes):
    return json.loads(DIAMOND.read_text("utf-8")) | changes


def test_solve_gives_example_1_and_draws_it(command, tmp_path):
    found = command.json("solve", DIAMOND, "--tree", tmp_path / "tree.svg")
    assert (found["first"], found["optimal"], found["exact"]) == ("e1", True, True)
    assert (found["risk"], found["lower_bound"]) == pytest.approx((0.0928580944,) * 2, abs=1e-9)
    assert found["mean_items"] == pytest.approx(1 / 0.7, abs=1e-5)
    assert found["present"]["low"] >= found["lower_bound"]
    assert "eB" in "".join(ElementTree.parse(tmp_path / "tree.svg").getroot().itertext())
    assert "Wrong (70%): Decide A (96% sure)" in command("solve", DIAMOND, "--tree", tmp_path / "tree.svg").out


def test_options_replace_the_costs_and_the_limit(command):
    dear = command.json("solve", DIAMOND, "--cost", 0.3)
    assert (dear["first"], dear["risk"]) == (None, pytest.approx(0.25, abs=1e-5))
    one = command.json("solve", DIAMOND, "--loss", 10, "--max-items", 1)
    assert one["risk"] == pytest.approx(0.04 + 10 * 0.1, abs=1e-4)


@pytest.mark.parametrize(("loss", "cost"), [(1, 0.01), (50, 1), ({"missed": 3}, 0.03)])
def test_an_instrument_without_costs_says_what_is_assumed(command, file_of, loss, cost):
    found = command.json("solve", file_of(samples.two_skills() | {"loss": loss}))
    assert found["notes"] == [f"No item has a cost, so each is taken to cost {cost}."]
    assert found["mean_cost"] == pytest.approx(cost * found["mean_items"])
    assert found["first"]


def test_banded_scores_are_owned_up_to(command, file_of):
    score = {"type": "score", "min": 0, "max": 30, "better": "higher", "norms": "raw"}
    found = command.json("solve", file_of(diamond(items=[{"id": "memory", "state": "1", "response": score}])))
    assert not found["exact"]
    assert "grouped into bands" in found["notes"][-1]
    assert sum(branch["share"] for branch in found["tree"]["branches"]) == pytest.approx(1)


def test_a_search_that_runs_out_of_time_gives_both_bounds(command):
    found = command.json("solve", EXAMPLES / "fractions.json", "--seconds", 0.2)
    assert not found["optimal"]
    assert 0 < found["lower_bound"] < found["risk"]


@pytest.mark.parametrize("options", [("--seconds", 0), ("--cost", -1), ("--loss", "nan"), ("--max-items", 0)])
def test_bad_options_are_refused(command, options):
    assert options[0][2:].replace("-", "_") in command("solve", DIAMOND, *options, status=1).err


def test_a_tree_replaces_no_other_file(command, file_of):
    assert "left as it is" in command("solve", DIAMOND, "--tree", file_of(diamond()), status=1).err


def test_too_large_an_instrument_is_sent_to_lookahead(command, api, file_of, monkeypatch):
    monkeypatch.setattr(rules, "_PLAN_WORK", 2**20)
    assert "lookahead" in command("solve", EXAMPLES / "chest.json", status=1).err
    for name in ("chest.json", "fractions.json"):
        assert "lookahead" in command("next", EXAMPLES / name, "--select", "optimal", status=1).err
        assert command.json("next", EXAMPLES / name, "--select", "lookahead")["next"]
    large = json.loads((EXAMPLES / "fractions.json").read_text("utf-8")) | {"strategy": {"select": "optimal"}}
    refusal = api.post("/api/v1/instruments", json=large)
    assert refusal.status_code == 422
    assert "lookahead" in refusal.text


@pytest.mark.parametrize("rule", ["optimal", "lookahead"])
def test_a_session_follows_the_plan_and_stops_by_cost(sitting_of, rule):
    sitting = sitting_of(diamond(), strategy={"select": rule})
    offered = []
    for outcome in (1, 0, 1, 1):
        offered.append(sitting.view["next"][0]["item"])
        sitting.post("responses", item=offered[-1], outcome=outcome).raise_for_status()
    assert offered == ["e1", "eB", "e1", "eB"]
    assert (sitting.view["reason"], sitting.view["decision"]["state"]) == ("cost", ["1"])


def test_solving_is_a_job_with_a_page(app, api, transaction, sitting_of, browser_of):
    document = diamond()
    document["items"][1]["id"] = "<b>B</b>"
    instrument, browser = sitting_of(document).instrument, browser_of("administrator")
    assert "Find the best strategy" in browser.get(f"/instruments/{instrument}/solve").text
    refused = browser.submit(f"/instruments/{instrument}/solve", cost="-1")
    assert (refused.status_code, 'id="cost-error"' in refused.text) == (422, True)
    path = api.post("/api/v1/plans", json={"instrument": instrument}).raise_for_status().json()["path"]
    assert "Waiting for its turn" in browser.submit(f"/instruments/{instrument}/solve", cost="0.1").text
    assert browser.get(f"{path}/tree.svg").status_code == 409
    with transaction() as db:
        attempt = attempts.claim(db)
    work(app.state.database, attempt)
    assert api.get(f"/api/v1{path}").json()["plan"]["first"] == "e1"
    page = browser.get(path).text
    assert "The best strategy starts with e1" in page
    assert "<b>B</b>" not in page
    assert "<b>B</b>" in "".join(ElementTree.fromstring(browser.get(f"{path}/tree.svg").text).itertext())
    assert browser_of("administrator", "Elsewhere").get(path).status_code == 404


def test_a_tree_is_not_given_the_name_of_another_format(command, tmp_path):
    assert "tree.svg" in command("solve", DIAMOND, "--tree", tmp_path / "tree.png", status=1).err
    assert not (tmp_path / "tree.png").exists()


def test_costs_without_a_loss_say_what_is_assumed(command, file_of):
    costly = file_of(samples.skills("a", ["a"], 0.1, 0.1, cost=2))
    assert "No loss is stated" in command("solve", costly).out
    assert command.json("solve", costly, "--loss", 50)["notes"] == []


def test_the_drawing_has_room_for_names_and_rounds_bands(command, file_of, tmp_path):
    score = {"type": "score", "min": -5, "max": 5, "better": "higher", "norms": "raw", "unit": "deviations"}
    document = diamond(items=[{"id": "word_list_delayed_recall", "state": "1", "response": score}])
    command("solve", file_of(document), "--tree", tmp_path / "tree.svg")
    texts = [text.text for text in ElementTree.parse(tmp_path / "tree.svg").iterfind(".//{*}text")]
    assert "Word list delayed recall" in texts
    assert sum(bool(re.fullmatch(r"≈-?\d(\.\d)? deviations", text)) for text in texts) == 8


@pytest.mark.parametrize("loss", [1, 50, {"missed": 3}])
def test_a_study_and_a_plan_assume_the_same_costs(command, file_of, loss):
    instrument = file_of(samples.skills("ab", ["a", "b"] * 2, 0.2, 0.1) | {"loss": loss})
    plan = command.json("solve", instrument)
    study = command.json("study", instrument, "--select", "optimal", "--against", "fixed", "-n", 1000)
    assert study["strategies"][0]["means"]["risk"]["value"] == pytest.approx(plan["risk"], rel=0.06)
    assert plan["notes"][0] in command("study", instrument, "-n", 10).out


def test_a_search_far_from_its_bound_points_to_looking_ahead(command):
    assert "looking ahead may well do better" in command("solve", EXAMPLES / "battery.json", "--seconds", 0.2).out
