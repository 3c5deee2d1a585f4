"""Students whose requests reach the counter at the same moment."""

import html
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event

from app.sessions import storing
from app.web import cookies
from tests.faults.conftest import eventually


def test_each_of_a_group_gets_their_own_page_and_log(app, class_of, student_of, stranger_at, monkeypatch):
    right, wrong, puzzled, watching, wronged = (student_of(seat).start() for seat in class_of(5).seats)
    for student in (right, wrong):
        student.browser.headers["Prefer"] = "return=representation"
    neighbour = stranger_at()
    neighbour.cookies[cookies.SEAT] = right.seat.secret
    neighbour.headers["Prefer"] = "return=representation"
    requests = [
        right.answer,
        partial(wrong.answer, "Other"),
        partial(puzzled.browser.post, f"{puzzled.here}?attempt=1", data={"step": 0}),
        partial(watching.browser.get, f"{watching.here}/pulse"),
        partial(neighbour.post, f"{wronged.here}?attempt=1", data={"step": 0, "answer": 0}),
    ]
    sizes, store_all, counter, queued = [], storing.store_all, app.state.counter, Event()
    monkeypatch.setattr(
        storing, "store_all", lambda db, changes, **how: sizes.append(len(changes)) or store_all(db, changes, **how)
    )
    counter._clerk.submit(queued.wait)
    with ThreadPoolExecutor(len(requests)) as pool:
        sent = [*map(pool.submit, requests)]
        try:
            eventually(lambda: len(counter._waiting) == len(requests))
        finally:
            queued.set()
    *pages, again, pulse, refused = (one.result() for one in sent)

    assert sizes == [2]
    for student, page in zip((right, wrong), pages, strict=True):
        assert set(re.findall(r"/sit/\w+", html.unescape(page))) == {student.here}
        assert "Question 2" in page
    assert (again.status_code, pulse.json()["number"], refused.status_code) == (422, 1, 403)
    outcomes = [[given.outcome for given in one.logs[0].responses] for one in (right, wrong, puzzled, wronged)]
    assert outcomes == [[1], [0], [], []]
