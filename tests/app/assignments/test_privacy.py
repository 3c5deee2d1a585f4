"""Every route below a group or an assignment is for its owner, so a new one cannot forget to check."""

import re

import pytest
from fastapi.routing import iter_route_contexts

FORM = {"order": "end", "step": 0, "name": "Mine", "people": "Someone", "action": "void", "confirmed": 1}


@pytest.mark.parametrize(
    ("role", "workspace", "status"),
    [("examiner", None, 404), ("administrator", "Elsewhere", 404), ("viewer", None, 403)],
)
def test_nobody_else_reaches_a_class(app, class_of, browser_of, api_of, role, workspace, status):
    group, browser = class_of(), browser_of(role, workspace)
    api, seat = api_of(browser.user), group.seats[0]
    group.take(0)
    ids = {"assignment_id": group.id, "group_id": group.group.id, "seat_id": seat.id, "subject_id": seat.subject_id}
    ids |= {"item": "q0", "name": "q0", "kind": "csv", "action": "end"}
    replies = {}
    for route in iter_route_contexts(app.routes):
        for method in route.methods if re.search("{(assignment|group)_id}", route.path) else ():
            path = re.sub(r"\{(\w+)(:path)?}", lambda name: ids[name[1]], route.path)
            if not path.startswith("/api/"):
                reply = browser.get(path) if method == "GET" else browser.submit(path, **FORM)
            elif path.endswith("/roster"):
                reply = api.post(path, files={"file": ("roster.csv", b"name\nSomeone")})
            else:
                reply = api.request(method, path, json={"action": "void"} if "/items/" in path else {})
            replies[method, route.path] = reply.status_code
    assert len(replies) > 50
    assert {route: got for route, got in replies.items() if got != status} == {}
