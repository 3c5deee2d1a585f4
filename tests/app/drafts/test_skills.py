"""Skills, states and the Q-matrix."""

import json

import pytest

from tests import samples

CHANCES = {"00": 0.1, "10": 0.3, "01": 0.5, "11": 0.9}


@pytest.fixture
def general(desk_of):
    document = samples.skills("abc", ["c"])
    document["items"].append({"id": "g", "skills": ["b", "a"], "model": "gdina", "probabilities": CHANCES})
    return desk_of(document)


@pytest.fixture
def listed(desk_of):
    prior = [{"state": list(state), "probability": 1} for state in ("", "a", "b", "ab")]
    return desk_of(samples.skills("ab", ["a", "b"]) | {"prior": prior})


@pytest.fixture
def diamond(desk_of):
    return desk_of(json.loads(samples.DIAMOND.read_text("utf-8")))


def test_a_skill_is_added_under_its_name(desk):
    desk.open("/skills/edit").save(name="Carry / borrow", below=["a"])
    assert desk.entry("skills", "Carry / borrow")["prerequisites"] == ["a"]
    assert desk.open("/skills/edit", id="Carry / borrow").fields["name"] == ["Carry / borrow"]


def test_renaming_a_skill_carries_through(desk):
    desk.open("/skills/edit", id="a").save(id="add")
    assert desk.entry("skills", "b")["prerequisites"] == ["add"]
    assert desk.entry("items", "q1")["skills"] == ["add", "b"]


def test_removing_a_skill_asks_then_joins_up_what_is_left(desk):
    asking = desk.open("/skills/remove", id="b")
    assert "will no longer need it: q1" in asking.text
    asking.save()
    assert desk.entry("skills", "c")["prerequisites"] == ["a"]
    assert desk.entry("items", "q1")["skills"] == ["a"]


def test_the_last_skill_stays(desk_of):
    assert "at least one" in desk_of(samples.skills("a", ["a"])).open("/skills/remove", id="a").save().text


@pytest.mark.parametrize(
    ("typed", "cause"),
    [({"below": ["c"]}, "cycle"), ({"id": "b"}, "is taken"), ({"prior": "nan"}, "from 0 to 1"), ({"id": "\0"}, "line")],
)
def test_a_refused_save_gives_the_cause_and_keeps_what_was_typed(desk, typed, cause):
    refused = desk.open("/skills/edit", id="a").save(typed, description="Kept")
    assert (refused.status, refused.fields["description"], desk.draft["revision"]) == (422, ["Kept"], 1)
    assert cause in refused.text


def test_the_matrix_is_paged_and_an_empty_box_is_the_default(desk_of):
    desk = desk_of(samples.skills("ab", ["a"] * 30))
    second = desk.open("/matrix").save({"guess:q0": "", "slip:q0": "0,25"}, first="25")
    assert desk.entry("items", "q0") == {"id": "q0", "skills": ["a"], "slip": 0.25}
    assert second.fields["row"] == [f"q{number}" for number in range(25, 30)]
    refused = second.save({"guess:q26": "25%", "needs:q27": ["b"]})
    assert "The guess of q26 must be" in refused.text
    assert refused.fields["needs:q27"] == ["b"]


def test_a_gdina_item_keeps_its_patterns_while_its_skills_stay(general):
    general.open("/skills/edit", id="a").save(id="z")
    general.open("/items/edit", id="g").save(chances=["0.1", "0.35", "0.5", "0.9"])
    item = general.entry("items", "g")
    assert (item["skills"], item["probabilities"]) == (["b", "z"], CHANCES | {"10": 0.35})


@pytest.mark.parametrize(
    "change",
    [
        lambda desk: desk.open("/matrix").save({"needs:g": ["a", "c"]}),
        lambda desk: desk.open("/items/edit", id="g").save(needs=["a", "b", "c"]),
        lambda desk: desk.open("/skills/remove", id="a").save(),
    ],
)
def test_a_gdina_item_whose_skills_change_becomes_dina(general, change):
    assert "become a DINA question" in change(general).text
    item = general.entry("items", "g")
    assert (item["model"], item["guess"], item["slip"], general.document["uncalibrated"]) == ("dina", 0.1, 0.1, True)


def test_a_listed_prior_follows_renaming_and_removal(listed):
    listed.open("/skills/edit", id="a").save(id="z")
    listed.open("/skills/remove", id="b").save()
    assert listed.document["prior"] == [{"state": [], "probability": 2}, {"state": ["z"], "probability": 2}]


@pytest.mark.parametrize(("query", "typed"), [({}, {"name": "c"}), ({"id": "b"}, {"below": ["a"]})])
def test_a_listed_prior_that_no_longer_fits_is_dropped_with_a_notice(listed, query, typed):
    assert "so it was dropped" in listed.open("/skills/edit", **query).save(typed).text
    assert "prior" not in listed.document


def test_states_are_added_renamed_and_removed(diamond):
    assert "need a prior weight" in diamond.open("/states/edit").save(name="Top", below=["1"]).text
    diamond.open("/states/edit", id="B").save(id="Bee")
    assert diamond.entry("items", "eB")["state"] == "Bee"
    asking = diamond.open("/states/remove", id="1")
    assert "will be removed with it: e1" in asking.text
    asking.save()
    diamond.open("/matrix").save({"needs:eA": "Top"})
    assert diamond.entry("states", "Top")["covers"] == ["A", "Bee"]
    assert [item["state"] for item in diamond.document["items"]] == ["Top", "Bee"]
