import csv
import html
import io
import re

import pytest

from app.files.tables import read_table
from tests import samples

CHOICES = {"risk": 0.02, "sensitivity": 0.95, "specificity": 0.99}
TYPED = {"risk": "2", "sensitivity": "95", "specificity": "99,5%", "then": "start"}
IDS = [f"{number:04}" for number in range(1, 9)]
FILE = {"file": ("rack.csv", "Specimen,Position\n" + "\n".join(f"{name},A{int(name)}" for name in IDS))}


class Bench:
    """A batch over REST, and the same person's browser."""

    def __init__(self, api, browser, **choices):
        self.api, self.browser = api, browser
        self.path = "/batches/" + api.post("/api/v1/batches", data=CHOICES | choices, files=FILE).json()["id"]

    def get(self, part=""):
        return self.api.get(f"/api/v1{self.path}{part}").raise_for_status()

    def pools(self, status=None):
        return [pool for pool in self.get().json()["pools"] if status in (None, pool["status"])]

    def calls(self):
        return {one["id"]: one["call"] for one in self.get("/calls").json()["specimens"]}

    def tell(self, results, step=None):
        step = self.get().json()["step"] if step is None else step
        return self.api.post(f"/api/v1{self.path}/results", json={"step": step, "results": results})

    def submit(self, action, **fields):
        return self.browser.submit(f"{self.path}/{action}", **{"step": self.get().json()["step"]} | fields)

    def finish(self, *positives):
        while waiting := self.pools("waiting"):
            told = {one["label"]: "positive" if {*positives} & {*one["specimens"]} else "negative" for one in waiting}
            self.tell(told).raise_for_status()


@pytest.fixture
def browser(browser_of):
    return browser_of("examiner")


@pytest.fixture
def bench_of(api_of, browser):
    return lambda **choices: Bench(api_of(browser.user), browser, **choices)


@pytest.fixture
def bench(bench_of):
    return bench_of(max_pool=3)


def rows(reply):
    return list(csv.DictReader(io.StringIO(reply.text)))


def test_from_a_file_to_calls_and_exports(bench):
    transfers = rows(bench.get("/worklist.csv"))
    planned = [(pool["well"], name, f"A{int(name)}") for pool in bench.pools() for name in pool["specimens"]]
    assert [(row["Destination well"], row["Specimen"], row["Source position"]) for row in transfers] == planned
    assert set(bench.calls().values()) == {"testing"}
    bench.finish("0003")
    assert bench.calls() == dict.fromkeys(IDS, "negative") | {"0003": "positive"}
    assert rows(bench.get("/worklist.csv?round=1")) == transfers
    assert all(0 < float(row["Probability"]) < 1 for row in rows(bench.get("/calls.csv")))
    workbook = read_table("calls.xlsx", bench.get("/calls.xlsx").content, required=["Specimen"])
    assert list(workbook.columns["specimen"].cells) == IDS
    assert "1 positive, 7 negative" in bench.browser.get(bench.path).text


def test_labels_survive_partial_entry_corrections_undos_and_drops(bench):
    def labelled():
        return [(pool["label"], pool["well"], pool["specimens"]) for pool in bench.pools()]

    before = labelled()
    for _ in range(2):
        bench.tell({before[1][0]: "positive"}, 0).raise_for_status()
    assert [pool["status"] for pool in bench.pools()[:3]] == ["waiting", "positive", "waiting"]
    assert bench.tell({before[0][0]: "negative"}, 0).status_code == 409
    assert "has a result already" in bench.tell({before[1][0]: "negative"}).json()["detail"]
    bench.submit("corrections", response=0, result="invalid").raise_for_status()
    assert (bench.pools()[1]["status"], bench.pools()[1]["corrected"]) == ("invalid", True)
    bench.browser.submit(bench.path.replace("batches", "sessions") + "/undo", step=2, response=0).raise_for_status()
    assert (labelled(), len(bench.pools("waiting"))) == (before, len(before))
    bench.submit("drop-round").raise_for_status()
    assert len(bench.pools("dropped")) == len(before)
    assert labelled()[: len(before)] == before
    assert len({label for label, *_ in labelled()}) == len(labelled()) > len(before)


def test_pools_with_the_same_specimens_never_swap_results(bench_of):
    bench = bench_of(max_pool=1, max_rounds=1)
    first, second, *_ = (pool["label"] for pool in bench.pools() if pool["specimens"] == ["0001"])
    assert f"repeats {first}" in bench.tell({second: "positive"}).json()["detail"]
    bench.tell({second: "positive", first: "negative"}).raise_for_status()
    assert [pool["label"] for pool in bench.pools("positive")] == [second]


def test_a_result_is_not_taken_for_that_of_a_like_pool(bench_of):
    bench = bench_of(max_pool=1, max_rounds=1)
    first, second, *_ = (pool["label"] for pool in bench.pools() if pool["specimens"] == ["0001"])
    assert f"{first} has the same specimens" in bench.submit("extras", ids="0001", result="positive").text
    bench.tell({first: "negative"}, 0).raise_for_status()
    assert bench.tell({second: "negative"}, 0).status_code == 409


