"""Registering platforms, and our own keys."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import update

from app.columns import now
from app.lms import signing
from app.lms.registrations import origin_of
from app.lms.tables import Invitation, SigningKey
from tests.app.lms.test_access import STUDENT, framers
from tests.platform import fixtures, wire
from tests.platform.school import soup
from tests.platform.wire import LTI

tool, unregistered, school = fixtures.tool, fixtures.unregistered, fixtures.school

LMS = "https://lms.example.org"
TYPED = {"name": "School", "issuer": LMS, "client_id": "abc", "deployments": "1, 2"} | {
    f"{name}_url": f"{LMS}/{name}" for name in ("auth", "token", "jwks")
}


def register(school, url):
    browser = school.new_browser()
    return browser.get(browser.build_request("GET", url).url.copy_merge_params(school.platform.registration_query()))


def invitation(school):
    return school.api.post("/platforms/invitations").json()["url"]


def test_an_invitation_survives_a_failure_and_registers_once(unregistered):
    school, platform, url = unregistered, unregistered.platform, invitation(unregistered)
    platform.down = True
    failed = register(school, url)
    assert (failed.status_code, framers(failed)) == (422, "*")
    platform.down, platform.audience = False, "https://audience.example.org"
    assert soup(register(school, url)).select_one("[data-step=close]")
    made = school.api.get("/platforms").json()["items"][0]
    assert (made["deployments"], made["audience"]) == ([platform.deployment_id], platform.audience)
    assert "email" not in platform.claims
    assert school.launch(STUDENT, school.link()).status_code == 200
    spent = register(school, url)
    assert (spent.status_code, framers(spent)) == (403, "*")


def test_registering_again_updates_the_registration(school):
    before = school.api.get("/platforms").json()
    school.platform.tool = None
    assert register(school, invitation(school)).status_code == 200
    assert school.api.get("/platforms").json() == before


def test_nothing_is_fetched_without_a_good_invitation(tool, unregistered):
    url = invitation(unregistered)
    with tool.state.database.transaction() as db:
        db.execute(update(Invitation).values(expires_at=now()))
    assert {register(unregistered, one).status_code for one in (url, url + "x")} == {403}
    assert unregistered.platform.calls == []


def test_a_platform_cannot_register_as_another_issuer(unregistered):
    query, browser = unregistered.platform.registration_query(), unregistered.new_browser()
    query["openid_configuration"] = query["openid_configuration"].replace("localhost", "127.0.0.1")
    reply = browser.get(browser.build_request("GET", invitation(unregistered)).url.copy_merge_params(query))
    assert "register it by hand" in reply.text
    assert unregistered.platform.tool is None


def changed(school, **changes):
    stored = school.api.get("/platforms").json()["items"][0]
    address = f"/platforms/{stored.pop('id')}"
    del stored["tool"]
    school.api.put(address, json=stored | changes).raise_for_status()


def test_the_first_deployment_is_taken_and_a_second_is_not(school):
    changed(school, deployments=[])
    assert school.launch(STUDENT, school.link()).status_code == 200
    assert (
        "add the deployment id 99" in school.launch(STUDENT, school.link(), claims={LTI + "deployment_id": "99"}).text
    )


def test_switching_off_closes_open_pages(school):
    page = school.launch(STUDENT, school.link())
    changed(school, active=False)
    assert "switched off" in school.browser.get(page.url).text


def test_registering_by_hand_is_for_the_workspaces_administrators(browser_of):
    administrator, neighbour = browser_of("administrator"), browser_of("administrator", "Elsewhere")
    assert "/lti/login" in administrator.get("/platforms/new").text
    wrong = administrator.submit("/platforms", **TYPED | {"jwks_url": "lms.example.org"})
    assert soup(wrong).select_one("#jwks_url-error")
    own = soup(administrator.submit("/platforms", **TYPED)).select_one("tbody a")["href"]
    assert soup(administrator.get(own)).select_one("#deployments")["value"] == "1 2"
    assert "Switched off" in administrator.submit(own, **TYPED, off="true").text
    assert "already registered" in neighbour.submit("/platforms", **TYPED).text
    assert neighbour.get(own).status_code == neighbour.submit(own, **TYPED).status_code == 404
    assert "/lti/register?invitation=" in administrator.submit("/platforms/invitations").text
    examiner = browser_of("examiner")
    assert {examiner.submit(f"/platforms{tail}", **TYPED).status_code for tail in ("", "/keys", "/invitations")} == {
        403
    }


def test_a_workspace_cannot_sign_as_anothers_client_or_rotate_the_keys_of_all(browser_of):
    administrator, neighbour = browser_of("administrator"), browser_of("administrator", "Elsewhere")
    administrator.submit("/platforms", **TYPED)
    disguised = TYPED | {"issuer": "https://other.example.org"}
    own = soup(neighbour.submit("/platforms", **disguised | {"client_id": "own"})).select_one("tbody a")["href"]
    for address in ("/platforms", own):
        assert "Another workspace has this client id" in neighbour.submit(address, **disguised).text
    assert administrator.submit("/platforms", **disguised).status_code == 200
    assert [one.submit("/platforms/keys").status_code for one in (administrator, neighbour)] == [200, 403]
    assert ["Rotate the keys" in one.get("/platforms").text for one in (administrator, neighbour)] == [True, False]


def test_a_repeated_request_makes_one_invitation(api):
    first, again = (api.post("/api/v1/platforms/invitations", headers={"Idempotency-Key": "a"}) for _ in range(2))
    assert first.json()["url"] == again.json()["url"]


def test_keys_are_published_before_they_sign_and_for_a_while_after(api, transaction):
    def published():
        return {key["kid"]: key for key in api.get("/lti/jwks").json()["keys"]}

    cached = published()
    with transaction() as db:
        first = signing.current(db).id
    second = api.post("/api/v1/platforms/keys").json()["kid"]
    assert first in published()
    with transaction() as db:
        assert wire.is_signed_by(signing.sign(db, {}), cached[second])
        db.execute(update(SigningKey).filter_by(id=first).values(retired_at=now() - timedelta(days=8)))
    assert first not in (before := published())
    api.post("/api/v1/platforms/keys", json={"withdraw": True})
    assert not before.keys() & published().keys()


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("HTTPS://LMS.example.org:443/a?b=1", LMS),
        ("http://localhost:8080", "http://localhost:8080"),
        ("https://user@lms.example.org", None),
        ("javascript:alert(1)", None),
        ("https://*", None),
    ],
)
def test_origins(url, origin):
    assert origin_of(url) == origin


@given(st.text("a.:/?;*' \n#1"))
def test_an_origin_adds_nothing_else_to_a_policy(tail):
    assert not set(origin_of(f"https://a{tail}") or "") & set(";*' \n")
