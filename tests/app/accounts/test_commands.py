import json

import pytest
import typer
from typer.testing import CliRunner

from app.accounts import throttle
from app.cli import accounts
from app.errors import ConflictError, NotFoundError

PASSWORD = "a long password"


@pytest.fixture
def run(database_url):
    commands = typer.Typer()
    commands.add_typer(accounts.keys, name="keys")
    commands.add_typer(accounts.workspaces, name="workspaces")
    commands.command()(accounts.recover)
    runner = CliRunner(env={"ASCERTAIN_DATABASE_URL": database_url})
    return lambda *arguments: runner.invoke(commands, arguments, catch_exceptions=False).stdout


def test_keys_are_created_listed_and_revoked_on_a_new_database(run):
    key = json.loads(run("keys", "create", "Export [x]", "--json"))["key"]
    (listed,) = json.loads(run("keys", "list", "--json"))["keys"]
    assert key.endswith(listed["ending"])
    assert listed["id"] in run("keys", "list")
    assert "Export [x]" in run("keys", "revoke", listed["id"])
    assert "no keys yet" in run("keys", "list")
    with pytest.raises(NotFoundError):
        run("keys", "revoke", listed["id"])


def test_long_names_leave_room_for_the_whole_id(run, browser_of):
    browser_of("administrator").submit("/account/keys", name="x" * 100)
    (listed,) = json.loads(run("keys", "list", "--json"))["keys"]
    assert listed["id"] in run("keys", "list")


def test_a_printed_key_administers(run, stranger):
    headers = {"Authorization": f"Bearer {run('keys', 'create', 'Export').strip()}"}
    assert stranger.get("/api/v1/caller", headers=headers).json()["role"] == "administrator"


def test_a_workspace_gives_fresh_links_until_it_has_an_administrator(run, stranger, link_in):
    run("workspaces", "create", "Clinic")
    path = link_in(run("workspaces", "create", "Clinic"))
    stranger.submit(path, name="Ada", email="ada@example.org", password=PASSWORD, follow_redirects=False)
    assert "Administrator in the workspace Clinic" in stranger.get("/account").text
    listed = json.loads(run("workspaces", "list", "--json"))["workspaces"]
    assert [(workspace["name"], workspace["people"]) for workspace in listed] == [("Main", 0), ("Clinic", 1)]
    with pytest.raises(ConflictError):
        run("workspaces", "create", "Clinic")


def test_recovery_reactivates_and_clears_the_throttle(run, user_of, browser_of, stranger, link_in):
    first = user_of("administrator")
    browser_of("administrator").submit(f"/people/{first.id}/deactivate")
    for _ in range(throttle.PER_EMAIL_AND_ADDRESS):
        stranger.submit("/sign-in", email=first.email, password="wrong")
    path = link_in(run("recover"))
    assert stranger.submit("/sign-in", email=first.email, password="wrong").status_code == 422
    stranger.submit(path, password=PASSWORD, follow_redirects=False)
    assert first.email in stranger.get("/account").text


def test_recovery_is_for_administrators_of_any_workspace(run, user_of):
    administrator = user_of("administrator", "Clinic")
    assert json.loads(run("recover", administrator.email.upper(), "--json"))["email"] == administrator.email
    for arguments in ([], [user_of("examiner").email]):
        with pytest.raises(NotFoundError):
            run("recover", *arguments)