def test_the_worklist_is_that_of_the_pools_that_wait(bench_of):
    bench = bench_of(risk=0.1)
    bench.tell({pool["label"]: "positive" for pool in bench.pools()})
    path, count = bench.path.replace("batches", "/api/v1/sessions")[1:], bench.get().json()["step"]
    for step in range(count):
        bench.api.post(f"{path}/undo", json={"step": count + step, "response": step}).raise_for_status()
    bench.submit("drop-round").raise_for_status()
    assert [row["Pool"] for row in rows(bench.get("/sheet.csv"))] == [one["label"] for one in bench.pools("waiting")]


def test_an_upload_counts_only_once_confirmed_and_only_in_its_own_round(bench, bench_of):
    def upload(to, text):
        return to.api.post(f"/api/v1{to.path}/uploads", files={"file": ("run.csv", text)})

    sheet = bench.get("/sheet.csv").text.replace(",\r\n", ",Not detected\r\n").replace("Not detected", "POS", 1)
    found = upload(bench, sheet + "NTC,1,H12,neg").json()
    assert (found["controls"], found["waiting"], bench.get().json()["step"]) == (["NTC in H12: neg"], [], 0)
    assert "another round or batch" in upload(bench_of(), sheet).json()["detail"]
    assert "Nothing is recorded yet" in bench.submit("uploads", files={"file": ("run.csv", sheet)}).text
    bench.tell(found["results"], found["step"]).raise_for_status()
    refused = bench.submit("uploads", files={"file": ("run.csv", sheet)})
    assert (refused.status_code, "no pool of round 2" in refused.text) == (422, True)


def test_an_extra_test_resolves_what_the_rounds_left(bench_of):
    bench = bench_of(max_rounds=1, confirm=True)
    bench.finish("0003")
    assert bench.calls()["0003"] == "unresolved"
    assert "Do not report these as negative" in bench.browser.get(bench.path).text
    assert "no specimen &#39;9&#39;" in bench.submit("extras", ids="9", result="positive").text
    bench.submit("extras", ids="0003\r\n", result="positive").raise_for_status()
    assert bench.calls()["0003"] == "positive"
    assert bench.pools()[-1]["label"].endswith("-1-X1")


def test_a_correction_revises_a_final_report_and_testing_can_go_on(bench):
    bench.finish()
    bench.submit("close")
    page = bench.submit("corrections", response=0, result="positive").text
    assert "was negative" in page
    assert "Final, revision 2" in page
    assert "Superseded" in bench.browser.get(f"{bench.path}/calls?revision=1").text
    assert {row["Call"] for row in rows(bench.get("/calls.csv?revision=1"))} == {"negative"}
    assert "Type the results" in bench.submit("reopen").text
    bench.finish()
    assert set(bench.calls().values()) == {"negative"}


def test_a_stale_form_keeps_what_was_typed(bench):
    first, second, *_ = (pool["label"] for pool in bench.pools())
    assert " checked" not in bench.browser.get(bench.path).text
    bench.tell({first: "negative"})
    page = bench.submit("results", step=0, **{f"pool:{second}": "positive"}).text
    assert "Nothing was recorded" in page
    assert f'name="pool:{second}" value="positive" checked' in page


def test_the_form_keeps_the_file_through_a_fault_and_remembers_the_last_batch(browser, browser_of):
    refused = browser.submit("/batches", files=FILE, scanned="x1", **TYPED | {"sensitivity": "195"})
    assert 'id="sensitivity-error"' in refused.text
    kept = html.unescape(re.search(r'name="kept" value="([^"]*)', refused.text)[1])
    assert "loaded already: 0002" in browser.submit("/batches", kept=kept, scanned="0002", **TYPED).text
    once, twice = (browser.submit("/batches", kept=kept, scanned="x1", aim="economy", **TYPED) for _ in range(2))
    assert ("9 specimens" in once.text, once.url) == (True, twice.url)
    form = browser_of("examiner").get("/batches/new").text
    assert ('value="99.5"' in form, 'value="economy" checked' in form) == (True, True)
    assert "Batch of" not in browser.get("/instruments").text


def test_sessions_and_instruments_lead_to_the_batch(bench):
    assert bench.browser.get(bench.path.replace("batches", "sessions")).url.path == bench.path
    assert bench.browser.get(f"/instruments/{bench.get().json()['instrument']}").url.path == bench.path
    imported = bench.api.post("/api/v1/instruments", json=samples.batch(4)).json()["id"]
    assert "ready to start" in bench.browser.get(f"/instruments/{imported}").text
    assert "Round 1" in bench.browser.submit(f"/instruments/{imported}/batches").text


def test_a_batch_is_private_until_shared_and_then_only_read(bench, browser_of):
    viewer = browser_of("viewer")
    assert viewer.get(bench.path).status_code == 404
    bench.browser.submit(bench.path.replace("batches", "sessions") + "/share", email=viewer.user.email)
    assert "8 still in testing" in viewer.get(bench.path).text
    assert viewer.submit(f"{bench.path}/results", step=0).status_code == 403
    assert viewer.submit("/batches", scanned="a", **TYPED).status_code == 403
