import pytest
from sqlalchemy import event

from tests.app.assignments.conftest import quiz


def found(group):
    return group.api.get(f"/api/v1{group.page}/items").raise_for_status().json()


@pytest.mark.parametrize("pilot", [False, True])
def test_a_wrong_key_leads_the_page_until_it_is_mended(class_of, pilot):
    document = quiz()
    document["items"][2]["pilot"] = pilot
    strategy = {"select": "fixed", "stop": {"min_items": 7}, "constraints": {"pilots": 1, "variety": 0}}
    group = class_of(12, document, strategy=strategy)
    for seat in range(12):
        group.take(seat, (lambda item: item.id != "q2") if seat < 8 else None)
    first, *others = found(group)["items"]
    assert (first["id"], first["given"], first["dont_know"], first["observed"]) == ("q2", 12, 4, 0)
    assert first["expected"] == pytest.approx(0.63, abs=0.06)
    assert [(flag["fault"], flag["answer"]) for flag in first["flags"]] == [("key", ["wrong"])]
    assert not any(one["flags"] for one in others)
    assert "1 item to look at" in group.teacher.get(f"{group.page}/items").text
    assert "It was: Wrong" in group.teacher.get(f"{group.page}/items/q2").text
    group.teacher.submit(f"{group.page}/items/q2", action="rescore", key="wrong", confirmed="1")
    assert not any(one["flags"] for one in found(group)["items"])


def test_a_pattern_that_breaks_the_prerequisites_is_a_reason_to_look(whole_test_for):
    group = whole_test_for(3)
    for seat, skills in enumerate([{"a"}, {"b"}, {"a", "b"}]):
        group.take(seat, skills)
    assert [one["subject"] for one in found(group)["patterns"]] == ["Student 2"]
    assert "proves nothing" in group.teacher.get(f"{group.page}/items").text


def test_a_graded_item_has_its_share_of_the_credit(whole_test_for):
    document = quiz()
    item = document["items"][0]
    del item["guess"], item["slip"]
    item["response"] = {"type": "categories", "values": ["other", "wrong", "right"]}
    group = whole_test_for(2, document)
    assert "Nobody has finished" in group.teacher.get(f"{group.page}/items").text
    group.take(0, 1)
    group.take(1, 0)
    assert [one["observed"] for one in found(group)["items"] if one["id"] == "q0"] == [0.75]
    assert "Change the key" not in group.teacher.get(f"{group.page}/items/q0").text


def test_the_number_of_queries_does_not_grow_with_the_class(app, whole_test_for):
    group, queries, counts = whole_test_for(8), [], []
    event.listen(app.state.database.engine, "before_cursor_execute", lambda *call: queries.append(call[2]))
    pages = ["/sessions", *(f"{group.page}/{part}" for part in ("items", "items/q0", "results.csv", "responses.csv"))]
    for seats in (range(2), range(2, 8)):
        for seat in seats:
            group.take(seat, {"b"})
        queries.clear()
        for page in pages:
            group.teacher.get(page).raise_for_status()
        group.teacher.submit(f"{group.page}/items/q0", action="void").raise_for_status()
        counts.append(len(queries))
        assert not any("FROM entries" in query for query in queries)
    assert counts[0] == counts[1]
