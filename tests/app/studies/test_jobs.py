import json

import pytest
from bs4 import BeautifulSoup

from app.cli.work import work
from app.jobs import attempts
from app.jobs.tables import Job
from app.studies import contenders
from tests import samples


@pytest.fixture
def do_job(app, transaction):
    def do(meanwhile=lambda: None):
        with transaction() as db:
            attempt = attempts.claim(db)
        meanwhile()
        work(app.state.database, attempt)

    return do


def untouched(page):
    """What a browser would send of the form."""
    form = BeautifulSoup(page.text, "html.parser").select_one("main form")
    fields = {field["name"]: field.get("value", "") for field in form.select("input:not([type=file], [type=checkbox])")}
    fields |= {box["name"]: box["value"] for box in form.select("[checked]")}
    return form["action"], fields | {option.parent["name"]: option["value"] for option in form.select("[selected]")}


def test_a_study_over_rest(api, api_of, sitting, do_job):
    form = {"instrument": sitting.instrument, "subjects": 50, "strategies": json.dumps([{}, {"select": "random"}])}
    job = api.post("/api/v1/studies", data=form).raise_for_status().json()
    path = f"/api/v1{job['path']}"
    assert (api.get(path).json()["study"], api.get(f"{path}/figures.csv").status_code) == (None, 409)
    do_job()
    study = api.get(path).json()["study"]
    assert (study["subjects"], [one["strategy"]["select"] for one in study["strategies"]][1]) == (50, "random")
    assert api.get(f"{path}/figures.csv").text.startswith("strategy,name,figure")
    assert [(one["kind"], one["status"]) for one in api.get("/api/v1/jobs").json()["items"]] == [("study", "finished")]
    assert api_of("examiner").get(path).status_code == api.get(f"/api/v1/calibrations/{job['id']}").status_code == 404


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"subjects": 1}, "from 2 to"),
        ({"seed": -1}, "negative"),
        ({"strategies": "[]"}, "from 1 to 6"),
        ({"strategies": "[{"}, "JSON"),
        ({"strategies": '[{"select": "worst_entropy"}]'}, "does not suit"),
    ],
)
def test_a_bad_request_is_refused_at_once(api, sitting, fields, cause):
    reply = api.post("/api/v1/studies", data={"instrument": sitting.instrument, **fields})
    assert (reply.status_code, api.get("/api/v1/jobs").json()["items"]) == (422, [])
    assert cause in reply.json()["detail"]


@pytest.mark.parametrize("example", [samples.FRACTIONS, samples.DIAMOND, samples.CHEST], ids=lambda file: file.name)
def test_the_untouched_form_gives_the_usual_comparison(example, api, sitting_of, browser_of, transaction):
    document, browser = json.loads(example.read_text("utf-8")), browser_of("examiner")
    action, fields = untouched(browser.get(f"/instruments/{sitting_of(document).instrument}/study"))
    assert "Waiting for its turn" in browser.submit(action, **fields).text
    with transaction() as db:
        stored = db.get_one(Job, attempts.claim(db).job_id).request["strategies"]
    assert stored == [one.model_dump(mode="json") for one in contenders.usual(samples.instrument(document))]


@pytest.mark.parametrize(
    "files", [None, {"file": ("r.csv", "q0,q1,q2\n1,1,1\n1,1,1\n")}], ids=["simulated", "recorded"]
)
def test_the_page_shows_the_answer_and_the_plots(files, sitting, browser_of, do_job):
    browser = browser_of("examiner")
    action, fields = untouched(browser.get(f"/instruments/{sitting.instrument}/study"))
    refused = browser.submit(action, **fields | {"B-min_items": "9", "B-max_items": "3"})
    assert (refused.status_code, untouched(refused)[1]["B-min_items"]) == (422, "9")
    path = browser.submit(action, files=files, **fields | {"subjects": "40"}).url.path
    do_job()
    page = browser.get(path).text
    assert "A takes" in page
    assert ("come true?" in page, "Agreement against length" in page) == (not files, bool(files))
    assert browser.get(f"{path}/figures.csv").status_code == 200


def test_a_cancelled_study_has_no_result(api, sitting, browser_of, do_job):
    job, browser = (
        api.post("/api/v1/studies", data={"instrument": sitting.instrument}).json(),
        browser_of("administrator"),
    )
    do_job(lambda: browser.submit(f"/jobs/{job['id']}/cancel"))
    assert "It was cancelled" in browser.get(job["path"]).text
    assert "Study of Sample" in browser.get("/jobs").text
