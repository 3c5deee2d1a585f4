"""The launches that 1EdTech's certification has a tool refuse and accept, and those that broke other tools."""

import time

import pytest
from sqlalchemy import func, select

from app.lms.tables import Activity, Pass
from tests.platform import fixtures, wire
from tests.platform.school import soup
from tests.platform.wire import DEEP, GRADES, LTI, MEMBERSHIP, ROSTER

tool, unregistered, school = fixtures.tool, fixtures.unregistered, fixtures.school

TEACHER, STUDENT = "2", "11"
INSTITUTION = "http://purl.imsglobal.org/vocab/lis/v2/institution/person#"
NO_NAMES = dict.fromkeys(["name", "given_name", "family_name"])


def without(*names):
    return {"claims": dict.fromkeys(LTI + name for name in names)}


CERTIFICATION = {
    "no kid": {"header": {"kid": None}},
    "unknown kid": {"header": {"kid": "another"}},
    "wrong version": {"claims": {LTI + "version": "11.3"}},
    "no version": without("version"),
    "not an LTI message": without("version", "message_type", "roles", "deployment_id", "resource_link", "context"),
    "several claims absent": {"claims": dict.fromkeys(["aud", "iss", "sub", LTI + "deployment_id", LTI + "roles"])},
    "bad times": {"claims": {"iat": 11111, "exp": 22222}},
    "no message type": without("message_type"),
    "no roles": without("roles"),
    "no deployment": without("deployment_id"),
    "no resource link id": {"claims": {LTI + "resource_link": {"title": "Quiz"}}},
    "no sub": {"claims": {"sub": None}},
}
OURS = {
    "alg none": {"header": {"alg": "none"}},
    "alg HS256": {"header": {"alg": "HS256"}},
    "wrong audience": {"claims": {"aud": "another"}},
    "foreign deployment": {"claims": {LTI + "deployment_id": "99"}},
    "wrong issuer": {"claims": {"iss": "https://elsewhere.example.org"}},
    "wrong azp": {"claims": {"azp": "another"}},
    "wrong nonce": {"claims": {"nonce": "another"}},
    "no expiry": {"claims": {"exp": None}},
    "issued in the future": {"claims": {"iat": int(time.time()) + 86_400, "exp": int(time.time()) + 86_460}},
    "unknown message type": {"claims": {LTI + "message_type": "LtiStartProctoring"}},
}
ACCEPTED = {
    "ordinary": lambda role: {},
    "several roles": lambda role: {LTI + "roles": [INSTITUTION + "Staff", MEMBERSHIP + role, INSTITUTION + "Other"]},
    "short role": lambda role: {LTI + "roles": [role]},
    "known and unknown roles": lambda role: {LTI + "roles": [MEMBERSHIP + role, "http://example.org/unknown#Helper"]},
    "email only": lambda role: NO_NAMES,
    "names only": lambda role: {"email": None},
    "no personal data": lambda role: NO_NAMES | {"email": None},
    "no context": lambda role: dict.fromkeys([LTI + "context", GRADES, ROSTER]),
    "a new resource link": lambda role: {LTI + "resource_link": {"id": "never-seen"}},
}


def granted(tool):
    with tool.state.database.transaction() as db:
        return [db.scalar(select(func.count()).select_from(table)) for table in (Activity, Pass)]


def seen_as(page):
    assert page.status_code == 200, soup(page).get_text(" ", strip=True)
    if page.url.path.startswith("/lti/sit/"):
        return STUDENT
    return TEACHER if page.url.path.startswith("/assignments/") else None


@pytest.mark.parametrize("alteration", (CERTIFICATION | OURS).values(), ids=CERTIFICATION | OURS)
def test_a_faulty_launch_is_refused_and_grants_nothing(tool, school, alteration):
    before = granted(tool)
    assert school.launch(STUDENT, school.link(), **alteration).is_client_error
    assert granted(tool) == before


def test_a_launch_signed_with_another_key_is_refused(school):
    assert school.launch(STUDENT, school.link(), key=wire.private_key(1)).is_client_error


