import pytest
from sqlalchemy import select

from app.accounts.tables import Tally
from app.errors import InvalidError
from app.server import create_app
from app.settings import Settings
from tests.app.conftest import Browser


@pytest.mark.parametrize(
    ("trusted", "peer", "counted"),
    [
        ("", "127.0.0.1", "127.0.0.1"),
        ("10.0.0.0/8", "192.0.2.9", "192.0.2.9"),
        ("::1, 10.0.0.1", "10.0.0.1", "192.0.2.1"),
    ],
)
def test_only_a_trusted_proxy_can_say_who_is_calling(app, transaction, database_url, trusted, peer, counted):
    behind = create_app(Settings(database_url=database_url, trusted_proxies=trusted))
    browser = Browser(behind, peer)
    browser.headers["X-Forwarded-For"] = "198.51.100.7, 192.0.2.1"  # The first is only the visitor's own claim.
    browser.submit("/sign-in", email="nobody@example.org", password="wrong")
    with transaction() as db:
        assert set(db.scalars(select(Tally.address))) - {""} == {counted}
    behind.state.database.engine.dispose()


@pytest.mark.parametrize("secure", [False, True])
def test_an_https_address_keeps_cookies_and_browsers_to_https(app, stranger, secure):
    app.state.settings = app.state.settings.model_copy(update={"public_url": f"http{'s' * secure}://tests.example.org"})
    headers = stranger.get("/join").headers
    assert ("Secure" in headers["set-cookie"], "strict-transport-security" in headers) == (secure, secure)


@pytest.mark.parametrize("proxies", ["*", "proxy.internal"])
def test_a_proxy_is_named_by_its_address(proxies):
    with pytest.raises(InvalidError, match="ASCERTAIN_TRUSTED_PROXIES"):
        Settings(database_url="unused", trusted_proxies=proxies)
