import pytest

from app.accounts import people
from app.accounts.actor import Role
from app.errors import ConflictError, ForbiddenError

CALLER = "/api/v1/caller"


def statuses(browser, user):
    """Of everything that can be done to a person."""
    path, verbs = f"/people/{user.id}", ("role", "reset", "deactivate", "reactivate")
    responses = [browser.get(path), *(browser.submit(f"{path}/{verb}", role="viewer") for verb in verbs)]
    return {response.status_code for response in responses}


@pytest.mark.parametrize("role", ["viewer", "examiner"])
def test_only_administrators_manage_people(browser_of, role):
    browser = browser_of(role)
    assert statuses(browser, browser.user) == {403}
    assert browser.get("/people").status_code == 403
    assert browser.submit("/people/invitations", email="a@example.org", role="viewer").status_code == 403
    assert browser.submit("/people/invitations/any/revoke").status_code == 403


def test_people_of_another_workspace_do_not_exist(admin, user_of):
    outsider = user_of("examiner", "Clinic")
    assert statuses(admin, outsider) == {404}
    assert outsider.name not in admin.get("/people").text


def test_a_new_role_holds_at_once_for_sign_ins_and_keys(admin, browser_of, api_of):
    browser = browser_of("viewer")
    client = api_of(browser.user)
    assert admin.submit(f"/people/{browser.user.id}/role", role="owner").status_code == 422
    admin.submit(f"/people/{browser.user.id}/role", role="administrator")
    assert browser.get("/people").status_code == 200
    assert client.get(CALLER).json()["role"] == "administrator"


def test_deactivation_ends_every_credential_for_good(admin, browser_of, api_of, stranger, link_in, signed_in):
    leaver = browser_of("administrator")
    client, person = api_of(leaver.user), f"/people/{leaver.user.id}"
    paths = [
        link_in(admin.submit(f"{person}/reset").text),
        link_in(leaver.submit(f"/people/{admin.user.id}/reset").text),
        link_in(leaver.submit("/people/invitations", email="a@example.org", role="administrator").text),
    ]
    for verb, may_sign_in in [("deactivate", False), ("reactivate", True)]:
        assert admin.submit(f"{person}/{verb}").status_code == 200
        assert verb.title() not in admin.get(person).text.replace("Deactivated", "")
        assert not signed_in(leaver)
        assert client.get(CALLER).status_code == 401
        assert {stranger.get(path).status_code for path in paths} == {404}
        stranger.submit("/sign-in", email=leaver.user.email, password=leaver.password, follow_redirects=False)
        assert signed_in(stranger) == may_sign_in


def test_demotion_revokes_the_links_that_the_person_made(admin, browser_of, stranger, link_in):
    other = browser_of("administrator")
    path = link_in(other.submit("/people/invitations", email="a@example.org", role="administrator").text)
    assert other.submit(f"/people/{other.user.id}/role", role="examiner").url.path == "/account"
    assert stranger.get(path).status_code == 404


def test_no_reset_link_for_oneself_or_the_deactivated(admin, user_of):
    gone = user_of("viewer")
    admin.submit(f"/people/{gone.id}/deactivate")
    assert {admin.submit(f"/people/{user.id}/reset").status_code for user in (admin.user, gone)} == {409}


def test_the_last_active_administrator_stays(admin, user_of):
    user_of("administrator", "Clinic")
    admin.submit(f"/people/{user_of('administrator').id}/deactivate")
    person = f"/people/{admin.user.id}"
    assert admin.submit(f"{person}/deactivate").status_code == 409
    assert admin.submit(f"{person}/role", role="examiner").status_code == 409
    assert "only administrator" in admin.get(person).text


def test_two_administrators_cannot_remove_each_other(user_of, transaction, race):
    def demote(pair):
        try:
            with transaction() as db:
                people.change_role(db, pair[0].as_actor(), pair[1].id, Role.VIEWER)
        except ConflictError:
            return False
        return True

    one, two = user_of("administrator"), user_of("administrator")
    assert sorted(race(demote, [(one, two), (two, one)])) == [False, True]


def test_colleagues_are_the_other_active_people_of_the_workspace(admin, user_of, transaction):
    examiner, viewer = user_of("examiner"), user_of("viewer")
    user_of("viewer", "Clinic")
    admin.submit(f"/people/{user_of('viewer').id}/deactivate")
    with transaction() as db:
        assert [user.id for user in people.colleagues(db, examiner.as_actor())] == [admin.user.id, viewer.id]
        with pytest.raises(ForbiddenError):
            people.colleagues(db, viewer.as_actor())
