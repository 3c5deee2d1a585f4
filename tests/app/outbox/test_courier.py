import threading
from collections import Counter
from datetime import timedelta

import pytest
from sqlalchemy import update

from app.accounts import workspaces
from app.columns import now
from app.database import Database
from app.jobs.runner import in_background
from app.outbox import queue
from app.outbox.courier import Courier
from app.outbox.outgoing import CallError
from app.outbox.tables import Delivery, Event


@pytest.fixture
def workspace(transaction):
    with transaction() as db:
        return workspaces.first(db).id


def letter(workspace, name, target=None, topic=None):
    """Its lane is the first character of its name."""
    where = {"workspace_id": workspace, "lane": name[0], "target": target or name[0], "topic": topic}
    return Delivery(kind="letter", title=name, payload={}, **where)


@pytest.fixture
def line_up(transaction, workspace):
    def add(*names, **options):
        with transaction() as db:
            queue.add(db, [letter(workspace, name, **options) for name in names])

    return add


@pytest.fixture
def desk(post):
    """`sent` has the names that got through, and those in `refused` do not."""
    post.sent, post.refused = [], set()

    def send(database, outgoing, delivery):
        if delivery.title in post.refused:
            raise CallError("It is down.")
        post.sent.append(delivery.title)

    post.courier.senders = {"letter": send}
    return post


def test_a_failure_holds_up_its_own_lane_only(desk, line_up):
    line_up("a1", "a2", "b1", "b2")
    desk.refused = {"a1"}
    desk.send()
    assert desk.sent == ["b1", "b2"]
    desk.refused = set()
    desk.later()
    assert desk.sent == ["b1", "b2", "a1", "a2"]


def test_waits_grow_to_an_hour_and_end_after_three_days(desk, line_up):
    line_up("a1", "a2")
    desk.refused = {"a1"}
    for waited, wait in [(0, 2), (600, 300), (2 * 86400, 3600)]:
        desk.later(timedelta(seconds=waited))
        first = desk.deliveries()[0]
        assert (first.due_at - first.tried_at).total_seconds() == pytest.approx(wait, rel=0.3)
    desk.later(queue.PATIENCE)
    assert (desk.statuses(), desk.deliveries()[0].note) == (["failed", "delivered"], "It is down.")


def test_a_lease_that_runs_out_passes_to_another_server(desk, line_up, transaction):
    line_up("a1", "a2")
    lost = desk.claim()
    assert desk.claim() is None
    with transaction() as db:
        db.execute(update(Delivery).where(Delivery.id == lost.id).values(lease_until=now()))
    taken = desk.claim()
    with transaction() as db:
        queue.renew(db, [lost])
        queue.end(db, lost, "failed")
    assert (taken.id, desk.statuses()) == (lost.id, ["waiting", "waiting"])


def test_the_latest_state_takes_the_place_of_one_that_waits(desk, line_up):
    line_up("a1", topic="t")
    under_way = desk.claim()
    line_up("a2", topic="t")
    line_up("a3", "a4", topic="t")
    assert desk.claim() is None
    desk.courier.deliver(desk.database, under_way)
    desk.send()
    assert desk.sent == ["a1", "a4"]


def test_two_servers_send_each_once_in_order_while_a_target_hangs(post, line_up, workspace, transaction, database_url):
    names = [f"{lane}{number:02}" for number in range(10) for lane in "abc"]
    sent, hanging, all_sent, release = [], [], threading.Event(), threading.Event()

    def send(database, outgoing, delivery):
        if delivery.target == "slow":
            hanging.append(delivery.title)
            release.wait(60)
            return
        sent.append(delivery.title)
        if len(sent) == len(names):
            all_sent.set()

    line_up(*"0123456789", target="slow")
    with transaction() as db:
        db.add_all([Event(id=f"{n:02}", workspace_id=workspace, type=name, data={}) for n, name in enumerate(names)])
    listeners = [lambda db, events: [letter(workspace, event.type) for event in events]]
    courier, other = Courier(post.courier.outgoing, {"letter": send}, listeners), Database(database_url)
    with in_background("one", courier.run, post.database), in_background("two", courier.run, other):
        assert all_sent.wait(60)
        assert len(hanging) <= 6
        release.set()
    other.engine.dispose()
    assert sorted(sent, key=lambda name: name[0]) == sorted(names)
    assert max(Counter(hanging).values()) == 1


def test_old_deliveries_are_pruned_unless_they_wait_or_are_the_latest_state(desk, line_up, transaction):
    line_up("a1")
    line_up("b1", topic="t")
    desk.send()
    line_up("c1")
    with transaction() as db:
        queue.prune(db)
        assert db.execute(update(Delivery).values(queued_at=now() - queue.KEPT)).rowcount == 3
        queue.prune(db)
    assert [one.title for one in desk.deliveries()] == ["b1", "c1"]


def test_an_administrator_sees_failures_resends_and_gives_up(desk, line_up, browser_of, api):
    line_up("a1", "a2", "b1", "c1")
    desk.refused = {"a1", "b1", "c1"}
    desk.send()
    a1, _, b1, _ = desk.deliveries()
    admin = browser_of("administrator")
    assert admin.get("/deliveries").text.count("It is down.") == 3
    assert [one["title"] for one in api.get("/api/v1/deliveries?status=failing").json()["items"]] == ["c1", "b1", "a1"]
    desk.refused = set()
    admin.submit(f"/deliveries/{a1.id}/give-up")
    admin.submit(f"/deliveries/{b1.id}/resend")
    desk.send()
    assert sorted(desk.sent) == ["a2", "b1"]
    assert api.post("/api/v1/deliveries/resend").json() == {"count": 1}
    desk.send()
    assert desk.statuses() == ["skipped", "delivered", "delivered", "delivered"]
    assert api.post(f"/api/v1/deliveries/{b1.id}/give-up").status_code == 409


def test_deliveries_are_for_the_administrators_of_their_workspace(desk, line_up, api_of):
    line_up("a1")
    path = f"/api/v1/deliveries/{desk.deliveries()[0].id}/resend"
    assert api_of("examiner").post(path).status_code == 403
    assert api_of("administrator", "Elsewhere").post(path).status_code == 404
