import csv
import json
import threading
from datetime import timedelta

import numpy as np
import pytest

from app.cli.work import work
from app.jobs import attempts, runner
from tests import samples
from tests.app.calibration.test_graded import battery, outcomes_of


def responses(people=400):
    generator = np.random.default_rng(0)
    mastered = np.tile(generator.random((people, 2)) < 0.5, 4)
    rows = (generator.random(mastered.shape) < np.where(mastered, 0.8, 0.3)).astype(int)
    return "\n".join([",".join(f"q{number}" for number in range(8)), *(",".join(map(str, row)) for row in rows)])


@pytest.fixture
def job(api, sitting):
    form = {"instrument": sitting.instrument, "anchors": ["q0"]}
    reply = api.post("/api/v1/calibrations", data=form, files={"file": ("answers.csv", responses())})
    assert reply.status_code == 202
    return f"/api/v1/calibrations/{reply.json()['id']}"


@pytest.fixture
def claim(transaction):
    def take():
        with transaction() as db:
            return attempts.claim(db)

    return take


def test_a_calibration_ends_in_a_draft_of_the_next_version(app, api, job, claim, sitting, browser_of):
    assert api.get(f"{job}/people.csv").status_code == 409
    work(app.state.database, claim())
    done = api.get(job).json()
    assert (done["status"], done["progress"], done["calibration"]["subjects"]) == ("finished", 1, 400)
    assert len(list(csv.DictReader(api.get(f"{job}/people.csv").text.splitlines()))) == 400
    assert "Estimated from 400 subjects" in browser_of("administrator").get(job.removeprefix("/api/v1")).text
    items = api.get(f"/api/v1/drafts/{done['draft']}").json()["document"]["items"]
    assert (items[0]["guess"], items[1]["guess"]) == (0.1, pytest.approx(0.3, abs=0.1))
    published = api.post(f"/api/v1/drafts/{done['draft']}/publish").json()
    assert (published["version"], published["previous_id"]) == (2, sitting.instrument)


def test_a_cancelled_job_leaves_nothing(app, api, job, claim):
    attempt = claim()
    api.post(f"{job.replace('calibrations', 'jobs')}/cancel").raise_for_status()
    work(app.state.database, attempt)
    assert (api.get(job).json()["status"], api.get("/api/v1/drafts").json()["items"]) == ("cancelled", [])


def test_a_job_whose_server_went_quiet_is_taken_over_and_ends_once(app, api, job, claim, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(attempts, "LEASE", timedelta(seconds=-1))
        abandoned = claim()
    current = claim()
    assert claim() is None
    for attempt in (abandoned, current, current):
        work(app.state.database, attempt)
    assert (api.get(job).json()["status"], len(api.get("/api/v1/drafts").json()["items"])) == ("finished", 1)


def test_a_server_that_stops_hands_its_job_back(app, api, job, claim):
    stopping = threading.Event()
    stopping.set()
    runner._supervise(app.state.database, claim(), stopping)
    assert api.get(job).json()["status"] == "queued"


def test_a_job_is_private_to_its_owner_and_administrators(job, api_of):
    assert [api_of(role).get(job).status_code for role in ("viewer", "examiner", "administrator")] == [403, 404, 200]


def test_a_bad_file_is_refused_at_once(api, sitting):
    reply = api.post(
        "/api/v1/calibrations", data={"instrument": sitting.instrument}, files={"file": ("a.csv", "q0,q1\n1,9\n")}
    )
    assert (reply.status_code, api.get("/api/v1/jobs").json()["items"]) == (422, [])
    assert "row 2, column B" in reply.json()["detail"]


def test_finished_sessions_calibrate_their_instrument(app, api, sitting, claim):
    form = {"instrument": sitting.instrument}
    assert "no finished session" in api.post("/api/v1/calibrations", data=form).json()["detail"]
    sitting.finish()
    job = api.post("/api/v1/calibrations", data=form).json()["id"]
    work(app.state.database, claim())
    found = api.get(f"/api/v1/calibrations/{job}").json()["calibration"]
    assert found["subjects"] == 1
    assert all(item["thin"] for item in found["items"])


def test_cases_are_labelled_by_the_clinicians_conclusion(app, api, sitting_of, claim, browser_of):
    case = sitting_of(json.loads(samples.CHEST.read_text("utf-8")))
    case.post("responses", item="fever", outcome=1)
    case.post("close", conclusion="Something else")
    assert api.post("/api/v1/calibrations", data={"instrument": case.instrument}).status_code == 422
    case.post("close", conclusion="pneumonia + Anaemia")
    job = api.post("/api/v1/calibrations", data={"instrument": case.instrument}).json()["id"]
    work(app.state.database, claim())
    conditions = api.get(f"/api/v1/calibrations/{job}").json()["calibration"]["conditions"]
    assert {condition["id"] for condition in conditions if condition["cases"]} == {"pneumonia", "anaemia"}
    assert "Estimated from 1 case" in browser_of("administrator").get(f"/calibrations/{job}").text


def test_sessions_are_rescored_under_a_corrected_key_and_too_few_do_not_calibrate(
    app, api, sitting_of, stranger, claim
):
    document = samples.skills("a", ["a"], None, None, question={"type": "number", "text": "2 + 2?", "key": "5"})
    sitting = sitting_of(document)
    stranger.post(sitting.link, data={"step": 0, "answer": "4"})
    draft = api.post("/api/v1/drafts", json={"instrument": sitting.instrument}).json()["id"]
    document["items"][0]["question"]["key"] = "4"
    api.put(f"/api/v1/drafts/{draft}", json={"revision": 1, "document": document}).raise_for_status()
    job = api.post("/api/v1/calibrations", data={"draft": draft}).json()["id"]
    work(app.state.database, claim())
    done = api.get(f"/api/v1/calibrations/{job}").json()
    assert done["calibration"]["items"][0]["right"] == 1
    new = api.get(f"/api/v1/drafts/{done['draft']}").json()["document"]
    assert (new["uncalibrated"], new["prior"][1]["probability"]) == (True, pytest.approx(0.5, abs=0.03))


def test_scores_and_categories_are_calibrated_from_sessions(app, api, claim, browser_of):
    document = battery()
    instrument = api.post("/api/v1/instruments", json=document).raise_for_status().json()["id"]
    for row in outcomes_of(document, 30, missing=0).tolist():
        session = f"/api/v1/sessions/{api.post('/api/v1/sessions', json={'instrument': instrument}).json()['id']}"
        for step, (item, outcome) in enumerate([("credit", int(row[3])), ("recall", row[4])]):
            api.post(f"{session}/responses", json={"step": step, "item": item, "outcome": outcome}).raise_for_status()
        api.post(f"{session}/close").raise_for_status()
    job = api.post("/api/v1/calibrations", data={"instrument": instrument, "density": "smooth"}).json()["id"]
    work(app.state.database, claim())
    done = api.get(f"/api/v1/calibrations/{job}").json()
    assert [item["responses"] for item in done["calibration"]["items"]] == [0, 0, 0, 30, 30, 0, 0, 0]
    recall = api.get(f"/api/v1/drafts/{done['draft']}").json()["document"]["items"][4]
    assert "weights" in recall["response"]["distributions"]["has"]
    assert "0 to 300 s, raw score. Lower is better." in browser_of("administrator").get(f"/calibrations/{job}").text
