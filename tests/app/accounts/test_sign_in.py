import re

import pytest
from sqlalchemy import select

from app.accounts import keys, links, passwords, sign_in
from app.accounts.actor import Role
from app.accounts.tables import User
from app.columns import Base
from app.errors import ConflictError
from app.web import cookies

NEW = "another long password"


def attempt(browser, user, **fields):
    form = {"email": user.email, "password": browser.password} | fields
    return browser.submit("/sign-in", follow_redirects=False, **form)


def test_with_nobody_yet_the_page_points_to_the_printed_link(stranger):
    assert "link that the server printed" in stranger.get("/sign-in").text


def test_the_form_signs_in_whatever_the_case_of_the_email(stranger, user_of, signed_in):
    user = user_of("viewer")
    token = re.search(r'name="csrf" value="(\w+)"', stranger.get("/sign-in").text)[1]
    before = stranger.cookies[cookies.SECRET]
    response = attempt(stranger, user, csrf=token, email=f" {user.email.upper()} ")
    assert response.headers["location"] == "/"
    assert "httponly" in response.headers["set-cookie"].lower()
    assert stranger.cookies[cookies.SECRET] != before
    assert signed_in(stranger)


def test_only_a_local_next_is_followed(stranger, user_of):
    user = user_of("viewer")
    assert 'name="next" value="/account"' in stranger.get("/account").text
    assert attempt(stranger, user, next="/account?a=b").headers["location"] == "/account?a=b"
    for foreign in ["https://example.org", "//example.org", "/\\example.org", "/\t/example.org", "x", "/\n"]:
        assert attempt(stranger, user, next=foreign).headers["location"] == "/"


@pytest.mark.parametrize("wrong", [{"password": "x"}, {"password": "x" * 2000}, {"email": "a\0@b"}, {"email": ""}])
def test_every_failure_reads_the_same(stranger, user_of, signed_in, wrong):
    response = attempt(stranger, user_of("viewer"), **wrong)
    assert response.status_code == 422
    assert "The email or the password is wrong." in response.text
    assert not signed_in(stranger)


def test_an_unknown_email_costs_a_hash_too(monkeypatch):
    hashed = []
    monkeypatch.setattr(type(passwords.hasher), "hash", lambda _, password: hashed.append(password))
    assert not passwords.matches("a guess", None)
    assert hashed == ["a guess"]


def test_an_accent_matches_however_it_is_composed():
    assert passwords.matches("cafe\u0301 au lait", passwords.hashed("caf\u00e9 au lait"))


def test_every_post_needs_the_csrf_token(admin, signed_in):
    person = f"/people/{admin.user.id}"
    paths = [
        "/sign-in",
        "/sign-out",
        "/join/x",
        "/account/password",
        "/account/keys",
        "/account/keys/x/revoke",
    ]
    paths += ["/people/invitations", "/people/invitations/x/revoke"]
    paths += [f"{person}/{verb}" for verb in ("role", "reset", "deactivate", "reactivate")]
    assert {admin.submit(path, csrf="wrong").status_code for path in paths} == {403}
    assert signed_in(admin)


def test_signing_out_or_in_again_kills_the_old_cookie(browser_of, stranger, signed_in):
    for leave in (
        lambda browser: browser.submit("/sign-out"),
        lambda browser: attempt(browser, browser.user),
    ):
        browser = browser_of("viewer")
        stranger.hold(browser.cookies[cookies.SECRET])
        assert signed_in(stranger)
        leave(browser)
        assert not signed_in(stranger)


def test_a_password_change_ends_other_sign_ins_and_reset_links(admin, browser_of, signed_in, link_in):
    here = browser_of("viewer")
    there = browser_of(here.user)
    reset = link_in(admin.submit(f"/people/{here.user.id}/reset").text)
    response = here.submit("/account/password", current=here.password, password=NEW)
    assert "Your password is changed" in response.text
    assert (signed_in(here), signed_in(there), there.get(reset).status_code) == (True, False, 404)
    assert attempt(there, here.user).status_code == 422
    assert attempt(there, here.user, password=NEW).status_code == 303


@pytest.mark.parametrize(
    ("wrong", "field"),
    [
        ({"current": "no"}, "current"),
        ({"password": "x" * 9}, "password"),
        ({"password": "x" * 1025}, "password"),
    ],
)
def test_a_refused_password_change_changes_nothing(admin, stranger, wrong, field):
    response = admin.submit("/account/password", **{"current": admin.password, "password": NEW} | wrong)
    assert response.status_code == 422
    assert f'id="{field}-error"' in response.text
    assert attempt(stranger, admin.user).status_code == 303


def test_a_password_that_changed_while_it_was_checked_does_not_sign_in(transaction, user_of):
    as_read = user_of("viewer")
    with transaction() as db:
        sign_in.with_new_password(db, db.get_one(User, as_read.id), passwords.hashed(NEW))
    with pytest.raises(ConflictError), transaction() as db:
        sign_in.start(db, as_read)


def test_no_secret_is_stored(admin, transaction):
    admin.submit("/sign-in", email=admin.password, password="typed in the wrong field")
    actor = admin.user.as_actor()
    with transaction() as db:
        secrets = [admin.password, admin.cookies[cookies.SECRET], keys.create(db, actor, "Export")]
        secrets.append(links.invite(db, actor, "new@example.org", Role.VIEWER).removeprefix("/join/"))
    with transaction() as db:
        stored = str([db.execute(select(table)).all() for table in Base.metadata.sorted_tables])
    assert not any(secret in stored for secret in secrets)