def test_a_replay_is_refused_even_with_the_cookie_that_it_had(school):
    platform, browser, copy = school.platform, school.new_browser(), school.new_browser()
    address, fields = platform.authorize(platform.begin(browser, STUDENT, school.link()))
    copy.cookies.update(browser.cookies)
    assert seen_as(browser.post(address, data=fields)) == STUDENT
    assert copy.post(address, data=fields).is_client_error


@pytest.mark.parametrize("has_a_login", [False, True])
def test_a_launch_begun_in_another_browser_grants_nothing(tool, school, has_a_login):
    platform, activity, other, before = school.platform, school.link(), school.new_browser(), granted(tool)
    if has_a_login:
        platform.begin(other, "12", activity)
    address, fields = platform.authorize(platform.begin(school.new_browser(), STUDENT, activity))
    assert other.post(address, data=fields).is_client_error
    assert granted(tool) == before


@pytest.mark.parametrize(("person", "role"), [(TEACHER, "Instructor"), (STUDENT, "Learner")])
@pytest.mark.parametrize("claims", ACCEPTED.values(), ids=ACCEPTED)
def test_a_sound_launch_is_accepted(school, claims, person, role):
    assert seen_as(school.launch(person, school.link(), claims=claims(role))) == person


@pytest.mark.parametrize("person", [TEACHER, STUDENT])
@pytest.mark.parametrize("roles", [[], [""], ["http://example.org/unknown#Instructor"], [INSTITUTION + "Instructor"]])
def test_an_unknown_or_empty_role_is_accepted_and_is_not_staff(school, person, roles):
    assert seen_as(school.launch(person, school.link(), claims={LTI + "roles": roles})) != TEACHER


def test_a_login_may_come_by_get(school):
    platform, browser = school.platform, school.new_browser()
    address, fields = platform.authorize(platform.begin(browser, STUDENT, school.link(), method="GET"))
    assert seen_as(browser.post(address, data=fields)) == STUDENT


def test_an_audience_in_a_list_as_schoology_sends_it(school):
    assert seen_as(school.launch(STUDENT, school.link(), claims={"aud": [school.platform.client_id]})) == STUDENT


@pytest.mark.parametrize("seconds", [0.15, 30])
def test_a_platform_whose_clock_is_fast(school, seconds):
    school.platform.clock = seconds
    assert seen_as(school.launch(STUDENT, school.link())) == STUDENT


def test_a_platform_that_has_rotated_its_key_since_we_cached_it(school):
    activity = school.link()
    school.launch(STUDENT, activity).raise_for_status()
    school.platform.rotate()
    assert seen_as(school.launch(STUDENT, activity)) == STUDENT


def test_unknown_keys_do_not_have_us_fetch_the_key_set_again_and_again(school):
    for number in range(5):
        assert school.launch(STUDENT, school.link(), header={"kid": str(number)}).is_client_error
    assert sum(call.path.endswith("certs.php") for call in school.platform.calls) <= 2


def test_platform_keys_that_name_no_algorithm_as_brightspace_publishes_them(school):
    school.platform.keys_name_their_algorithm = False
    assert seen_as(school.launch(STUDENT, school.link())) == STUDENT


def test_the_student_view_of_canvas_which_has_no_email(school):
    roles = [MEMBERSHIP + "Learner", "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"]
    claims = {"email": None, "name": "Test Student", LTI + "roles": roles}
    assert seen_as(school.launch(STUDENT, school.link(), claims=claims)) == STUDENT


@pytest.mark.parametrize("data", [None, '{"csrf": "a+b/é=&<"}'])
def test_the_data_of_a_deep_linking_request_comes_back_unchanged_or_not_at_all(school, data):
    school.platform.deep_link_data = data
    chosen = school.pick(school.launch(TEACHER))
    assert wire.read(soup(chosen).select_one("[name=JWT]")["value"])[1].get(DEEP + "data") == data
    (activity,) = school.platform.accept(chosen)
    assert activity.line_item.maximum == 100
    assert seen_as(school.launch(STUDENT, activity)) == STUDENT


def test_a_student_cannot_select_content(school):
    assert school.launch(STUDENT).is_client_error
