"""What goes wrong in a classroom, in a real browser."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from app.assignments.tables import Sitting
from app.columns import now
from app.database import Database
from app.sessions.tables import Session
from benchmarks.server import serving
from tests.app.assignments.conftest import quiz

expect.set_options(timeout=15_000)


class Lesson:
    def __init__(self, server, api, document=None, **terms):
        def post(path, body):
            return api.post(path, json=body).raise_for_status().json()

        self.url, self.api, self.post = server.url, api, post
        self.instrument = post("/instruments", document or quiz())["id"]
        group = post("/groups", {"name": "Year 6", "subjects": [{"name": "Student 1"}, {"name": "<b>x</b>"}]})
        made = post("/assignments", {"group": group["id"], "instrument": self.instrument, **terms})
        self.code, self.monitor = made["code"], f"/assignments/{made['id']}/monitor"
        self.seats = sorted(api.get(f"/assignments/{made['id']}/seats").json()["items"], key=lambda s: s["subject_id"])

    def start(self, page):
        page.goto(self.seats[0]["link"])
        page.get_by_role("button", name="Yes, start").click()
        at(page, "Question 1")
        return page

    def join(self, page, own_code):
        page.goto(f"{self.url}/join")
        page.get_by_label("Class code").fill(self.code.lower())
        page.get_by_label("Personal code").fill(own_code)
        page.keyboard.press("Enter")

    @property
    def session(self):
        return self.api.get(f"/sessions/{self.api.get(self.monitor).json()['items'][0]['session']}").json()

    @property
    def answers(self):
        return [response["answer"][0] for response in self.session["responses"]]


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    with serving(f"sqlite:///{tmp_path_factory.mktemp('school') / 'test.db'}") as server:
        yield server, server.api()


def at(page, heading):
    expect(page.get_by_role("heading", level=1)).to_have_text(heading)


def answer(page, choice, then=None):
    page.get_by_label(choice).check()
    page.get_by_role("button", name="Continue").click()
    if then:
        at(page, then)


def run_out(lesson, server, seconds):
    database, session_id = Database(server.environment["ASCERTAIN_DATABASE_URL"]), lesson.session["id"]
    with database.transaction() as db:
        end = now() + timedelta(seconds=seconds)
        db.execute(update(Session).filter_by(id=session_id).values(deadline=end))
        db.execute(update(Sitting).filter_by(session_id=session_id).values(ends_at=end))
    database.engine.dispose()


def test_two_answers_a_restart_and_the_link_again(database_url, new_page):
    with serving(database_url) as server:
        lesson = Lesson(server, server.api())
        page = lesson.start(new_page())
        answer(page, "Right", "Question 2")
        answer(page, "Wrong", "Question 3")
        third = page.locator("main form").first.inner_text()
    with serving(database_url, "--port", server.url.rpartition(":")[2]):
        page = new_page(java_script_enabled=False)
        page.goto(lesson.seats[0]["link"])
        assert page.locator("main form").first.inner_text() == third
        answer(page, "Other")
        assert lesson.answers == ["right", "wrong", "other"]
        row = lesson.api.get(f"/instruments/{lesson.instrument}/results.csv").text.splitlines()[1]
        assert sorted(filter(None, row.split(",")[-8:])) == ["0", "0", "1"]


@pytest.mark.parametrize("script", [True, False])
def test_a_double_click_a_second_tab_and_back_record_one_response(school, new_page, script):
    lesson = Lesson(*school)
    page = lesson.start(new_page(java_script_enabled=script))
    tab = page.context.new_page()
    tab.goto(page.url)
    page.get_by_label("Right").check()
    page.get_by_role("button", name="Continue").dblclick()
    at(page, "Question 2")
    answer(tab, "Wrong", "Question 2")
    page.go_back()
    at(page, "Question 2")
    assert lesson.answers == ["right"]


@pytest.mark.parametrize("script", [True, False])
def test_a_second_tap_skips_no_question_and_a_pause_ends_by_itself(school, new_page, script):
    lesson = Lesson(*school)
    page = lesson.start(new_page(java_script_enabled=script))
    dont_know, devtools = page.get_by_role("button", name="I don’t know"), page.context.new_cdp_session(page)
    dont_know.hover()
    devtools.send("Animation.enable")
    devtools.send("Animation.setPlaybackRate", {"playbackRate": 0})  # However slow the machine, no time passes.
    dont_know.click()
    at(page, "Question 2")
    dont_know.click(force=True)
    answer(page, "Right", "Question 3")
    assert [response["dont_know"] for response in lesson.session["responses"]] == [True, False]
    lesson.post(f"{lesson.monitor}/pause", {})
    page.reload()
    at(page, "The test is paused")
    lesson.post(f"{lesson.monitor}/resume", {})
    at(page, "Question 3")


def test_a_choice_outlasts_a_reload_and_a_dropped_network(school, new_page):
    lesson = Lesson(*school)
    page = lesson.start(new_page())
    page.get_by_label("Other").check()
    page.reload()
    page.context.set_offline(True)
    page.get_by_role("button", name="Continue").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Your answer is kept")
    expect(page.get_by_label("Other")).to_be_checked()
    page.context.set_offline(False)
    at(page, "Question 2")
    expect(page.get_by_role("heading")).to_be_focused()
    expect(page.locator(":checked")).to_have_count(0)
    assert lesson.answers == ["other"]


def test_a_chosen_answer_is_sent_when_time_runs_out(school, new_page):
    lesson = Lesson(*school, minutes=30)
    page = lesson.start(new_page())
    expect(page.get_by_role("timer")).to_contain_text("Time left: 29:")
    page.get_by_label("Right").check()
    run_out(lesson, school[0], 2)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    at(page, "Time is up")
    assert (lesson.answers, lesson.session["reason"]) == (["right"], "out_of_time")


def test_a_reopened_attempt_comes_back_by_itself_and_an_ended_one_closes(school, new_page):
    lesson = Lesson(*school, minutes=30)
    page = lesson.start(new_page())
    for order, body, heading in [("end", {}, "Time is up"), ("reopen", {"minutes": 5}, "Question 1")]:
        lesson.post(f"{lesson.monitor}/{order}", body)
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        at(page, heading)
    lesson.post(f"{lesson.monitor}/end", {})
    page.reload()
    expect(page.get_by_role("link", name="carry on")).to_be_visible()
    page.context.clear_cookies()
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    at(page, "Enter your code to go on")


def test_the_next_student_cannot_go_back_to_a_test_a_result_or_a_staff_page(administrator, server):
    lesson, page = Lesson(server, server.api(), shows_result=True, strategy={"stop": {"max_items": 1}}), administrator
    page.goto(server.url + lesson.monitor)
    lesson.start(page)
    answer(page, "Right", "You have finished")
    lesson.join(page, lesson.seats[1]["code"])
    at(page, "Are you <b>x</b>?")
    headings = set()
    while page.go_back() and page.url.startswith(server.url):
        assert "Student 1" not in page.content()
        headings.add(page.get_by_role("heading", level=1).inner_text())
    assert {"Enter your code to go on", "Sign in"} <= headings


def test_the_monitor_is_live_and_the_server_closes_an_abandoned_attempt(administrator, server, new_page):
    lesson, teacher = Lesson(server, server.api(), minutes=30), administrator
    teacher.goto(f"{server.url}{lesson.monitor}?results=true")
    teacher.get_by_label("Name or id").fill("half typed")
    student = lesson.start(new_page())
    student.get_by_label("Right").check()
    expect(teacher.get_by_role("row", name="Student 1")).to_contain_text("Question 1")
    expect(teacher.get_by_label("Name or id")).to_have_value("half typed")
    lesson.post(f"{lesson.monitor}/pause", {})
    student.reload()
    at(student, "The test is paused")
    lesson.post(f"{lesson.monitor}/resume", {})
    expect(student.get_by_label("Right")).to_be_checked()
    student.close()
    run_out(lesson, server, -60)
    expect(teacher.get_by_role("row", name="Student 1")).to_contain_text("Not enough evidence")


def test_a_mistyped_code_can_be_put_right_and_markup_in_a_formula_stays_text(school, new_page):
    document = quiz()
    for item in document["items"]:
        item["question"]["text"] = r"$\text{<b>x</b>}$"
    lesson, page = Lesson(*school, document), new_page(java_script_enabled=False)
    lesson.join(page, "wrong")
    expect(page.get_by_role("alert")).to_contain_text("Nobody in this test has that code")
    page.get_by_label("Personal code").fill(lesson.seats[1]["code"])
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Yes, start").click()
    expect(page.locator("#question")).to_contain_text("<b>x</b>")
    expect(page.locator("b")).to_have_count(0)
