from collections import Counter

import pytest
from sqlalchemy import func, select

from app.accounts import throttle
from app.accounts.tables import Tally
from app.columns import now

LIMIT = throttle.PER_EMAIL_AND_ADDRESS


@pytest.fixture
def email(user_of):
    return user_of("examiner").email


def wrong(browser, email, times=1):
    return [browser.submit("/sign-in", email=email, password="wrong").status_code for _ in range(times)]


def right(browser, email):
    response = browser.submit("/sign-in", email=email, password=browser.password, follow_redirects=False)
    return response.status_code


def test_past_the_limit_even_the_right_password_is_refused(stranger, email):
    assert wrong(stranger, email, LIMIT + 1) == [422] * LIMIT + [429]
    assert right(stranger, email.upper()) == 429


def test_an_unknown_email_is_throttled_alike(stranger):
    assert wrong(stranger, "nobody@example.org", LIMIT + 1) == [422] * LIMIT + [429]


def test_one_who_keeps_mistyping_locks_out_nobody_else(stranger_at, email, user_of, monkeypatch):
    monkeypatch.setattr(throttle, "PER_ADDRESS", LIMIT + 1)
    monkeypatch.setattr(throttle, "PER_EMAIL", LIMIT + 1)
    wrong(stranger_at("192.0.2.1"), email, 3 * LIMIT)
    assert {right(stranger_at("192.0.2.1"), user_of("viewer").email) for _ in range(30)} == {303}
    assert right(stranger_at("192.0.2.2"), email) == 303


def test_an_email_is_limited_from_anywhere(stranger_at, email, monkeypatch):
    monkeypatch.setattr(throttle, "PER_EMAIL", 3)
    assert [wrong(stranger_at(f"192.0.2.{host}"), email)[0] for host in range(4)] == [422, 422, 422, 429]


def test_an_address_is_limited_and_a_success_does_not_clear_it(stranger, email, monkeypatch):
    monkeypatch.setattr(throttle, "PER_ADDRESS", 2)
    assert wrong(stranger, "a@example.org") == [422]
    assert right(stranger, email) == 303
    assert wrong(stranger, "b@example.org") + wrong(stranger, "c@example.org") == [422, 429]


def test_an_ipv6_network_counts_as_one_address(stranger_at, email):
    wrong(stranger_at("2001:db8::1"), email, LIMIT)
    assert right(stranger_at("2001:db8::2"), email) == 429
    assert right(stranger_at("2001:db8:0:1::1"), email) == 303


def test_a_success_starts_afresh(stranger, email):
    wrong(stranger, email, LIMIT - 1)
    assert right(stranger, email) == 303
    assert wrong(stranger, email, LIMIT) == [422] * LIMIT


def test_parallel_guesses_are_all_counted(stranger_at, email, race):
    statuses = race(lambda browser: wrong(browser, email)[0], [stranger_at() for _ in range(12)])
    assert Counter(statuses) == {422: LIMIT, 429: 12 - LIMIT}


def test_the_limit_lapses_and_old_rows_go(stranger, email, transaction, monkeypatch):
    wrong(stranger, email, LIMIT)
    wrong(stranger, "other@example.org")
    monkeypatch.setattr(throttle, "now", lambda: now() + throttle.WINDOW)
    monkeypatch.setattr("app.accounts.expiry.now", throttle.now)
    assert right(stranger, email) == 303
    with transaction() as db:
        assert db.scalar(select(func.count()).select_from(Tally)) == 3


def test_the_current_password_is_throttled_too(admin):
    def change(current, password="a long new password"):
        return admin.submit("/account/password", current=current, password=password).status_code

    assert {change(admin.password, "short") for _ in range(LIMIT + 1)} == {422}
    assert [change("wrong") for _ in range(LIMIT)] == [422] * LIMIT
    assert change(admin.password) == 429
