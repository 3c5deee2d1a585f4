"""A workspace with one of everything that a path of the API can name."""

import io
import json

import pytest
from sqlalchemy import select

from app.accounts.tables import User
from app.outbox import outgoing
from app.web.examples import REQUESTS
from tests import samples
from tests.app.conftest import Browser


class World:
    def __init__(self, api, app):
        self.api, self.app = api, app
        document = REQUESTS["publish_instrument"]
        instrument = self.made("/instruments", document)
        group = self.made("/groups", REQUESTS["create_group"])
        assignment = self.made("/assignments", {"group": group, "instrument": instrument})
        self.seats = self.get(f"/assignments/{assignment}/seats")["items"]
        self.session = self.post("/sessions", {"instrument": instrument})
        network = self.made("/instruments", json.loads(samples.CHEST.read_text("utf-8")))
        self.case = self.post("/sessions", {"instrument": network})
        self.sit(self.seats[0])
        form = {"instrument": instrument}
        responses = {"file": ("responses.csv", io.BytesIO(b"q1,q2\n" + b"1,1\n1,0\n0,0\n" * 20))}
        specimens = {"scanned": "s1\ns2\ns3\ns4", "risk": "0.02", "sensitivity": "0.95", "specificity": "0.99"}
        self.jobs = {
            "plans": self.made("/plans", {"instrument": instrument, "cost": 0.01}),
            "studies": self.made("/studies", data=form | {"subjects": "20"}),
            "calibrations": self.made("/calibrations", data=form, files=responses),
            "forecasts": self.made("/forecasts", data=specimens),
        }
        webhook = self.made("/webhooks", REQUESTS["create_webhook"])
        with app.state.database.transaction() as db:
            person = db.scalars(select(User).order_by(User.id)).first()
        self.ids = {
            "instrument_id": instrument,
            "draft_id": self.made("/drafts", {"document": document}),
            "session_id": self.session["id"],
            "batch_id": self.made("/sessions", {"instrument": self.made("/instruments", samples.batch(4))}),
            "group_id": group,
            "subject_id": self.seats[1]["subject_id"],
            "assignment_id": assignment,
            "seat_id": self.seats[0]["id"],
            "job_id": self.jobs["plans"],
            "key_id": self.made("/keys", REQUESTS["create_key"]),
            "invitation_id": self.made("/invitations", REQUESTS["create_invitation"]),
            "person_id": person.id,
            "email": person.email,
            "item": "q1",
            "platform_id": self.made("/platforms", REQUESTS["register_platform"]),
            "webhook_id": webhook,
            "delivery_id": self.made(f"/webhooks/{webhook}/test"),
        }

    def sit(self, seat):
        browser = Browser(self.app)
        page = browser.get(seat["link"]).url.path
        browser.submit(f"{page}/start", number=1)
        for step in range(2):
            browser.submit(f"{page}?attempt=1", step=step, answer="17")

    def get(self, path):
        return self.api.get(f"/api/v1{path}").raise_for_status().json()

    def post(self, path, body=None, **form):
        reply = self.api.post(f"/api/v1{path}", json=body, **form)
        assert reply.is_success, reply.text
        return reply.json()

    def made(self, path, body=None, **form):
        return self.post(path, body, **form)["id"]

    def ids_for(self, path):
        """Real values for the parameters of this path."""
        top = path.removeprefix("/api/v1/").split("/")[0]
        special = {
            "source_id": self.ids["draft_id" if top == "drafts" else "instrument_id"],
            "job_id": self.jobs.get(top, self.ids["job_id"]),
            "kind": "skills" if top == "templates" else "csv",
            "action": "pause",
        }
        if top == "sessions" and path.endswith(("/results", "/drop-round")):
            special["session_id"] = self.ids["batch_id"]
        if path.endswith(("/console", "/context", "/findings")):
            special |= {"session_id": self.case["id"], "instrument_id": self.case["instrument"]}
        return {name: value for name, value in (self.ids | special).items() if f"{{{name}}}" in path}


@pytest.fixture
def world(api, app, user_of, no_way_out):
    user_of("examiner")
    return World(api, app)


@pytest.fixture
def no_way_out(monkeypatch):
    """Generated addresses are neither looked up nor called. Nor is the lifespan entered, so no thread runs."""

    def refuse(*_, **__):
        raise outgoing.CallError("This test makes no outgoing call.")

    monkeypatch.setattr(outgoing.Outgoing, "call", refuse)
    monkeypatch.setattr(outgoing.Outgoing, "check", lambda _, url: outgoing.address(url))
    for inner in ("_hosts", "_send"):
        monkeypatch.setattr(outgoing.Outgoing, inner, refuse)
