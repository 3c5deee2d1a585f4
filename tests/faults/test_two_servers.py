import itertools
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from sqlalchemy import select

from app.database import Database
from app.groups.tables import Group
from app.jobs.tables import Job
from app.outbox.tables import Delivery
from benchmarks.server import serving
from tests import samples
from tests.end_to_end.furnishing import made
from tests.faults.conftest import eventually, told


def test_two_servers_on_one_postgresql_do_everything_once(cluster, receiver, tmp_path):
    database = Database(cluster.url)

    def column(of):
        with database.transaction() as db:
            return db.scalars(select(of)).all()

    with ExitStack() as stack, ThreadPoolExecutor(2) as pool:
        log = stack.enter_context((tmp_path / "log").open("a"))
        starting = [serving(cluster.url, "--demo", "--workers", "1", log=log) for _ in range(2)]
        one, other = pool.map(stack.enter_context, starting)
        api, urls = one.api(), itertools.cycle([one.url, other.url])

        def post(path, **body):
            return made(api.post(f"{next(urls)}/api/v1{path}", **body))

        post("/webhooks", json={"url": receiver.url})
        instrument = post("/instruments", json=samples.two_skills())["id"]
        for _ in range(2):
            post("/studies", data={"instrument": instrument, "subjects": 20})
        for _ in range(10):
            view = post("/sessions", json={"instrument": instrument})
            while not view["done"]:
                view = post(f"/sessions/{view['id']}/responses", json=told(view))
            closed = list(pool.map(post, [f"/sessions/{view['id']}/close"] * 2))
            assert [reply["step"] for reply in closed] == [view["step"]] * 2
        eventually(lambda: column(Delivery.status).count("delivered") >= 12)

    assert sorted(event["type"] for event in receiver.events) == ["job.finished"] * 2 + ["session.closed"] * 10
    assert len({str(event["data"]) for event in receiver.events}) == len(column(Delivery.id)) == 12
    assert (column(Job.status), column(Job.attempt)) == (["finished"] * 2, [1, 1])
    assert column(Group.name) == ["Simulated class"]
    assert (tmp_path / "log").read_text() == ""
    database.engine.dispose()
