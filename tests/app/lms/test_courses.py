"""Links, their choices, and a student's attempts."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from app.accounts import workspaces
from app.instruments.tables import Published
from tests import samples
from tests.app.assignments.conftest import quiz
from tests.app.lms.test_access import STUDENT, TEACHER
from tests.platform import fixtures
from tests.platform.course import Course
from tests.platform.school import soup
from tests.platform.wire import LTI

tool, unregistered, school = fixtures.tool, fixtures.unregistered, fixtures.school


def heading(page):
    return soup(page).h1.get_text()


def assignment(school, activity, **alterations):
    own = school.launch(TEACHER, activity, **alterations).url.path.split("/")[2]
    return school.api.get(f"/assignments/{own}").raise_for_status().json()


def test_a_student_starts_resumes_finishes_and_retakes_with_no_cookie(school):
    activity = school.link(attempts="2", shows_result="true")
    page = school.launch(STUDENT, activity)
    school.browser = school.new_browser()
    assert heading(school.submit(page, "[type=radio]", dont_know="true")) == "Question 2"
    assert not school.browser.cookies
    page = school.launch(STUDENT, activity)
    assert heading(page) == "Question 2"
    school.sit(page)
    ending = school.launch(STUDENT, activity)
    assert soup(ending).select_one(".verdict")
    assert "no attempts left" in school.sit(ending).text


def test_a_clock_starts_only_when_the_student_says(school):
    page = school.launch(STUDENT, school.link(minutes="20"))
    assert heading(page) == "Before you start"
    page = school.submit(page, "[name=number]")
    assert heading(page) == "Question 1"
    assert 1100 < school.browser.get(f"{page.url}/pulse").json()["seconds"] <= 1200


def test_a_class_that_arrives_at_once_makes_one_assignment(school):
    activity = school.link()

    def arrive(number):
        page = school.platform.launch(school.new_browser(), STUDENT, activity, claims={"sub": f"s{number}"})
        return heading(page)

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(arrive, range(6))) == {"Question 1"}
    assert len(school.api.get(f"/assignments/{assignment(school, activity)['id']}/seats").json()["items"]) == 6


def test_the_picked_choices_become_the_assignments(school):
    picked = school.pick(school.launch(TEACHER), grading="mastery", attempts="3", minutes="15", shows_result="true")
    assert f"form-action 'self' {school.platform.url}" in picked.headers["content-security-policy"]
    made = assignment(school, *school.platform.accept(picked))
    assert (made["attempts"], made["minutes"], made["shows_result"]) == (3, 15, True)


def test_a_wrong_choice_is_explained_and_cancelling_adds_nothing(school):
    picker = school.launch(TEACHER)
    refused = school.browser.post(picker.url, data={"instrument": school.instrument, "attempts": "0", "minutes": "9"})
    assert "attempts" in soup(refused).select_one("[role=alert]").get_text()
    assert soup(refused).select_one("[name=minutes]")["value"] == "9"
    assert not school.platform.accept(school.pick(picker, cancel="true"))


def test_changed_choices_hold_and_missing_ones_change_nothing(school):
    activity = school.link(minutes="10")
    first = assignment(school, activity)
    activity.custom = {"instrument": school.instrument, "attempts": "2", "minutes": "$Nope.value"}
    changed = assignment(school, activity)
    assert (changed["id"], changed["attempts"], changed["minutes"]) == (first["id"], 2, None)
    assert assignment(school, activity, claims={LTI + "custom": []}) == changed


def test_a_service_address_left_as_a_variable_does_not_stop_a_launch(school):
    claims = {"https://purl.imsglobal.org/spec/lti-ags/claim/endpoint": {"lineitem": "$LineItem.url"}}
    assert heading(school.launch(STUDENT, school.link(), claims=claims)) == "Question 1"


def test_another_instrument_or_a_copied_course_starts_afresh(school):
    activity = school.link()
    first, copied = assignment(school, activity), assignment(school, activity, course=Course("5", "Copy"))
    activity.custom = {"instrument": school.api.post("/instruments", json=quiz()).json()["id"]}
    second = assignment(school, activity)
    assert len({first["id"], copied["id"], second["id"]}) == 3
    assert first["group"] == second["group"] != copied["group"]


def test_a_link_with_no_test_has_its_teacher_choose_one(school):
    activity = school.link(instrument="")
    assert heading(school.launch(STUDENT, activity)) == "This activity has no test yet"
    assert school.pick(school.launch(TEACHER, activity)).url.path.endswith("/monitor")
    assert heading(school.launch(STUDENT, activity)) == "Question 1"


def test_the_instrument_must_be_the_workspaces_on_every_launch(tool, school):
    activity = school.link()
    assert school.launch(STUDENT, activity).status_code == 200
    with tool.state.database.transaction() as db:
        elsewhere = workspaces.create(db, "Elsewhere").id
        db.execute(update(Published).where(Published.id == school.instrument).values(workspace_id=elsewhere))
    assert school.launch(STUDENT, activity).status_code == 404
    assert school.instrument not in school.launch(TEACHER).text


@pytest.mark.parametrize("wrong", [{"attempts": "many"}, {"grading": "percent"}])
def test_wrong_custom_parameters_are_named(school, wrong):
    page = school.launch(TEACHER, school.link(**wrong))
    assert page.status_code == 422
    assert next(iter(wrong)) in page.text


def test_a_test_without_questions_is_neither_offered_nor_launched(school):
    bare = school.api.post("/instruments", json=samples.two_skills()).json()["id"]
    assert bare not in school.launch(TEACHER).text
    assert "has no questions" in school.launch(STUDENT, school.link(instrument=bare)).text
