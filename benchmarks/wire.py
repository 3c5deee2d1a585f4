"""A load generator that takes little of the cores that it shares with the server."""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np

_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)
_COOKIE = re.compile(rb"set-cookie: (\w+)=([^;]*)", re.IGNORECASE)
_LOCATION = re.compile(rb"\nlocation: (\S+)", re.IGNORECASE)


class Line:
    """One connection that is kept alive. It keeps cookies, follows redirects, and raises on a status from 400."""

    def __init__(self, url: str, headers: str = "") -> None:
        self._address, self._headers = urlsplit(url), headers
        self._cookies: dict[bytes, bytes] = {}
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def ask(self, path: str, body: object = None) -> bytes:
        """A GET without a body. Text is posted as a form, and anything else as JSON."""
        if self._streams is None or self._streams[0].at_eof():
            self._streams = await asyncio.open_connection(self._address.hostname, self._address.port)
        reader, writer = self._streams
        head = f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\nHost: {self._address.netloc}\r\n{self._headers}"
        if self._cookies:
            head += f"Cookie: {b'; '.join(map(b'='.join, self._cookies.items())).decode()}\r\n"
        kind, text = ("x-www-form-urlencoded", body) if isinstance(body, str) else ("json", json.dumps(body))
        posted = f"Content-Type: application/{kind}\r\nContent-Length: {len(text)}\r\n\r\n{text}"
        writer.write((head + ("\r\n" if body is None else posted)).encode())
        reply = await reader.readuntil(b"\r\n\r\n")
        length = _LENGTH.search(reply)
        content = await reader.readexactly(int(length[1]) if length else 0)
        if int(reply[9:12]) >= 400:
            raise RuntimeError(f"{path} answered {reply[9:12].decode()}: {content[:200]!r}")
        self._cookies.update(_COOKIE.findall(reply))
        return await self.ask(moved[1].decode()) if (moved := _LOCATION.search(reply)) else content

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
        self._streams = None


class Measured(NamedTuple):
    rate: float
    p99: float


async def drive(lines: list[Line], step: Callable[[Line], Awaitable[None]], count: int, rate: float = 0) -> Measured:
    """So many steps, as fast as they go or at a rate. At a rate, a wait counts from when the step was due."""
    waits: list[float] = []
    turns, started = iter(range(count)), time.perf_counter()

    async def work(line: Line) -> None:
        for turn in turns:
            due = started + turn / rate if rate else time.perf_counter()
            if (early := due - time.perf_counter()) > 0:
                await asyncio.sleep(early)
            await step(line)
            waits.append(time.perf_counter() - due)
        line.close()

    await asyncio.gather(*map(work, lines))
    return Measured(count / (time.perf_counter() - started), float(np.quantile(waits, 0.99)))
