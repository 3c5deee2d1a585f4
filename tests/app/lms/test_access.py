"""What someone who comes from a platform can reach, and who may frame it."""

import re
from datetime import timedelta

import pytest
from fastapi.routing import iter_route_contexts
from sqlalchemy import select, update

from app.accounts import people, sign_in, workspaces
from app.accounts.actor import Actor, Role, Scope
from app.accounts.tables import User
from app.assignments import access as assignments
from app.assignments.tables import Assignment, Seat, Sitting
from app.columns import now
from app.errors import ForbiddenError
from app.instruments import service as instruments
from app.lms.access import OPEN_TO_TEACHERS
from app.lms.tables import Pass
from app.sessions import access as sessions
from app.web import cookies
from tests.app.web.test_permissions import WITHOUT_SIGN_IN
from tests.platform import fixtures
from tests.platform.course import Course
from tests.platform.school import soup
from tests.platform.wire import LTI, MEMBERSHIP

tool, unregistered, school = fixtures.tool, fixtures.unregistered, fixtures.school

TEACHER, STUDENT = "2", "11"
FRAMED = {"Sec-Fetch-Dest": "iframe"}
INSTITUTION = "http://purl.imsglobal.org/vocab/lis/v2/institution/person#"


def framers(reply):
    return re.search(r"frame-ancestors ([^;]*)", reply.headers["content-security-policy"])[1]


def taught(tool, school, course=None):
    """The ids in a course where a student has finished. The school's browser is left as its teacher's."""
    activity = school.link()
    school.sit(school.launch(STUDENT, activity, course=course))
    assignment = school.launch(TEACHER, activity, course=course).url.path.split("/")[2]
    with tool.state.database.transaction() as db:
        query = select(Assignment.group_id, Seat.subject_id, Seat.id, Sitting.session_id).select_from(Assignment)
        found = db.execute(query.join(Seat).join(Sitting).where(Assignment.id == assignment)).one()
    named = dict(zip(["group_id", "subject_id", "seat_id", "session_id"], found, strict=True))
    return named | {"assignment_id": assignment, "instrument_id": school.instrument, "name": "q0", "kind": "csv"}


def token(browser):
    return {"csrf": cookies.csrf_token(browser.cookies[cookies.COURSE])}


def test_a_teacher_reaches_the_listed_pages_of_their_course_and_no_other_route(tool, school):
    other = taught(tool, school, Course("5", "Algebra"))
    own, browser, reached = taught(tool, school), school.browser, set()
    for route in iter_route_contexts(tool.routes):
        for method in (route.methods or set()) - {"HEAD"} if route.path not in WITHOUT_SIGN_IN else ():
            for ids in (own, other):
                address = re.sub(r"\{(\w+)(:path)?}", lambda found, ids=ids: ids.get(found[1], "x"), route.path)
                body = {"json": {}} if address.startswith("/api/") else {"data": token(browser)}
                reply = browser.request(method, address, headers=FRAMED, follow_redirects=False, **body)
                if ids is own and route.path in OPEN_TO_TEACHERS:
                    assert reply.status_code in ((200, 303) if method == "GET" else (200, 303, 422)), address
                    assert framers(reply) == school.platform.url
                    reached.add(route.path)
                else:
                    assert reply.status_code in (401, 403), (method, address)
    assert reached == OPEN_TO_TEACHERS


def test_every_link_shown_to_a_teacher_opens_and_none_shows_a_way_in(tool, school):
    ids = taught(tool, school)
    with tool.state.database.transaction() as db:
        seat = db.get_one(Seat, ids["seat_id"])
    waiting, seen = [f"/assignments/{ids['assignment_id']}/monitor"], set()
    while waiting:
        if (address := waiting.pop()) not in seen:
            seen.add(address)
            page = school.browser.get(address, headers=FRAMED)
            assert page.status_code == 200, address
            assert not any(way_in in page.text for way_in in (seat.secret, seat.code, "/t/")), address
            if "html" in page.headers["content-type"]:
                waiting += [link["href"].partition("?")[0] for link in soup(page).select("a[href^='/']")]
    assert f"/sessions/{ids['session_id']}" in seen


def test_services_keep_to_a_scope_by_themselves(tool, school):
    taught(tool, school, Course("5", "Algebra"))
    own = taught(tool, school)
    with tool.state.database.transaction() as db:
        scope = Scope(own["group_id"], select(Sitting.session_id).where(Sitting.seat_id == own["seat_id"]), False)
        actor = Actor(workspaces.first(db).id, None, "Teacher", Role.EXAMINER, scope=scope)
        assert [one.id for one in db.scalars(assignments.visible(actor))] == [own["assignment_id"]]
        assert [one.id for one in db.scalars(sessions.visible(actor))] == [own["session_id"]]
        for service, *arguments in [
            (instruments.find, school.instrument),
            (people.colleagues,),
            (sessions.to_change, own["session_id"]),
        ]:
            with pytest.raises(ForbiddenError):
                service(db, actor, *arguments)


def test_a_teachers_posts_need_the_token_and_show_their_notice(school):
    monitor = school.launch(TEACHER, school.link())
    assert school.browser.post(monitor.url, data={"order": "pause"}).status_code == 403
    assert "Paused" in school.submit(monitor, "[value=pause]", order="pause").text
    assert "The roster is being read" in school.submit(monitor, "[href$=preview]").text


