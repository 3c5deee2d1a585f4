import pytest

from app.groups import service as groups
from app.sessions.tables import Session

ROSTER = 'Class 6B\nStudent ID,Name,Guardian\n007,"Ruiz, Ana",Hidden\n008,<b>x</b>,Hidden\n'


def subjects(api, group):
    return api.get(f"/api/v1/groups/{group}/subjects").json()["items"]


@pytest.fixture
def enrolled(api):
    """Posts each list of (name, id) to one new group, and gives its subjects and the last reply."""

    def enrol(*lists):
        group = api.post("/api/v1/groups", json={"name": "6B"}).json()["id"]
        for people in lists:
            body = {"subjects": [{"name": name, "external_id": own} for name, own in people]}
            reply = api.post(f"/api/v1/groups/{group}/subjects", json=body).json()
        return [(one["name"], one["external_id"]) for one in subjects(api, group)], reply

    return enrol


def test_a_file_becomes_a_class_and_again_doubles_nobody(browser_of):
    teacher = browser_of("examiner")
    page = teacher.submit("/groups", files={"file": ("Year_6B.csv", ROSTER)})
    for shown in ("<h1>Year 6B", "Added 2 students", "Ana Ruiz", "007", "Not kept: &#34;Guardian", "&lt;b&gt;x"):
        assert shown in page.text
    assert "Hidden" not in page.text
    page = teacher.submit(f"{page.url.path}/subjects", people=ROSTER + "009,Cy,\n")
    assert "Added 1 student. Already in the class: 2, of whom 0 updated." in page.text
    assert "Ana Ruiz" not in teacher.get(page.url.path, params={"q": "cy"}).text


def test_ids_only_stores_no_name(api):
    group = api.post("/api/v1/groups", json={"name": "6B"}).json()["id"]
    api.post(f"/api/v1/groups/{group}/roster", files={"file": ("a.csv", ROSTER)}, data={"ids_only": "true"})
    assert [(one["name"], one["external_id"]) for one in subjects(api, group)] == [(None, "007"), (None, "008")]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([("Al", None)] * 2, [("Al", None)] * 3, [("Al", None)] * 3),
        ([("Al", None)], [("al", "1")], [("al", "1")]),
        ([("Al", "1")], [("Al", None)], [("Al", "1")]),
        ([("Al", "1")], [("Al", "2")], [("Al", "1"), ("Al", "2")]),
        ([("Al", "1")], [("Alan", "1"), ("Alan", "1")], [("Alan", "1")]),
        ([("Al", "007"), (None, "008")], [("Al", "7"), (None, "8")], [("Al", "007"), (None, "008")]),
        ([("Al", "007")], [("Bo", "7")], [("Al", "007"), ("Bo", "7")]),
    ],
)
def test_who_is_the_same_person(enrolled, first, second, expected):
    assert enrolled(first, second)[0] == expected


def test_refusals_store_nothing(enrolled, monkeypatch):
    kept, reply = enrolled([("Al", "1"), ("Bo", "1")])
    assert (kept, reply["detail"]) == ([], "The id 1 is given to both Al and Bo. Give each their own.")
    monkeypatch.setattr(groups, "MAX_SUBJECTS", 2)
    kept, reply = enrolled([("Al", "1")], [("Alan", "1"), ("Bo", "2"), ("Cy", "3")])
    assert kept == [("Al", "1")]
    assert "at most 2 people" in reply["detail"]


def test_assignments_follow_the_class(class_of, transaction):
    given = class_of(2, minutes=20)
    group, session_id = f"/groups/{given.group.id}", given.take(0, [1]).session.id
    first, second = (f"{group}/subjects/{seat.subject_id}" for seat in given.seats)
    given.teacher.submit(f"{group}/subjects", people="Newcomer")
    assert "taken by Student 2" in given.teacher.submit(first, name="Al", external_id="0002").text
    assert "a name, an id or both" in given.teacher.submit(first).text
    given.teacher.submit(first, name="Al", extra_percent="50")
    with transaction() as db:
        session = db.get(Session, session_id)
        assert (session.subject, (session.deadline - session.created_at).seconds) == ("Al", 30 * 60)
    given.teacher.submit(f"{second}/delete")
    assert [seat["name"] for seat in given.api.get(f"/api/v1{given.page}/seats").json()["items"]] == ["Al", "Newcomer"]

    for path in (first, group, given.page):
        assert given.api.delete(f"/api/v1{path}").status_code == 409
    assert given.api.patch(f"/api/v1{first}", json={"active": False}).json()["name"] == "Al"
    assert given.api.get(f"/api/v1{given.page}").json()["seats"] == 1
    later = {"group": given.group.id, "instrument": given.assignment.instrument_id}
    later = given.api.post("/api/v1/assignments", json=later).json()["id"]
    given.api.patch(f"/api/v1{first}", json={"active": True})
    assert given.api.get(f"/api/v1/assignments/{later}").json()["seats"] == 2


def test_an_unused_class_is_deleted_with_its_assignments(class_of):
    given = class_of()
    assert "Delete Year 6?" in given.teacher.get(f"/groups/{given.group.id}/delete").text
    assert "your first class" in given.teacher.submit(f"/groups/{given.group.id}/delete").text
    assert given.teacher.get(given.page).status_code == 404


@pytest.mark.parametrize(
    ("role", "workspace", "status"), [("examiner", None, 404), ("viewer", None, 403), ("administrator", "Other", 404)]
)
def test_a_class_is_private(class_of, browser_of, role, workspace, status):
    given = class_of()
    other, group, seat = browser_of(role, workspace), f"/groups/{given.group.id}", given.seats[0]
    for path in (group, given.page, f"{given.page}/sheet", f"{given.page}/links.csv", f"{given.page}/seats/{seat.id}"):
        assert other.get(path).status_code == status
    for path in (f"{group}/subjects", f"{group}/delete", f"{group}/subjects/{seat.subject_id}", f"{given.page}/edit"):
        assert other.submit(path, people="Al", name="Al").status_code == status


def test_an_archived_class_leaves_the_lists_and_keeps_its_results(class_of):
    group = class_of()
    group.take(0)
    here, lists = f"/groups/{group.group.id}", ["/", "/groups", "/assignments", "/groups?archived=true"]
    assert "Archived classes" in group.teacher.submit(f"{here}/archive", archived="True").text
    assert ["Year 6" in group.teacher.get(path).text for path in lists] == [False, False, False, True]
    assert group.page in group.teacher.get(here).text
    assert group.api.get("/api/v1/groups?archived=true").json()["items"][0]["archived"]
    assert group.api.patch(f"/api/v1{here}", json={"archived": False}).json()["name"] == "Year 6"
    assert ["Year 6" in group.teacher.get(path).text for path in lists] == [True, True, True, False]
