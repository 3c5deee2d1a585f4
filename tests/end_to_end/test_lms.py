"""A course in a platform at localhost frames a real server at 127.0.0.1, and third-party cookies are blocked."""

from urllib.parse import urlencode

import httpx2
import pytest
from playwright.sync_api import expect

from benchmarks.server import serving
from tests.platform.moodle import Platform
from tests.platform.school import School, eventually

expect.set_options(timeout=15_000)
TEACHER = "2"


@pytest.fixture(scope="module", autouse=True)
def loopback_is_allowed():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASCERTAIN_ALLOWED_NETWORKS", "127.0.0.1")
        yield


@pytest.fixture(scope="module")
def tool(tmp_path_factory, loopback_is_allowed):
    with serving(f"sqlite:///{tmp_path_factory.mktemp('tool') / 'test.db'}") as server:
        yield server.url, server.api()


@pytest.fixture
def platform():
    with Platform().serving() as platform:
        yield platform


@pytest.fixture
def school(tool, platform):
    return School(platform, *tool, new_client)


def new_client():
    return httpx2.Client(trust_env=False, timeout=30)


def framed(page, platform, path, **query):
    page.goto(f"{platform.url}{path}?{urlencode(query)}")
    return page.frame_locator("[name=tool]")


def opened(page, platform, person, activity=None):
    return framed(page, platform, "/mod/lti/view.php", user=person, id=activity.id if activity else "")


def at(place, heading):
    expect(place.get_by_role("heading", level=1)).to_contain_text(heading)


def answer(place, number):
    at(place, f"Question {number}")
    place.get_by_label("Right").check()
    place.get_by_role("button", name="Continue").click()
    expect(place.get_by_role("heading", level=1)).not_to_have_text(f"Question {number}")


def finish(place, number=1):
    answer(place, number)
    while place.get_by_role("heading", level=1).inner_text().startswith("Question"):
        answer(place, number := number + 1)
    expect(place.get_by_text("Your answers are saved")).to_be_visible()


def losing_cookies(page, before):
    """Safari may refuse a frame even a partitioned cookie. Here they are gone before a certain request."""

    def forget(route):
        page.context.clear_cookies()
        route.continue_()

    page.route(before, forget)
    return page


def refusing_cookies(page, school):
    """The frame's login keeps no cookie, and a new window is left alone."""

    def refuse(route):
        reply = route.fetch(max_redirects=0)
        page.context.clear_cookies()
        route.fulfill(response=reply, headers={k: v for k, v in reply.headers.items() if k != "set-cookie"})

    page.route(f"{school.url}/lti/login", refuse)
    return losing_cookies(page, f"{school.url}/static/js/lti.js")  # That of its second try.


def test_an_ordinary_third_party_cookie_does_not_get_through(platform, new_page):
    page, probe = new_page(), platform.url.replace("localhost", "127.0.0.1") + "/probe"
    page.goto(probe)
    page.reload()
    expect(page.locator("pre")).to_have_text('"ordinary=1"')
    for _ in range(2):
        expect(framed(page, platform, "/frame", url=probe).locator("pre")).to_have_text('""')


def test_register_link_launch_answer_grade_roster_and_report(school, platform, new_page):
    teacher, student = new_page(), new_page()
    invitation = school.api.post("/platforms/invitations").json()["url"]
    framed(teacher, platform, "/mod/lti/toolconfigure.php", url=invitation)
    at(teacher, "Registration closed")

    frame = opened(teacher, platform, TEACHER)
    frame.get_by_label("Test", exact=True).select_option(school.instrument)
    frame.get_by_label("Grade").select_option("mastery")
    frame.get_by_role("button", name="Add to the course").click()
    at(frame, "Added: Sample")
    (activity,) = platform.course.activities

    answer(opened(student, platform, "11", activity), 1)
    finish(opened(student, platform, "11", activity), 2)
    eventually(lambda: activity.line_item.grades == {"11": 100})

    frame = opened(teacher, platform, TEACHER, activity)
    for name in ("Student 1", "Student 2", "Student 3"):
        expect(frame.get_by_text(name).first).to_be_visible()
    platform.course.enrol("14", "Student 4")
    frame.get_by_role("button", name="Sync the roster").click()
    expect(frame.get_by_text("Student 4").first).to_be_visible()
    frame.get_by_role("link", name="Report").first.click()
    expect(frame.get_by_role("heading", name="Skill by skill")).to_be_visible()
    assert platform.refusals == []


@pytest.mark.parametrize("target", ["_parent", "post_message_forwarding"])
def test_with_no_cookie_at_all_the_platform_keeps_the_state(school, platform, new_page, target):
    activity, platform.storage_target = school.register().link(), target
    student, teacher = (losing_cookies(new_page(), f"{platform.auth_url}?*") for _ in range(2))
    answer(opened(student, platform, "11", activity), 1)
    assert student.context.cookies() == []
    with teacher.context.expect_page() as window:
        opened(teacher, platform, TEACHER, activity).get_by_role("link", name="Open in a new window").click()
    expect(window.value.get_by_text("Student 1").first).to_be_visible()


def test_with_no_cookie_and_no_help_picking_and_answering_stay_in_the_frame(school, platform, launch_chromium):
    school.register()
    # Playwright switches off the storage that Chrome usually gives such a frame.
    with launch_chromium("--disable-features=None") as browser:
        teacher, student = (refusing_cookies(browser.new_page(), school) for _ in range(2))
        frame = opened(teacher, platform, TEACHER)
        frame.get_by_role("button", name="Add to the course").click()
        at(frame, "Added: Sample")
        answer(opened(student, platform, "11", *platform.course.activities), 1)
        assert (student.context.cookies(), platform.refusals) == ([], [])


def test_with_neither_cookie_nor_storage_the_test_opens_in_a_new_window(school, platform, new_page):
    activity, student = school.register().link(), refusing_cookies(new_page(), school)
    student.add_init_script("delete window.sessionStorage")
    with student.context.expect_page() as window:
        opened(student, platform, "11", activity).get_by_role("link", name="Open in a new window").click()
    answer(window.value, 1)
    assert platform.refusals == []


def test_every_grade_arrives_though_the_platform_was_down_and_the_server_restarted(database_url, platform):
    with serving(database_url) as server:
        school = School(platform, server.url, server.api(), new_client).register()
        activity = school.link(grading="mastery", attempts="3")
        column = activity.line_item
        school.sit(school.launch("11", activity), "wrong")
        eventually(lambda: column.grades == {"11": 0})
        pages = {person: school.launch(person, activity) for person in ("11", "12", "13")}

        platform.down = True
        school.sit(pages["11"], "right")
        finished = school.sit(pages["12"], "right")
        school.sit(pages["13"], "wrong")
        school.submit(finished, "[name=number]")  # A retake that is only begun must leave the grade as it is.
        eventually(lambda: len(school.api.get("/deliveries?status=failing").json()["items"]) == 3)
    assert column.grades == {"11": 0}

    platform.services.tokens.clear()
    platform.services.lose_replies = 1
    with serving(database_url, "--port", server.url.rpartition(":")[2]):
        platform.down = False
        eventually(lambda: not school.api.get("/deliveries?status=waiting").json()["items"])
        assert {one["status"] for one in school.api.get("/deliveries").json()["items"]} == {"delivered"}
    assert column.grades == {"11": 100, "12": 100, "13": 0}
    assert all("scoreGiven" in score and score["gradingProgress"] == "FullyGraded" for score in column.scores)
