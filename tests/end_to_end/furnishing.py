"""One of everything on a demo server, for tests that visit every page."""

import json

import httpx2

from tests import samples

NOT_PAGES = [
    "/a/{secret}",
    "/sessions/{session_id}/console/matches",
    "/sit/{seat_id}/pulse",
    "/t/{secret}/pulse",
]
"""Routes that only redirect, or that only scripts fetch."""


def made(reply):
    return reply.raise_for_status().json()


def furnish(api):
    furnish_lab(api)
    urls = {f"{name}_url": f"https://lms.example.org/{name}" for name in ("auth", "token", "jwks")}
    names = {"name": "School", "issuer": "https://lms.example.org", "client_id": "abc", "deployments": ["1"]}
    made(api.post("/platforms", json=names | urls))
    examples = {one["title"]: one["id"] for one in made(api.get("/instruments"))["items"] if one["kind"] != "pooling"}
    assignment = made(api.get("/assignments"))["items"][0]["id"]
    furnish_rescoring(api, examples["Fraction subtraction"])
    for instrument in examples.values():
        made(api.post("/drafts", json={"instrument": instrument}))
        for closed in (False, True):
            view = made(api.post("/sessions", json={"instrument": instrument, "subject": "Subject 1"}))
            told = {"step": 0, "item": view["next"][0]["item"], "outcome": None}
            made(api.post(f"/sessions/{view['id']}/responses", json=told))
            if closed:
                made(api.post(f"/sessions/{view['id']}/close"))
    small = made(api.post("/instruments", json=samples.two_skills()))["id"]
    rows = ["q0,q1,q2,q3,q4,q5,q6,q7", *(",".join(f"{number * 37 % 256:08b}") for number in range(60))]
    made(api.post("/calibrations", data={"instrument": small}, files={"file": ("responses.csv", "\n".join(rows))}))
    made(api.post("/studies", data={"instrument": small, "subjects": 200}))
    made(api.post("/plans", json={"instrument": small}))
    item = made(api.get(f"/assignments/{assignment}/items"))["items"][0]["id"]
    made(api.put(f"/assignments/{assignment}/items/{item}/scoring", json={"action": "void"}))


def furnish_rescoring(api, instrument):
    """With enough attempts for it to be a job."""
    subjects = [{"name": f"Student {number}"} for number in range(41)]
    group = made(api.post("/groups", json={"name": "Large class", "subjects": subjects}))["id"]
    assignment = made(api.post("/assignments", json={"group": group, "instrument": instrument}))["id"]
    with httpx2.Client(follow_redirects=True, trust_env=False, timeout=60) as student:
        for seat in made(api.get(f"/assignments/{assignment}/seats"))["items"]:
            student.post(f"{student.get(seat['link']).url.copy_with(query=None)}/start", data={"number": 1})
    made(api.put(f"/assignments/{assignment}/items/q001/scoring", json={"action": "void"}))


def furnish_lab(api):
    """A forecast, a batch in its first round, and one that was ended early."""
    wanted = {"scanned": "a\nb\nc", "risk": 0.02, "sensitivity": 0.95, "specificity": 0.99}
    made(api.post("/forecasts", data=wanted))
    batch = made(api.post("/batches", data=wanted))
    made(
        api.post(
            f"/batches/{batch['id']}/results", json={"step": 0, "results": {batch["pools"][0]["label"]: "positive"}}
        )
    )
    made(api.post(f"/sessions/{batch['id']}/close"))
    made(api.post("/batches", data=wanted))


def pages_behind_forms(api, staff, visitor):
    """Yields a page each time that it shows something which links do not reach."""
    origin = str(api.base_url.join("/")).rstrip("/")
    staff.goto(f"{origin}/import")
    staff.get_by_label("Files").set_input_files(str(samples.FRACTIONS))
    staff.get_by_role("button", name="Preview").click()
    yield staff
    staff.goto(f"{origin}/account")
    staff.get_by_label("Name of a new key").fill("Script")
    staff.get_by_role("button", name="Create key").click()
    yield staff
    staff.goto(f"{origin}/platforms")
    staff.get_by_role("button", name="Make an invitation").click()
    yield staff
    staff.goto(f"{origin}/webhooks")
    staff.get_by_label("Address", exact=True).fill(f"{origin}/healthz")
    staff.get_by_role("button", name="Add webhook").click()
    yield staff
    staff.get_by_role("link", name="Go to the webhook").click()
    staff.get_by_role("button", name="Send a test event").click()
    yield staff
    staff.goto(f"{origin}/people")
    staff.get_by_label("Email").fill("second@example.org")
    staff.get_by_role("button", name="Create invitation").click()
    yield staff

    fractions = made(api.post("/instruments", json=json.loads(samples.FRACTIONS.read_text("utf-8"))))["id"]
    link = made(api.post("/sessions", json={"instrument": fractions}))["link"]
    for address in (staff.locator("input[readonly]").input_value(), link, f"{origin}/nowhere", f"{origin}/join"):
        visitor.goto(address)
        yield visitor
    visitor.goto(f"{origin}/sign-in")
    visitor.get_by_label("Email").fill("first@example.org")
    visitor.get_by_label("Password").fill("not the password")
    visitor.get_by_role("button", name="Sign in").click()
    yield visitor

    group = made(api.post("/groups", json={"name": "Class", "subjects": [{"name": "Student 1"}]}))["id"]
    wanted = {"group": group, "instrument": fractions, "minutes": 30, "shows_result": True}
    assignment = made(api.post("/assignments", json=wanted))["id"]
    made(api.post("/assignments", json=wanted))
    visitor.goto(made(api.get(f"/assignments/{assignment}/seats"))["items"][0]["link"])
    yield visitor
    visitor.locator("main button").first.click()
    yield visitor
    visitor.get_by_role("button", name="Continue").click()
    yield visitor
    for action in ("pause", "resume"):
        made(api.post(f"/assignments/{assignment}/monitor/{action}", json={}))
        visitor.goto(visitor.url)
        yield visitor
    while visitor.get_by_role("button", name="I don’t know").count():
        with visitor.expect_navigation():
            visitor.get_by_role("button", name="I don’t know").click()
    yield visitor
