"""The outbox turned by hand. Its calls go to a function: nothing is looked up, and no connection is made."""

from datetime import timedelta

import httpx2
import pytest
from sqlalchemy import select, update

from app.columns import now
from app.outbox import queue
from app.outbox.outgoing import Outgoing
from app.outbox.tables import Delivery
from tests.app.assignments.conftest import class_of  # noqa: F401


class Post:
    """`reply` answers each request, and `requests` keeps them. Hosts named `*.internal` are private."""

    def __init__(self, app):
        self.courier, self.database = app.state.courier, app.state.database
        self.requests, self.reply = [], lambda request: httpx2.Response(204)
        self.courier.outgoing = Outgoing(app.state.settings, self._look_up, httpx2.MockTransport(self._handle))

    def _look_up(self, host):
        return ["10.0.0.1" if host.endswith(".internal") else "93.184.216.34"]

    def _handle(self, request):
        self.requests.append(request)
        return self.reply(request)

    def claim(self):
        with self.database.transaction() as db:
            return queue.claim(db)

    def send(self):
        """All that is due."""
        self.courier.fan_out(self.database)
        while claimed := self.claim():
            self.courier.deliver(self.database, claimed)

    def later(self, waited=timedelta(0)):
        """Send once every wait and lease is over, and everything has been in line for so long."""
        with self.database.transaction() as db:
            db.execute(update(Delivery).values(due_at=now(), lease_until=None, queued_at=now() - waited))
        self.send()

    def deliveries(self, kind=None):
        with self.database.transaction() as db:
            return [one for one in db.scalars(select(Delivery).order_by(Delivery.id)) if kind in (None, one.kind)]

    def statuses(self, kind=None):
        return [delivery.status for delivery in self.deliveries(kind)]


@pytest.fixture
def post(app):
    return Post(app)
