from app.instruments.checks import check
from tests import samples


def taken(sitting, pilot_outcome):
    while not (view := sitting.view)["done"]:
        item = view["next"][0]["item"]
        sitting.post("responses", item=item, outcome=pilot_outcome if item.startswith("p") else 1).raise_for_status()
    return [response["item"] for response in view["responses"]], view["decision"], view["marginals"]


def test_pilot_items_are_given_and_logged_but_change_nothing(sitting_of):
    plain = samples.skills("abc", ["a", "b"] * 4)
    pilots = [{"id": f"p{number}", "skills": ["c"], "pilot": True} for number in range(6)]
    piloted = plain | {"items": pilots + plain["items"]}
    scored, *result = taken(sitting_of(plain), 0)
    seen = set()
    for seed in range(4):
        items, *same = taken(sitting_of(piloted, seed=seed), seed % 2)
        assert same == result
        assert [item for item in items if item.startswith("q")] == scored
        assert [item[0] for item in items] == list("qpqqpq")
        seen.update(items)
    assert len(seen - set(scored)) > 2
    assert check(samples.instrument(piloted)).warnings == ["Skills with no item: c."]


def test_a_response_to_a_pilot_item_does_not_look_scored(sitting_of, browser_of):
    plain = samples.skills("ab", ["a", "b"] * 4)
    sitting = sitting_of(plain | {"items": [{"id": "p0", "skills": ["a"], "pilot": True}, *plain["items"]]})
    assert "p0" in taken(sitting, 0)[0]
    page = browser_of("administrator").get(sitting.page).text
    assert page.count("pilot, not scored") == 1
    assert '<span class="tag quiet">Wrong</span>' in page
