from concurrent.futures import wait
from threading import Event

import pytest
from sqlalchemy import update

from app.errors import ConflictError, InvalidError, NotFoundError, UnauthenticatedError
from app.privacy import deleting
from app.sessions import service, storing
from app.sessions.counter import Order
from app.sessions.doors import ByKey
from app.sessions.log import Remarks
from app.sessions.tables import Session


def order(api, sitting, item="q0", outcome=1, secret=None, then=lambda: None):
    def change(actor, log):
        then()
        return service.responded(log, actor, 0, item, outcome, Remarks())

    key = secret or api.headers["Authorization"].removeprefix("Bearer ")
    return Order(ByKey(key), sitting.view["id"], change, lambda _, log: str(log.step).encode())


@pytest.fixture
def together(app, api, sitting):
    """Serves orders as one group, by holding the counter up until all of them are waiting."""

    def serve(*orders):
        busy, queued = Event(), Event()
        app.state.counter.submit(order(api, sitting, then=lambda: (busy.set(), queued.wait())))
        busy.wait()
        served = [*map(app.state.counter.submit, orders)]
        queued.set()
        wait(served)
        return [type(one.exception()) if one.exception() else one.result() for one in served]

    return serve


def test_a_group_is_stored_at_once_and_a_bad_order_spoils_no_other(api, sitting_of, together, monkeypatch):
    sizes, store_all = [], storing.store_all
    monkeypatch.setattr(
        storing, "store_all", lambda db, changes, **how: sizes.append(len(changes)) or store_all(db, changes, **how)
    )
    one, two, three, four = (sitting_of() for _ in range(4))
    replies = together(
        order(api, one),
        order(api, one),
        order(api, two),
        order(api, two, outcome=0),
        order(api, three, item="unknown"),
        order(api, four, secret="asc_wrong"),
    )
    assert replies == [b"1", b"1", b"1", ConflictError, InvalidError, UnauthenticatedError]
    assert sizes == [1, 2]
    assert [[given["outcome"] for given in own.fetch()["responses"]] for own in (one, two, three, four)] == [
        [1],
        [1],
        [],
        [],
    ]


def test_a_session_that_moves_on_meanwhile_costs_the_others_nothing(api, sitting_of, together, transaction):
    steady, paused = sitting_of(), sitting_of()

    def pause():
        with transaction() as db:
            db.execute(update(Session).where(Session.id == paused.view["id"]).values(paused_at=Session.created_at))

    assert together(order(api, steady), order(api, paused, then=pause)) == [b"1", b"1"]
    assert [len(own.fetch()["responses"]) for own in (steady, paused)] == [1, 1]


def test_a_session_that_is_erased_while_its_answer_is_worked_out_is_not_found(api, sitting_of, together, transaction):
    erased = sitting_of()
    in_group = iter([True, False])

    def refuse_then_erase():
        if next(in_group):
            raise ConflictError("This hands the order back, to be served alone.")
        with transaction() as db:
            session = db.get_one(Session, erased.view["id"])
            deleting.remove(db, session.workspace_id, [session.id])

    assert together(order(api, erased, then=refuse_then_erase)) == [NotFoundError]


def test_a_group_waits_for_no_lock_while_it_holds_others(app, api, sitting_of, transaction):
    """On PostgreSQL, a teacher who pauses a class locks its sessions in any order. SQLite has one lock for all."""
    free, locked, counter, queued = sitting_of(), sitting_of(), app.state.counter, Event()
    counter._clerk.submit(queued.wait)
    served = [counter.submit(order(api, one)) for one in (free, locked)]
    with transaction() as db:
        db.execute(update(Session).where(Session.id == locked.view["id"]).values(shuffled=True))
        queued.set()
        if db.get_bind().dialect.name == "postgresql":
            assert served[0].result(60) == b"1"
    assert [one.result(60) for one in served] == [b"1", b"1"]
