"""The pages that only a launch leads to, against axe-core."""

from urllib.parse import urlencode

from tests.end_to_end import test_lms
from tests.end_to_end.test_accessibility import faults_of
from tests.platform.school import soup

loopback_is_allowed, tool = test_lms.loopback_is_allowed, test_lms.tool
platform, school = test_lms.platform, test_lms.school


def test_the_pages_of_a_launch_are_accessible(school, platform, new_page):
    page, faults = new_page(), []

    def check(address, heading):
        page.goto(address)
        test_lms.at(page, heading)
        faults.extend(faults_of(page))

    def launch(person, activity=None):
        return f"{platform.url}/mod/lti/launch.php?user={person}&id={activity.id if activity else ''}"

    invitation = school.api.post("/platforms/invitations").json()["url"]
    check(f"{invitation}&{urlencode(platform.registration_query())}", "Ascertain is registered")
    check(launch("2"), "Choose a test")
    check(launch("11", school.link(minutes="5")), "Before you start")
    check(launch("2", school.link()), "Quiz")
    check(page.url.replace("/monitor", "/grades"), "Quiz")
    fields = platform.login_fields("11", school.link()) | {"lti_storage_target": "_self"}
    kept = soup(school.new_browser().post(f"{school.url}/lti/login", data=fields)).select_one("[data-step=keep]")
    check(school.url + kept["href"], "Continue in a new window")
    assert faults == []
