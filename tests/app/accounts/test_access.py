from datetime import timedelta

import pytest
from sqlalchemy import event, update

from app.accounts.access import SignedIn
from app.accounts.tables import SignIn
from app.columns import now
from app.web import cookies

CALLER = "/api/v1/caller"


def test_a_stranger_is_sent_to_sign_in(stranger):
    assert stranger.get("/account", follow_redirects=False).headers["location"] == "/sign-in?next=%2Faccount"


def test_a_command_line_key_administers_and_has_no_person(api):
    actor = api.get(CALLER).json()
    assert (actor["role"], actor["user_id"], actor["name"]) == ("administrator", None, "Tests")


def test_a_persons_key_acts_as_them(api_of):
    client = api_of("viewer", "Elsewhere")
    actor = client.get(CALLER).json()
    assert (actor["role"], actor["user_id"]) == ("viewer", client.user.id)
    assert actor["workspace_id"] == client.user.workspace_id


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer asc_wrong", "Basic YTpi"])
def test_the_api_refuses_anything_but_a_key(stranger, header):
    response = stranger.get(CALLER, headers={"Authorization": header})
    assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")


def test_cookies_and_keys_do_not_stand_in_for_each_other(admin, api, signed_in):
    assert admin.get(CALLER).status_code == 401
    assert admin.get(CALLER, headers={"Authorization": f"Bearer {admin.cookies[cookies.SECRET]}"}).is_error
    assert not signed_in(api)


def test_openapi_declares_the_bearer_scheme(stranger):
    (scheme,) = stranger.get("/openapi.json").json()["components"]["securitySchemes"].values()
    assert (scheme["type"], scheme["scheme"]) == ("http", "bearer")


def test_an_expired_sign_in_is_refused(admin, transaction, signed_in):
    with transaction() as db:
        db.execute(update(SignIn).values(expires_at=now() - timedelta(seconds=1)))
    assert not signed_in(admin)


def test_each_credential_costs_one_select(app, admin, api_of):
    @app.get("/who")
    def who(actor: SignedIn):
        return actor

    client, statements = api_of(admin.user), []
    event.listen(app.state.database.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    assert admin.get("/who").json() == client.get(CALLER).json()
    assert [statement.split()[0] for statement in statements] == ["SELECT", "SELECT"]
