import pytest

from app.files.specimens import Listed
from app.jobs import attempts
from app.lab import forecast
from app.lab.setup import Choices, Setup


@pytest.fixture(autouse=True)
def brief(monkeypatch):
    monkeypatch.setattr(forecast, "SPECIMENS", 1600)


def forecast_of(**choices):
    choices = Choices(sensitivity=0.95, specificity=0.99, **choices)
    setup = Setup(specimens=[Listed(str(number)) for number in range(8)], choices=choices)
    return list(forecast.forecasts(setup.instrument()))[-1][1]


def test_pooling_pays_at_a_low_risk():
    found = forecast_of(risk=0.02)
    assert found.dorfman.assays == pytest.approx(0.275 * 8, abs=0.01)
    assert found.dorfman.sensitivity == pytest.approx(0.95**2)
    assert found.assays.low < found.assays.value < found.assays.high < found.individual.assays / 2
    assert found.rounds.value <= found.most_rounds <= 5
    assert found.warnings == []


def test_it_warns_of_tight_limits_and_high_risks():
    unresolved, wasteful = forecast_of(risk=0.4, max_rounds=1, max_aliquots=1).warnings
    assert "leave many specimens unresolved" in unresolved
    assert "does not pay" in wasteful


def test_as_a_job_whose_batch_can_be_changed_or_started_at_any_time(app, transaction, browser_of, api_of):
    browser = browser_of("examiner")
    api, wanted = api_of(browser.user), {"scanned": "a\nb\nc", "risk": 0.02, "sensitivity": 0.95, "specificity": 0.99}
    done, waiting = (api.post("/api/v1/forecasts", data=wanted).json()["id"] for _ in range(2))
    with transaction() as db:
        attempt = attempts.claim(db)
    forecast.run(app.state.database, attempt)
    assert api.get(f"/api/v1/forecasts/{done}").json()["forecast"]["individual"]["assays"] == 3
    assert "for 3 specimens" in browser.get(f"/forecasts/{done}").text
    assert "3 specimens loaded" in browser.get(f"/batches/new?like={waiting}").text
    assert "Round 1" in browser.submit(f"/forecasts/{waiting}/start").text
    assert api.get(f"/api/v1/forecasts/{waiting}").json()["status"] == "cancelled"