def test_signing_out_or_a_students_launch_ends_the_teachers_visit(school):
    activity = school.link()
    for end in (
        lambda: school.browser.post("/lti/leave", data=token(school.browser)),
        lambda: school.platform.launch(school.browser, STUDENT, activity),
    ):
        monitor, copy = school.launch(TEACHER, activity), school.new_browser()
        copy.cookies.update(school.browser.cookies)
        assert end().status_code == 200
        assert copy.get(monitor.url).status_code == 403


def test_someone_signed_in_stays_themselves_outside_the_course(tool, school):
    monitor = school.launch(TEACHER, school.link())
    with tool.state.database.transaction() as db:
        named = {"name": "Examiner", "email": "examiner@example.org", "password_hash": ""}
        db.add(user := User(workspace_id=workspaces.first(db).id, role=Role.EXAMINER, **named))
        db.flush()
        school.browser.cookies.set(cookies.SECRET, sign_in.start(db, user))
    assert school.browser.get(monitor.url).status_code == 200
    assert school.browser.post(monitor.url.join("edit"), data=token(school.browser)).status_code == 403
    library = school.browser.get("/instruments")
    assert (library.status_code, framers(library)) == (200, "'none'")


@pytest.mark.parametrize("person", [TEACHER, STUDENT])
def test_a_pass_runs_out_and_says_so_in_the_frame(tool, school, person):
    page = school.launch(person, school.link())
    with tool.state.database.transaction() as db:
        db.execute(update(Pass).values(expires_at=now() - timedelta(seconds=1)))
    late = school.browser.get(page.url)
    assert (late.status_code, framers(late)) == (403, school.platform.url if person == TEACHER else "*")
    assert "open the activity again" in late.text


def test_a_pass_serves_one_purpose(school):
    secret = school.launch(STUDENT, school.link()).url.path.rpartition("/")[2]
    assert {school.browser.get(f"/lti/{purpose}/{secret}").status_code for purpose in ("pick", "enter")} == {403}


@pytest.mark.parametrize(
    ("roles", "leads_to"),
    [
        ([INSTITUTION + "Instructor", INSTITUTION + "Administrator", MEMBERSHIP + "Learner"], "/lti/sit/"),
        ([MEMBERSHIP + "Learner", MEMBERSHIP[:-1] + "/Instructor#TeachingAssistant"], "/lti/sit/"),
        ([MEMBERSHIP[:-1] + "/Learner#Instructor", "https://example.org/membership#Instructor"], "/lti/sit/"),
        ([MEMBERSHIP[:-1] + "/Instructor#TeachingAssistant"], "/assignments/"),
        ([INSTITUTION + "Instructor"], "/lti/launch"),
        ([MEMBERSHIP + "Mentor"], "/lti/launch"),
    ],
)
def test_only_a_role_in_the_course_opens_its_results(school, roles, leads_to):
    page = school.launch(STUDENT, school.link(), claims={LTI + "roles": roles})
    assert (page.status_code, page.url.path[: len(leads_to)]) == (200, leads_to)


def test_a_frame_that_keeps_no_cookie_tries_its_storage_and_then_a_window_before_the_hint_is_spent(school):
    platform, browser = school.platform, school.new_browser()
    fields = platform.login_fields(STUDENT, school.link())
    check = browser.post("/lti/login", data=fields, headers=FRAMED, follow_redirects=False).headers["location"]
    assert browser.get(check, follow_redirects=False).headers["location"].startswith(platform.auth_url)
    kept = soup(school.new_browser().get(check)).select_one("[data-step=keep][data-frame=_self]")
    offer = school.new_browser().get(kept["href"])
    assert framers(offer) == platform.url
    onward = browser.get(soup(offer).select_one("[target=_blank]")["href"], follow_redirects=False).next_request.url
    address, answer = platform.authorize(dict(onward.params))
    assert browser.post(address, data=answer).url.path.startswith("/lti/sit/")


def test_a_proof_from_the_platforms_storage_counts_only_from_our_own_page(school):
    platform, browser = school.platform, school.new_browser()
    platform.storage_target = "_parent"
    keep = soup(school.new_browser().post("/lti/login", data=platform.login_fields(TEACHER, school.link())))
    kept = keep.select_one("[data-step=keep]")
    address, answer = platform.authorize(dict(browser.build_request("GET", kept["data-onward"]).url.params))
    assert soup(browser.post(address, data=answer)).select_one("[data-step=recall]")
    proven = answer | {"recalled": "true", "proof": kept["data-proof"]}
    assert browser.post(address, data=proven, headers={"Origin": platform.url}).is_client_error
    assert browser.post(address, data=proven | {"proof": ""}, headers={"Origin": school.url}).is_client_error
    link = soup(browser.post(address, data=proven, headers={"Origin": school.url})).select_one("[target=_blank]")
    assert browser.get(link["href"]).url.path.endswith("/monitor")
    assert school.new_browser().get(link["href"]).status_code == 403


def test_an_unregistered_site_frames_only_the_refusal_and_is_sent_nowhere(school):
    fields, browser = school.platform.login_fields(STUDENT, school.link()), school.new_browser()
    stranger = browser.post("/lti/login", data=fields | {"iss": "https://elsewhere.example.org"})
    assert (stranger.status_code, framers(stranger)) == (422, "*")
    assert not soup(stranger).select("form, button, a[href^='/']")
    mistaken = browser.post("/lti/login", data=fields | {"client_id": "another"})
    assert "with the client id another" in mistaken.text
    assert browser.post("/lti/login", data=fields | {"target_link_uri": "https://example.org/"}).status_code == 422
