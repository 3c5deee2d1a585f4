import re

import pytest
from sqlalchemy import event

from app.assignments import service as assignments
from app.assignments.tables import Seat
from tests import samples

PAGES = ["", "/map", "/states", "/change", "/students"]


def asked(document):
    choices = [{"id": name, "text": name} for name in ("right", "wrong")]
    for item in document["items"]:
        item["question"] = {"type": "choice", "text": "Which?", "choices": choices, "key": "right"}
    return document


def three_skills():
    """b builds on a; c stands alone."""
    return asked(samples.skills({"c": [], "a": [], "b": ["a"]}, "abc" * 3, guess=0.03, slip=0.03))


def report(taught, path="", **query):
    return taught.api.get(f"/api/v1{taught.page}/report{path}", params=query).raise_for_status().json()


def text(taught, path="", **query):
    html = taught.teacher.get(taught.page + path, params=query).raise_for_status().text
    return " ".join(re.sub(r"<[^>]+>", "", html).split())


def names(students):
    return [student["name"] for student in students]


def end(taught, log):
    taught.api.post(f"/api/v1/sessions/{log.session.id}/close", json={}).raise_for_status()


@pytest.fixture
def taught(class_of):
    taught = class_of(9, three_skills())
    for seat, skills in enumerate(["", "c", "a", "ac", "ac", "abc"]):
        taught.take(seat, set(skills))
    end(taught, taught.take(6, [1]))
    taught.take(7, [1])
    return taught


def test_the_report_says_what_to_teach_and_to_whom(taught):
    lesson = report(taught, groups=2)
    assert (lesson["students"], lesson["with_evidence"], lesson["teach_next"]) == (9, 6, "b")
    assert lesson["most_have"] == ["c", "a"]
    groups = {group["skill"]: names(group["members"]) for group in lesson["groups"]}
    assert groups == {"a": ["Student 1", "Student 2"], "b": ["Student 3", "Student 4", "Student 5"]}
    assert names(lesson["extension"]) == ["Student 6"]
    apart = {lack: names(those) for lack, those in lesson["apart"].items()}
    assert apart == {"not_enough_evidence": ["Student 7"], "unfinished": ["Student 8"], "not_started": ["Student 9"]}
    assert "Teach next: b 3 of the 6 students with a result are ready" in text(taught, "/report")


def test_there_are_as_many_groups_as_asked_for_or_it_says_why_not(taught):
    assert len(report(taught)["groups"]) == 4
    assert [len(report(taught, groups=count)["groups"]) for count in (1, 3, 5, 6)] == [1, 3, 5, 5]
    assert "fewer than 6 because only 5 students" in text(taught, "/report", groups=6)
    [group] = report(taught, groups=1)["groups"]
    assert (group["suited"], [member["start"] for member in group["members"]]) == (3, [*"aabbb"])
    assert "to start on a: Student 1Student 2" in text(taught, "/report", groups=1)
    for wrong in ("0", "101", "-1", "many", "²"):
        page = taught.teacher.get(f"{taught.page}/report", params={"groups": wrong})
        assert (page.status_code, "Ask for 1 to 100 groups" in page.text) == (422, True)


def test_the_weakest_start_on_what_unlocks_most_or_else_on_the_easiest(taught, class_of):
    assert [one["result"]["start"] for one in report(taught, "/students")["items"][:6]] == [*"aacbb", None]
    document = asked(samples.skills("xy", "xy" * 3))
    document["skills"][1]["prior"] = 0.7
    flat = class_of(1, document)
    flat.take(0, 0)
    assert report(flat)["groups"][0]["skill"] == "y"


def test_someone_with_everything_undetermined_still_gets_a_start(class_of):
    confounded = class_of(1, asked(samples.skills("xy", ["xy"] * 4)))
    confounded.take(0, 0)
    [[member]] = [group["members"] for group in report(confounded)["groups"]]
    assert (member["start"], member["undetermined"]) == ("x", True)
    assert "check it first" in text(confounded, f"/students/{member['seat']}")
    assert text(confounded, "/report/map").count("?Undetermined") == 2


def test_a_level_is_followed_by_the_next(class_of):
    document = asked(samples.skills(["read"], [["read:1"], ["read:2"], ["read:3"]] * 3))
    document["skills"][0]["levels"] = ["1", "2", "3"]
    levelled = class_of(1, document)
    levelled.take(0, {"read:1"})
    assert "1 of 3 skill levels. Start with: read (level 2)" in text(levelled, f"/students/{levelled.seats[0].id}")


def test_a_poset_is_reported_in_states_and_drawn_whole(class_of):
    states = [{"id": "low"}, {"id": "mid", "covers": ["low"]}, {"id": "top", "covers": ["mid"]}]
    items = [{"id": f"q{n}", "state": state, "guess": 0.1, "slip": 0.1} for n, state in enumerate(["mid", "top"] * 4)]
    chain = class_of(3, asked({"format": 1, "kind": "poset", "title": "Chain", "states": states, "items": items}))
    for seat in range(3):
        chain.take(seat, lambda item, seat=seat: item.state == "mid" or seat == 2)
    assert (report(chain)["teach_next"], names(report(chain)["extension"])) == ("top", ["Student 3"])
    occupied = {state["description"]: names(state["students"]) for state in report(chain, "/states")["items"]}
    assert occupied == {"mid": ["Student 1", "Student 2"], "top": ["Student 3"]}
    assert "low 0 students" in text(chain, "/report/states")
    assert not any("mastered" in text(chain, f"/report{path}").lower() for path in PAGES)


