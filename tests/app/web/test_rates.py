import pytest

from app.server import create_app
from app.settings import Settings
from app.web import rates
from app.web.rates import A_MINUTE, Allowances

FEW = 5


class Clock:
    now = 1000.0

    def __call__(self):
        return self.now


@pytest.fixture
def few(monkeypatch):
    """Ask for it before the first request."""
    monkeypatch.setattr(rates, "A_MINUTE", dict.fromkeys(A_MINUTE, FEW))
    monkeypatch.setattr(rates, "Allowances", lambda factor: Allowances(factor, Clock()))


def statuses(client, path, times=FEW + 1):
    return [client.get(path, follow_redirects=False).status_code for _ in range(times)]


def test_a_key_may_send_2000_answers_a_second_for_ever():
    allowances = Allowances(1, clock := Clock())
    for _ in range(2 * A_MINUTE["key"]):
        clock.now += 1 / 2000
        assert not allowances.spend("key", "one")


def test_a_minute_s_worth_comes_at_once_and_the_wait_that_is_named_is_enough():
    allowances = Allowances(0.01, clock := Clock())
    assert [allowances.spend("link", "one") for _ in range(15)] == [0] * 12 + [5] * 3
    clock.now += 5
    assert [allowances.spend("link", who) for who in ("one", "one", "other")] == [0, 5, 0]


def test_memory_is_bounded_and_a_flood_is_not_forgotten(monkeypatch):
    monkeypatch.setattr(rates, "REMEMBERED", 10)
    allowances = Allowances(0.01, Clock())
    waits = [allowances.spend("link", number) + allowances.spend("link", "flood") for number in range(100)]
    assert (len(allowances), waits.count(0)) == (10, 12)


def test_each_key_sign_in_and_link_has_an_allowance_of_its_own(few, api_of, browser_of, sitting_of, stranger):
    for _ in range(2):
        api, browser = api_of("viewer"), browser_of("viewer")
        assert statuses(api, "/api/v1/me") == [200] * FEW + [429]
        assert statuses(browser, "/account") == [200] * FEW + [429]
        link = sitting_of().link
        assert statuses(stranger, link, FEW) + statuses(stranger, f"{link}/pulse", 1) == [200] * FEW + [429]
    for reply in api.get("/api/v1/me"), browser.get("/account"):
        assert reply.headers["retry-after"] == "12"
        assert "Try again in 12 seconds." in reply.text
        assert "content-security-policy" in reply.headers


def test_false_credentials_count_against_the_address_and_lock_out_no_true_one(few, sitting, browser_of, stranger_at):
    flood = stranger_at()

    def guess(number):
        flood.hold(f"made-up-{number}")
        flood.headers["Authorization"] = f"Bearer made-up-{number}"
        return [statuses(flood, path, 1)[0] for path in ("/api/v1/me", f"/t/{number}", "/account", "/sign-in")]

    assert [guess(number) for number in range(3)] == [[401, 404, 303, 200], [401, 429, 429, 429], [429] * 4]
    assert statuses(flood, sitting.link, 1) == statuses(flood, "/static/css/site.css", 1) == [200]
    assert statuses(browser_of("examiner"), "/groups/none", FEW) == [404] * FEW
    assert statuses(stranger_at("127.0.0.2"), "/sign-in", 1) == [200]


def test_a_factor_of_0_lifts_the_limits(few, app, stranger):
    unlimited = create_app(Settings(database_url=app.state.settings.database_url, rate_factor=0))
    assert statuses(type(stranger)(unlimited), "/openapi.json/none") == [404] * (FEW + 1)
