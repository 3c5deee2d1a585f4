"""Editing categories, scores and levels, and keeping in step whatever names what is edited."""

import pytest

from tests import samples
from tests.app.calibration.test_graded import CREDIT, battery


@pytest.fixture
def desk(desk_of):
    document = battery()
    patterns = dict.fromkeys(["00", "10", "01"], CREDIT["lacks"]) | {"11": CREDIT["has"]}
    document["items"][-1] |= {
        "model": "gdina",
        "response": document["items"][-1]["response"] | {"distributions": patterns},
    }
    document["items"][4]["response"]["distributions"]["has"] = {"weights": [1, 3]}
    document["items"][0]["excludes"], document["items"][1]["pilot"] = ["time"], True
    return desk_of(document | {"loss": {"missed": {"a": 2, "b": 3}}, "strategy": {"constraints": {"start": ["time"]}}})


def test_other_edits_leave_the_outcomes_alone(desk):
    before = desk.document["items"]
    for item in before:
        desk.open("/items/edit", id=item["id"]).save(cost="2")
    desk.open("/items/edit", id="recall").save(unit="words")
    before[4]["response"]["unit"] = "words"
    assert desk.document["items"] == [item | {"cost": 2} for item in before]


def test_an_item_gets_a_score_and_loses_it(desk):
    form, typed = desk.open("/items/edit", id="q2"), {"gives": "score", "min": "-3", "max": "3", "norms": "age"}
    assert "both means" in form.save(typed, has_mean="0").text
    form.save(typed, has_mean="0", has_sd="1", lacks_mean="-1,5", lacks_sd="1")
    item = desk.entry("items", "q2")
    assert ("guess" in item, item["response"]["distributions"]["lacks"]) == (False, {"mean": -1.5, "sd": 1})
    assert "back on defaults" in desk.open("/items/edit", id="q2").save(gives="").text
    assert desk.entry("items", "q2") == {"id": "q2", "skills": ["a", "b"]}


@pytest.mark.parametrize(
    ("typed", "has"), [("2\n1\n0", CREDIT["has"][::-1]), ("no\nsome\nall", CREDIT["has"]), ("0\n1", None)]
)
def test_distributions_follow_their_categories(desk, typed, has):
    desk.open("/items/edit", id="credit").save(categories=typed)
    assert desk.entry("items", "credit")["response"].get("distributions", {}).get("has") == has


def test_a_graded_gdina_item_keeps_its_ends_when_its_skills_change(desk):
    desk.open("/matrix").save({"needs:both": ["a"]})
    assert desk.entry("items", "both")["response"]["distributions"] == CREDIT


def test_rules_and_losses_follow_renaming_and_removal(desk):
    desk.open("/items/edit", id="time").save(id="trail")
    desk.open("/skills/edit", id="a").save(id="memory", levels="low\nhigh")
    document = desk.document
    assert document["items"][0]["excludes"] == document["strategy"]["constraints"]["start"] == ["trail"]
    assert document["loss"] == {"missed": {"memory:low": 2, "b": 3}}
    desk.open("/items/remove", id="trail").save()
    desk.open("/skills/remove", id="memory").save()
    document = desk.document
    assert document["items"][0]["excludes"] == document["strategy"]["constraints"]["start"] == []
    assert document["loss"] == {"missed": {"b": 3}}


@pytest.mark.parametrize(
    ("levels", "needs"),
    [
        ("x\nmid\nz", ["a:x", "a:mid", "a:z"]),
        ("x\nz", ["a:x", "a:x", "a:z"]),
        ("w\nx\ny\nz", ["a:x", "a:y", "a:z"]),
        ("", ["a"] * 3),
    ],
)
def test_items_follow_the_levels_that_they_need(desk_of, levels, needs):
    document = samples.skills({"a": [], "b": ["a:y"]}, [["a:x"], ["a:y"], ["a:z"]])
    document["skills"][0]["levels"] = ["x", "y", "z"]
    desk = desk_of(document)
    desk.open("/skills/edit", id="a").save(levels=levels)
    assert [item["skills"] for item in desk.document["items"]] == [[need] for need in needs]
    assert desk.entry("skills", "b")["prerequisites"] == [needs[1]]
