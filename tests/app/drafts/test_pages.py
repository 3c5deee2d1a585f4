import json

import pytest

from tests import samples

PAGES = {
    samples.FRACTIONS: [("skills", "skills"), ("items", "items")],
    samples.DIAMOND: [("states", "states"), ("items", "items")],
    samples.CHEST: [("conditions", "conditions"), ("findings", "items")],
}


@pytest.mark.parametrize("example", PAGES, ids=lambda example: example.name)
def test_saving_any_form_as_it_was_shown_changes_nothing(desk_of, example):
    document = json.loads(example.read_text("utf-8"))
    desk = desk_of(document)
    forms = [desk.open()]
    for tab, collection in PAGES[example]:
        assert desk.open(f"/{tab}").status == desk.open(f"/{tab}/edit").status == 200
        for entry in document[collection][:5]:
            assert "Remove the" in desk.open(f"/{tab}/remove", id=entry["id"]).text
            forms.append(desk.open(f"/{tab}/edit", id=entry["id"]))
            forms.append(
                desk.open(f"/{tab}/links", id=entry["id"]) if "conditions" in document else desk.open("/matrix")
            )
    assert {form.save().status for form in forms} == {200}
    assert desk.draft["revision"] == 1


@pytest.mark.parametrize(
    ("kind", "tabs"),
    [("skills", "skills items matrix"), ("poset", "states items matrix"), ("network", "conditions findings")],
)
def test_a_blank_draft_of_each_kind_opens(browser_of, kind, tabs):
    browser = browser_of("examiner")
    started = browser.submit("/drafts", kind=kind)
    assert "First name the" in started.text
    for tab in tabs.split():
        assert browser.get(f"{started.url.path}/{tab}").status_code == 200


def test_pages_that_do_not_exist_say_so(desk):
    for path in "/conditions", "/findings/links?id=q0", "/skills/edit?id=z", "/skills/remove?id=z":
        assert desk.browser.get(desk.path + path).status_code == 404
    assert desk.browser.submit("/drafts", kind="other").status_code == 422


def test_viewers_and_other_workspaces_are_kept_out(desk, browser_of):
    for browser, status in (browser_of("viewer"), 403), (browser_of("administrator", "Elsewhere"), 404):
        for path in "", "/matrix", "/items/edit?id=q0", "/skills/remove?id=a", "/discard":
            assert browser.get(desk.path + path).status_code == browser.submit(desk.path + path).status_code == status
        assert browser.submit(f"{desk.path}/publish").status_code == status
    assert browser_of("viewer").submit("/drafts", kind="skills").status_code == 403


def test_a_draft_of_a_version_becomes_the_next_with_what_was_just_typed(api, sitting, browser_of, desk):
    desk.path = desk.browser.submit("/drafts", instrument=sitting.instrument).url.path
    done = desk.open().save(title="Revised", to=f"{desk.path}/publish")
    assert "Version 2 is published" in done.text
    assert api.get(f"/api/v1{done.reply.url.path}").json()["title"] == "Revised"
    assert api.get(f"/api/v1/instruments/{sitting.instrument}").json()["title"] == "Sample"


def test_nobody_publishes_or_discards_changes_that_they_have_not_seen(desk, browser_of):
    overview, asking, other = desk.open(), desk.open("/discard"), browser_of("examiner")
    desk.open("/matrix", other).save({"guess:q0": "0.3"})
    for refused in overview.save(to=f"{desk.path}/publish"), asking.save():
        assert refused.status == 409
        assert other.user.name in refused.text
    assert "discarded" in refused.save().text
    assert desk.browser.get(desk.path).status_code == 404