def test_the_heat_map_sorts_and_pages(taught, class_of):
    assert names(report(taught, "/students", sort="mastered", falling=True)["items"])[:2] == ["Student 6", "Student 4"]
    by_skill = names(report(taught, "/students", skill="b")["items"])
    assert by_skill[5:] == ["Student 6", "Student 7", "Student 8", "Student 9"]
    assert taught.teacher.get(f"{taught.page}/report/map?skill=z").status_code == 422
    large = class_of(101)
    large.take(100)
    assert "Student 101" not in text(large, "/report/map")
    assert "Student 101" in text(large, "/report/map", page=2)
    cursor = report(large, "/students")["next_cursor"]
    last = report(large, "/students", cursor=cursor)
    assert (last["items"][0]["name"], last["next_cursor"]) == ("Student 101", None)


def test_a_revised_result_is_marked_on_the_students_page(class_of):
    taught = class_of(1)
    log, page = taught.take(0), f"/students/{taught.seats[0].id}"
    assert "Revision" not in text(taught, page)
    correction = {"step": log.step, "response": 0, "outcome": 1}
    taught.teacher.submit(f"/sessions/{log.session.id}/corrections", **correction).raise_for_status()
    assert "Revision 2." in text(taught, page)
    assert "Revision 2." in text(taught, "/report/students")


def test_change_between_attempts(class_of):
    twice = class_of(9, three_skills(), attempts=2)
    for seat in range(8):
        twice.take(seat, set("c" if seat == 0 else ""))
        twice.take(seat, set("a"))
    twice.take(8)
    change = report(twice, "/change")
    assert (change["against"], change["compared"], change["left_out"]) == ("attempts", 8, 1)
    found = {skill["id"]: (skill["before"], skill["after"], skill["verdict"]) for skill in change["skills"]}
    assert found == {"a": (0, 8, "rose"), "b": (0, 0, "unclear"), "c": (1, 0, "unclear")}
    [gained], [lost] = change["students"][0]["gained"], change["students"][0]["lost"]
    assert (gained["skill"], lost["skill"], gained["clear"]) == ("a", "c", True)
    assert "The class rose in 1 skill" in text(twice, "/report/change")


def test_a_change_on_thin_evidence_is_only_perhaps(class_of):
    twice = class_of(1, asked(samples.skills("a", "aa", guess=0.3, slip=0.3)), attempts=2)
    twice.take(0, 0)
    twice.take(0, 1)
    [gained] = report(twice, "/change")["students"][0]["gained"]
    assert gained["probability"] == pytest.approx((0.49 / 0.58) ** 2, abs=1e-5)
    assert "perhaps: 71%" in text(twice, "/report/change")


def test_change_against_another_assignment_matches_skills_by_id(taught, class_of, transaction):
    def assign(document):
        instrument = taught.api.post("/api/v1/instruments", json=document).json()["id"]
        with transaction() as db:
            wanted = assignments.NewAssignment(group=taught.group.id, instrument=instrument)
            return assignments.create(db, taught.actor, wanted).assignment.id

    earlier, reordered = taught.id, three_skills()
    reordered["skills"].reverse()
    unlike, taught.id = assign(asked(samples.skills("x", "xx"))), assign(reordered)
    with transaction() as db:
        seat = db.query(Seat).filter_by(assignment_id=taught.id, subject_id=taught.seats[1].subject_id).one()
    taught.take(seat, set("ac"))
    for own, other in [(earlier, taught.id), (taught.id, earlier)]:
        taught.page = f"/assignments/{own}"
        change = report(taught, "/change")
        [student] = change["students"]
        assert (change["against"], [step["skill"] for step in student["gained"]], student["lost"]) == (other, ["a"], [])
    for other, status in [(unlike, 422), (taught.id, 422), (class_of().id, 404)]:
        assert taught.teacher.get(f"{taught.page}/report/change?against={other}").status_code == status


def test_a_class_with_no_results_is_told_what_to_do(class_of):
    fresh = class_of()
    assert all(re.search("No results yet|Nothing to compare yet", text(fresh, f"/report{path}")) for path in PAGES)
    assert "Not started, so there is no result" in text(fresh, f"/students/{fresh.seats[0].id}")
    assert (report(fresh)["groups"], report(fresh)["teach_next"], report(fresh)["most_have"]) == ([], None, [])


def test_reports_are_for_the_owner_and_administrators(taught, class_of, browser_of):
    paths = [*(f"{taught.page}/report{path}" for path in PAGES), f"{taught.page}/students/{taught.seats[0].id}"]
    for role, status in [("examiner", 404), ("viewer", 403), ("administrator", 200)]:
        browser = browser_of(role)
        assert {browser.get(path).status_code for path in paths} == {status}
    assert taught.teacher.get(f"{taught.page}/students/{class_of().seats[0].id}").status_code == 404


def test_the_number_of_queries_does_not_grow_with_the_class(app, class_of):
    def queries(size):
        taught, statements = class_of(size, attempts=2), []
        for seat in [*range(size)] * 2:
            taught.take(seat, seat % 2)

        def note(*_):
            statements.append(1)

        event.listen(app.state.database.engine, "before_cursor_execute", note)
        for path in PAGES:
            text(taught, f"/report{path}")
            report(taught, path.replace("/map", "/students"))
        event.remove(app.state.database.engine, "before_cursor_execute", note)
        return len(statements)

    assert queries(2) == queries(12)
