import pytest

from tests.app.lab.test_batches import TYPED, Bench


@pytest.fixture
def bench(api_of, browser_of):
    browser = browser_of("examiner")
    return Bench(api_of(browser.user), browser, risk=0.002)


def test_the_next_shift_goes_on_with_a_batch_that_is_handed_over(bench, browser_of):
    day, night, viewer = bench.browser, browser_of("examiner"), browser_of("viewer")
    first, second = ({f"pool:{pool['label']}": "negative"} for pool in bench.pools())
    offered = bench.submit("results", **first).text
    assert night.user.email in offered
    assert viewer.user.email not in offered
    assert night.submit(f"{bench.path}/hand-over", email=night.user.email).status_code == 404
    assert bench.submit("hand-over", email=viewer.user.email).status_code == 422

    assert "You can only read this batch" in bench.submit("hand-over", email=night.user.email).text
    assert bench.submit("results", **second).status_code == 403
    assert bench.submit("hand-over", email=day.user.email).status_code == 403
    assert bench.path in night.get("/batches").text
    assert "8 negative" in night.submit(f"{bench.path}/results", step=1, **second).text


def test_a_correction_is_signed_and_says_that_the_round_can_be_planned_again(bench):
    bench.tell({pool["label"]: "positive" for pool in bench.pools()})
    assert (
        "planned before that" in bench.submit("corrections", response=bench.pools()[0]["step"], result="invalid").text
    )
    results = bench.browser.get(f"{bench.path}/results").text
    assert (results.count('"hint">By '), results.count(f"Corrected by {bench.browser.user.name},")) == (2, 1)
    assert "Round 2:" in bench.submit("drop-round").text


def test_unresolved_specimens_are_pointed_out_before_the_report_is_made_final(api_of, browser_of):
    browser = browser_of("examiner")
    bench = Bench(api_of(browser.user), browser, max_rounds=1, max_aliquots=1)
    bench.finish("0001")
    assert "Do so first" in browser.get(bench.path).text
    assert "Do so first" not in bench.submit("close").text


def test_printed_pages_explain_themselves(bench):
    assert bench.browser.get(f"{bench.path}/worklist").text.count("The same specimens as A1") == 1
    bench.finish()
    assert f"Negative in {bench.get().json()['code']}" in bench.browser.get(f"{bench.path}/calls").text


def test_a_forecast_says_which_risks_it_read(browser_of):
    kept = '[{"id": "a", "risk": 0.005}, {"id": "b", "risk": 0.1}]'
    page = browser_of("examiner").submit("/batches", **TYPED | {"then": "forecast"}, kept=kept, scanned="c").text
    assert "Risk from the file for 2: 0.5% to 10%. Risk of 2% assumed for 1." in page
