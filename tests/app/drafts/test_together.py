"""Two people at one draft."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from app.drafts import service
from app.instruments.documents import as_json
from tests import samples


@pytest.fixture
def other(browser_of):
    return browser_of("administrator")


def test_edits_to_different_rows_of_one_page_both_land(desk, other):
    mine, theirs = desk.open("/matrix"), desk.open("/matrix", other)
    theirs.save({"guess:q0": "0.3"})
    assert mine.save({"needs:q2": ["a", "c"]}).status == 200
    assert (desk.entry("items", "q0")["guess"], desk.entry("items", "q2")["skills"]) == (0.3, ["a", "c"])


def test_wording_and_measures_of_one_question_both_land(desk, other):
    mine = desk.open("/items/edit", id="q0")
    desk.open("/matrix", other).save({"guess:q0": "0.3"})
    mine.save(type="number", text="2 + 2?", answer="4")
    assert (desk.entry("items", "q0")["guess"], desk.entry("items", "q0")["question"]["key"]) == (0.3, "4")


def test_an_edit_to_a_changed_part_is_refused_then_may_be_insisted_on(desk, other):
    mine = desk.open("/matrix")
    desk.open("/matrix", other).save({"guess:q0": "0.31", "slip:q1": "0.25"})
    refused = mine.save({"guess:q0": "0.4", "guess:q2": "0.15"})
    assert refused.status == 409
    assert f"{other.user.name} changed q0" in refused.text
    assert "0.31" in refused.text
    assert [refused.fields[name] for name in ("guess:q0", "guess:q2", "slip:q1")] == [["0.4"], ["0.15"], ["0.25"]]
    assert [item["guess"] for item in desk.document["items"]] == [0.31, 0.1, 0.1]
    refused.save()
    assert [(item["guess"], item["slip"]) for item in desk.document["items"]] == [(0.4, 0.1), (0.1, 0.25), (0.15, 0.1)]


def test_a_preview_or_a_refusal_does_not_hide_a_change_made_meanwhile(desk, other):
    mine = desk.open("/items/edit", id="q0")
    desk.open("/items/edit", other, id="q0").save(type="number", text="Theirs", answer="1")
    previewed = mine.save(type="number", text="Mine", answer="2", then="preview")
    assert previewed.save(answer="", then="preview").save(answer="2").status == 409


def test_sending_a_form_twice_is_no_conflict(desk):
    form = desk.open("/skills/edit", id="a")
    assert form.save(name="Adding").status == form.save(name="Adding").status == 200
    assert desk.draft["revision"] == 2


def test_what_was_removed_meanwhile_is_offered_again(desk, other):
    mine, grid = desk.open("/items/edit", id="q2"), desk.open("/matrix")
    desk.open("/items/remove", other, id="q2").save()
    assert grid.save({"guess:q2": "0.3"}).status == 409
    refused = mine.save(guess="0.33")
    assert f"{other.user.name} removed or renamed q2" in refused.text
    assert grid.save({"guess:q0": "0.3"}).status == 200
    refused.save()
    assert desk.entry("items", "q2")["guess"] == 0.33


def test_a_removal_asks_again_if_more_is_at_stake(desk, other):
    asking = desk.open("/skills/remove", id="c")
    desk.open("/matrix", other).save({"needs:q0": ["a", "c"]})
    refused = asking.save()
    assert refused.status == 409
    assert "q0 and q2" in refused.text
    assert "is removed" in refused.save().text


def test_a_lost_race_is_applied_to_the_winners_document(desk, transaction):
    actor, draft_id, seen = desk.browser.user.as_actor(), desk.draft["id"], []

    def describe(draft, instrument):
        seen.append(draft.revision)
        if len(seen) == 1:
            desk.open().save(title="Winner")
        return as_json(instrument.document) | {"description": "Loser"}

    with transaction() as db:
        service.revise(db, actor, draft_id, describe)
    assert (seen, desk.document["title"], desk.document["description"]) == ([1, 2], "Winner", "Loser")


def test_simultaneous_saves_all_land(desk_of):
    desk = desk_of(samples.two_skills())
    form = desk.open("/matrix")
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(lambda number: form.save({f"slip:q{number}": "0.2"}).status, range(6))) == {200}
    assert [item["slip"] for item in desk.document["items"]] == [0.2] * 6 + [0.1] * 2
