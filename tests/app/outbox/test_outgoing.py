"""The guard is tested with a fake resolver and a fake transport, so nothing is looked up or sent."""

import socket
import threading
import time
from contextlib import suppress

import httpx2
import pytest

from app.errors import InvalidError
from app.outbox.outgoing import MAX_REPLY_MB, CallError, Outgoing
from app.settings import Settings

PUBLIC, PUBLIC_6 = "93.184.216.34", "2606:2800:220:1::1"
PRIVATE = [
    *["127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"],
    *["::1", "::", "fe80::1", "fd00::1", "fec0::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "::a00:1"],
]


def faked(*answers, reply=lambda _: httpx2.Response(200, json={"ok": True}), **settings):
    """Each look-up takes the next of `answers`."""
    seen, waiting = [], list(answers)

    def handle(request):
        seen.append(request)
        return reply(request)

    configured = Settings(database_url="sqlite:///unused", **settings)
    return Outgoing(configured, lambda _: waiting.pop(0), httpx2.MockTransport(handle)), seen


@pytest.mark.parametrize("private", PRIVATE)
def test_private_addresses_are_refused_by_name_and_by_number(private):
    outgoing, seen = faked([private])
    with pytest.raises(CallError, match=r"add lms\.test to the setting ASCERTAIN_ALLOWED_NETWORKS"):
        outgoing.call("GET", "https://lms.test/keys")
    with pytest.raises(CallError, match="private or local"):
        outgoing.call("GET", f"http://[{private}]/" if ":" in private else f"http://{private}/")
    assert seen == []


@pytest.mark.parametrize("allowed", ["LMS.test", "other.test, 10.0.0.0/8", "10.1.2.3"])
def test_an_administrator_can_allow_a_host_or_a_network(allowed):
    outgoing, _ = faked(["10.1.2.3"], ["192.168.1.1"], allowed_networks=allowed)
    assert outgoing.json("GET", "http://lms.test/") == {"ok": True}
    with pytest.raises(CallError, match="private"):
        outgoing.check("http://sub.lms.test/")


def test_the_address_that_was_checked_is_the_one_connected_to():
    outgoing, seen = faked(["10.0.0.1", PUBLIC], ["127.0.0.1"])
    reply = outgoing.call("POST", "https://lms.test:8443/a%2Fb?type_id=1", data={"a": "b"})
    [request] = seen
    assert str(request.url) == f"https://{PUBLIC}:8443/a%2Fb?type_id=1"
    assert (request.headers["host"], request.extensions["sni_hostname"]) == ("lms.test:8443", "lms.test")
    assert (request.content, reply.url.host) == (b"a=b", "lms.test")
    assert request.headers["user-agent"].startswith("Ascertain/")


def test_the_next_address_is_tried_when_one_is_down():
    def reply(request):
        if request.url.host == PUBLIC_6:
            raise httpx2.ConnectError("No route")
        return httpx2.Response(204)

    outgoing, seen = faked([PUBLIC_6, PUBLIC], reply=reply)
    assert outgoing.call("GET", "https://lms.test").status_code == 204
    assert len(seen) == 2


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (httpx2.Response(302, headers={"Location": "http://other.test/"}), "redirects are not followed"),
        (httpx2.Response(200, content=b" " * ((MAX_REPLY_MB << 20) + 1)), "larger than"),
        (httpx2.Response(200, text="<html>"), "did not answer with JSON"),
        (httpx2.Response(400, text="no\0 such\nuser"), "answered 400 Bad Request: no such user"),
    ],
)
def test_a_reply_that_will_not_do_is_explained(reply, message):
    outgoing, seen = faked([PUBLIC], reply=lambda _: reply)
    with pytest.raises(CallError, match=message):
        outgoing.json("GET", "https://lms.test")
    assert len(seen) == 1


@pytest.mark.parametrize("url", ["", "lms.test", "ftp://lms.test", "https://a:b@lms.test", "http://lms.test:99999"])
def test_only_web_addresses_are_called(url):
    with pytest.raises(CallError, match="must begin with"):
        faked()[0].call("GET", url)


def test_a_proxy_is_given_the_name_unless_that_is_known_to_be_private():
    outgoing, seen = faked([], [PUBLIC, "10.0.0.1"], outgoing_proxy="http://proxy.test:3128")
    outgoing.call("GET", "https://lms.test")
    with pytest.raises(CallError, match="private"):
        outgoing.call("GET", "https://lms.test")
    assert [request.url.host for request in seen] == ["lms.test"]


@pytest.mark.parametrize("setting", [{"allowed_networks": "http://lms.test"}, {"outgoing_proxy": "proxy.test"}])
def test_a_mistaken_setting_is_named(setting):
    with pytest.raises(InvalidError, match="ASCERTAIN_"):
        faked(**setting)


def test_a_reply_that_trickles_is_cut_off(monkeypatch):
    """The one real connection here, to a listener of the test's own."""
    monkeypatch.setattr("app.outbox.outgoing.SECONDS", 0.3)

    def trickle():
        with listener.accept()[0] as connection, suppress(OSError):
            connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            for _ in range(200):
                connection.sendall(b".")
                time.sleep(0.05)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, daemon=True).start()
        outgoing = Outgoing(Settings(database_url="sqlite:///unused", allowed_networks="127.0.0.1"))
        with pytest.raises(CallError, match="did not answer in time"):
            outgoing.call("GET", f"http://127.0.0.1:{listener.getsockname()[1]}")
