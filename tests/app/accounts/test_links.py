import pytest
from sqlalchemy import func, select, update

from app.accounts import links, workspaces
from app.accounts.tables import Link, User, Workspace
from app.columns import now

PERSON = {"name": "Ada Byron", "email": "Ada@Example.org", "password": "a long password"}


@pytest.fixture
def first_link(transaction):
    def issue():
        with transaction() as db:
            return links.first_administrator(db)

    return issue


@pytest.fixture
def invite(admin, link_in):
    def issue(email="new@example.org", role="viewer", by=admin):
        return link_in(by.submit("/people/invitations", email=email, role=role).text)

    return issue


def join(browser, path, **fields):
    return browser.submit(path, follow_redirects=False, **PERSON | fields)


def test_racing_starts_make_one_workspace(first_link, transaction, race):
    assert all(race(lambda _: first_link(), range(6)))
    with transaction() as db:
        assert db.scalars(select(Workspace.id)).all() == [workspaces.FIRST_ID]


def test_the_first_link_makes_an_administrator_and_kills_the_others(first_link, stranger, stranger_at):
    used, other = first_link(), first_link()
    assert stranger.get(used).status_code == stranger.get(used).status_code == 200
    assert join(stranger, used).headers["location"] == "/"
    assert "ada@example.org" in stranger.get("/account").text
    assert stranger.get("/people").status_code == 200
    assert first_link() is None
    for path in (used, other):
        assert stranger_at().get(path).status_code == 404
        assert join(stranger_at(), path, email="late@example.org").status_code == 404


def test_racing_first_links_make_one_administrator(first_link, stranger_at, transaction, race):
    paths = [first_link(), first_link()] * 3
    statuses = race(lambda n: join(stranger_at(), paths[n], email=f"{n}@example.org").status_code, range(6))
    assert sorted(statuses) == [303] + [404] * 5
    with transaction() as db:
        assert db.scalar(select(func.count(User.id))) == 1


def test_a_mistake_is_shown_by_its_field_and_keeps_the_link(first_link, stranger):
    path = first_link()
    mistakes = [("name", " "), ("name", "a\0"), ("name", "a" * 101), ("email", "ada"), ("password", "short")]
    for field, value in mistakes:
        response = join(stranger, path, **{field: value})
        assert response.status_code == 422
        assert f'id="{field}-error"' in response.text
    assert join(stranger, path).status_code == 303


def test_an_invitation_fixes_the_email_role_and_workspace(invite, browser_of, stranger):
    path = invite("New@Example.org", "examiner", by=browser_of("administrator", "Clinic"))
    join(stranger, path, role="administrator")
    page = stranger.get("/account").text
    assert "new@example.org" in page
    assert "Examiner in the workspace Clinic" in page
    assert stranger.get(path).status_code == 404


def test_an_email_that_is_taken_cannot_be_invited_or_join(admin, invite, browser_of, stranger_at):
    assert admin.submit("/people/invitations", email=admin.user.email.upper(), role="viewer").status_code == 422
    ours, theirs = invite(), invite(by=browser_of("administrator", "Clinic"))
    join(stranger_at(), theirs)
    assert "already has an account" in join(stranger_at(), ours).text


def test_an_invitation_can_be_replaced_revoked_or_expire(admin, invite, stranger, transaction):
    replaced, revoked, expired = invite(), invite(), invite("late@example.org")
    assert "new@example.org" in admin.get("/people").text
    with transaction() as db:
        db.execute(update(Link).filter_by(email="late@example.org").values(expires_at=now()))
        (pending,) = links.pending_invitations(db, admin.user.as_actor())
    assert "Pending" not in admin.submit(f"/people/invitations/{pending.id}/revoke").text
    assert {join(stranger, path).status_code for path in (replaced, revoked, expired)} == {404}


def test_markup_in_an_email_is_shown_as_text(admin, invite):
    invite("<b>@example.org")
    page = admin.get("/people").text
    assert "&lt;b&gt;<wbr>@example<wbr>.org" in page
    assert "<b>" not in page


def test_another_workspace_cannot_see_or_revoke_an_invitation(invite, browser_of, transaction):
    invite()
    with transaction() as db:
        link_id = db.scalar(select(Link.id))
    outsider = browser_of("administrator", "Clinic")
    assert "Pending" not in outsider.get("/people").text
    assert outsider.submit(f"/people/invitations/{link_id}/revoke").status_code == 404


def test_a_reset_sets_the_password_and_ends_other_sign_ins(admin, browser_of, stranger, link_in, signed_in):
    old = browser_of("viewer")
    replaced, path = (link_in(admin.submit(f"/people/{old.user.id}/reset").text) for _ in range(2))
    assert (stranger.get(replaced).status_code, stranger.get(path).status_code) == (404, 200)
    assert signed_in(old)
    join(stranger, path)
    assert old.user.name in stranger.get("/account").text
    assert not signed_in(old)
    old.submit("/sign-in", email=old.user.email, password=PERSON["password"], follow_redirects=False)
    assert signed_in(old)


def test_a_raced_reset_link_works_once(admin, user_of, stranger_at, link_in, race):
    path = link_in(admin.submit(f"/people/{user_of('viewer').id}/reset").text)
    assert sorted(race(lambda _: join(stranger_at(), path).status_code, range(6))) == [303] + [404] * 5
