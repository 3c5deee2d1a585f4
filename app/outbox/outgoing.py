"""The one way out to other servers.

A host is looked up once, its addresses are checked, and the connection is made to one of those very addresses. So
a name cannot answer with a public address when it is checked and a private one when it is used.
"""

import socket
import ssl
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import httpx2

from app.errors import InvalidError
from app.settings import Settings

SECONDS = 20
"""For a whole call, however slowly the reply trickles in."""
MAX_REPLY_MB = 8
_CONNECT_SECONDS = 5
_MOST_ADDRESSES = 3
_USER_AGENT = f"Ascertain/{version('ascertain')}"
_NAT64 = ip_network("64:ff9b::/96")

Reply = httpx2.Response


class CallError(InvalidError):
    """The other server could not be reached, or its reply will not do. `status` is that of the reply, if any."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def _look_up(host: str) -> list[str]:
    return list(dict.fromkeys(str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)))


@dataclass(frozen=True)
class Outgoing:
    settings: Settings
    look_up: Callable[[str], list[str]] = _look_up
    transport: httpx2.BaseTransport | None = None

    def call(self, method: str, url: str, *, headers: Mapping[str, str] | None = None, **body: Any) -> Reply:
        """The reply, whatever its status. No redirect is followed. `body` is `json`, `data` (a form) or `content`."""
        target = address(url)
        own = {"User-Agent": _USER_AGENT, "Accept-Encoding": "identity"}
        try:
            request = httpx2.Request(method, target, headers=own | dict(headers or {}), **body)
            *others, last = self._hosts(target)
            for host in others:
                with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                    return self._send(request, host)
            return self._send(request, last)
        except httpx2.TimeoutException as error:
            raise CallError(f"{target.host} did not answer in time.") from error
        except (httpx2.LocalProtocolError, UnicodeError) as error:  # Its own message would quote a token.
            raise CallError(f"The request to {target.host} holds characters that HTTP does not allow.") from error
        except httpx2.HTTPError as error:
            raise CallError(f"{target.host} could not be reached: {error}") from error

    def json(self, method: str, url: str, *, headers: Mapping[str, str] | None = None, **body: Any) -> Any:
        """The JSON of a successful reply."""
        return json_of(self.call(method, url, headers={"Accept": "application/json", **(headers or {})}, **body))

    def check(self, url: str) -> None:
        """Raises if a call to this address would be refused. Nothing is sent."""
        self._hosts(address(url))

    def _hosts(self, target: httpx2.URL) -> list[str]:
        """What to connect to, in order. A proxy is given the name, which it may be alone in knowing."""
        name, proxied = target.raw_host.decode(), self.settings.outgoing_proxy
        try:
            found = [ip_address(name)]
        except ValueError:
            found = []
            with suppress(OSError, UnicodeError):
                found = [ip_address(one) for one in self.look_up(name)]
        allowed = [str(one) for one in found if _is_public(one) or self._is_allowed(name, one)]
        if found and (not allowed or (proxied and len(allowed) < len(found))):
            raise CallError(
                f"{name} is on a private or local network, which Ascertain does not call unless allowed. To allow it, "
                f"add {name} to the setting ASCERTAIN_ALLOWED_NETWORKS and restart the server."
            )
        if not (found or proxied):
            raise CallError(f"No server named {name} was found.")
        return [name] if proxied else allowed[:_MOST_ADDRESSES]

    def _is_allowed(self, name: str, found: IPv4Address | IPv6Address) -> bool:
        return any(
            entry == name.removesuffix(".") if isinstance(entry, str) else found in entry
            for entry in self.settings.allowed
        )

    def _send(self, request: httpx2.Request, host: str) -> Reply:
        # A connection serves one call: two names at one address must each show their own certificate.
        transport = self.transport or httpx2.HTTPTransport(_trusted(), proxy=self.settings.outgoing_proxy)
        with transport, _time_limit() as trace:
            timeout = httpx2.Timeout(SECONDS, connect=_CONNECT_SECONDS).as_dict()
            extensions = {"sni_hostname": request.url.raw_host.decode(), "timeout": timeout, "trace": trace}
            if self.settings.outgoing_proxy:
                del extensions["sni_hostname"]
            pinned = request.url.copy_with(host=host)
            reply = transport.handle_request(
                httpx2.Request(
                    request.method, pinned, headers=request.headers, content=request.read(), extensions=extensions
                )
            )
            content = _capped(reply, request.url.host)
        return Reply(reply.status_code, headers=reply.headers, content=content, request=request)


def address(url: str) -> httpx2.URL:
    with suppress(httpx2.InvalidURL, ValueError):
        parsed = httpx2.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host and not parsed.userinfo and (parsed.port or 0) < 2**16:
            return parsed
    raise CallError("An address must begin with https:// or http:// and a host, and hold no user name or password.")


def succeeded(reply: Reply) -> Reply:
    """Raises unless the status is 2xx."""
    if reply.is_success:
        return reply
    answer = f"{reply.url.host} answered {reply.status_code} {reply.reason_phrase}".strip()
    if reply.has_redirect_location:
        said = f"it points to {reply.headers['location']}, and redirects are not followed"
    else:
        said = "" if "html" in reply.headers.get("content-type", "") else reply.content[:1000].decode(errors="replace")
    said = "".join(filter(str.isprintable, " ".join(said.split())))[:300].rstrip(".")
    raise CallError(f"{answer}: {said}." if said else f"{answer}.", reply.status_code)


def json_of(reply: Reply) -> Any:
    try:
        return succeeded(reply).json()
    except (ValueError, RecursionError) as error:
        raise CallError(f"{reply.url.host} did not answer with JSON.", reply.status_code) from error


def _is_public(found: IPv4Address | IPv6Address) -> bool:
    if isinstance(found, IPv6Address):
        inner = IPv4Address(found.packed[-4:]) if found in _NAT64 else found.ipv4_mapped or found.sixtofour
        if inner or found.is_site_local:
            return inner is not None and _is_public(inner)
    return found.is_global and not (found.is_multicast or found.is_reserved)


def _capped(reply: Reply, host: str) -> bytes:
    """Nothing is unpacked: no compression was asked for, and a small packed reply can be huge."""
    reply.headers.pop("content-encoding", None)
    content = bytearray()
    for chunk in reply.iter_bytes():
        content += chunk
        if len(content) > MAX_REPLY_MB << 20:
            raise CallError(f"The reply of {host} is larger than {MAX_REPLY_MB} MB.")
    return bytes(content)


@cache
def _trusted() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


@contextmanager
def _time_limit() -> Iterator[Callable[[str, dict[str, Any]], None]]:
    """A timeout starts again with every byte that arrives, so a timer cuts the connection instead."""
    late = threading.Event()

    def cut(connection: socket.socket) -> None:
        late.set()
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)

    def trace(event: str, details: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.complete":
            connection = cleanup.enter_context(details["return_value"].get_extra_info("socket").dup())
            timer = threading.Timer(SECONDS, cut, [connection])
            timer.daemon = True
            cleanup.callback(timer.cancel)
            timer.start()

    with ExitStack() as cleanup:
        try:
            yield trace
        finally:
            if late.is_set():
                raise httpx2.ReadTimeout("")
