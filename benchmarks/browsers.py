"""A class that takes the fraction example in its browsers, at an assignment's default settings."""

import json
import re
from collections import deque
from collections.abc import Awaitable, Callable
from typing import NamedTuple

import uvloop

from benchmarks.examinees import Examinees
from benchmarks.interfaces import FRACTIONS
from benchmarks.server import Server
from benchmarks.wire import Line, Measured, drive

STUDENTS = 1000
_FORM = re.compile(r'<form method="post" action="(/sit/[^"]+)"[^>]*>\s*<input[^>]* name="(step|number)" value="(\d+)"')
_ITEM = re.compile(r"Item (\w+)\.")


class Student(NamedTuple):
    line: Line
    skills: set[str]
    page: str


class Browsers:
    """Each question names its item and has the key 1, so that a student can answer by their skills."""

    def __init__(self, server: Server) -> None:
        api, document = server.api(), json.loads(FRACTIONS.read_bytes())
        for item in document["items"]:
            item["question"] = {"type": "number", "text": f"{item['question']['text']} Item {item['id']}.", "key": "1"}
        instrument = api.post("/instruments", json=document).raise_for_status().json()["id"]
        subjects = [{"name": f"Student {number}"} for number in range(STUDENTS)]
        group = api.post("/groups", json={"name": "Hall", "subjects": subjects}).raise_for_status().json()["id"]
        made = api.post("/assignments", json={"group": group, "instrument": instrument}).raise_for_status().json()
        self._links = re.findall(r"/a/[\w-]+", api.get(f"/assignments/{made['id']}/links.csv").text)
        self._url, self._examinees, self._waiting = server.url, Examinees(document), deque[Student]()

    def open_links(self, rate: float) -> Measured:
        return self._drive(self._open, STUDENTS, rate, 200)

    def start(self, rate: float) -> Measured:
        return self._drive(self._submit, STUDENTS, rate, 200)

    def answer(self, each: int, rate: float = 0) -> Measured:
        """Each is posted as the page's script does, on a new connection, and brings the next page."""
        return self._drive(self._submit, each * STUDENTS, rate, 32)

    def _drive(self, step: Callable[[], Awaitable[None]], count: int, rate: float, at_once: int) -> Measured:
        return uvloop.run(drive([Line(self._url)] * at_once, lambda _: step(), count, rate))

    async def _open(self) -> None:
        skills = self._examinees.new_skills()
        await self._go(Student(Line(self._url, "Prefer: return=representation\r\n"), skills, ""), self._links.pop())

    async def _submit(self) -> None:
        student = self._waiting.popleft()
        [(action, field, value)], form = _FORM.findall(student.page), ""
        for item in _ITEM.findall(student.page)[:1]:
            form = f"&answer={self._examinees.outcome(student.skills, item)}"
        await self._go(student, action, f"{field}={value}{form}")

    async def _go(self, student: Student, path: str, form: str | None = None) -> None:
        page = (await student.line.ask(path, form)).decode()
        student.line.close()
        if _FORM.search(page):
            self._waiting.append(student._replace(page=page))
