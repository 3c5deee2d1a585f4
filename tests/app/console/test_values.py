import csv

import pytest

from app.console.search import search
from tests import samples
from tests.core.network.reference import abdomen


def test_the_effects_shown_are_what_each_value_then_does(sitting_of):
    case = sitting_of(abdomen())
    site = case.api.get(f"/api/v1{case.page}/console").json()["tests"][0]
    assert (site["item"], sum(one["chance"] for one in site["values"])) == ("site", pytest.approx(1))
    for one in site["values"]:
        marginals = case.post("responses", item="site", outcome=one["value"]).json()["marginals"]
        assert (marginals["virus"], max(marginals, key=marginals.get)) == (
            pytest.approx(one["foremost"]),
            one["leading"],
        )
        case.post("undo", response=case.view["step"] - 1)


def test_values_reach_the_report_and_the_export_as_text(sitting_of, browser_of, api):
    case = sitting_of(abdomen())
    assert case.post("responses", item="site", outcome=1).status_code == 422
    case.post("responses", item="site", outcome="<b>back")
    case.post("responses", item="strength", outcome=0)
    for _ in ("console", "report"):
        page = browser_of("administrator").get(f"{case.page}/console").text
        assert '<span class="tag">&lt;b&gt;back</span>' in page
        assert "Pain strength (0)" in page
        case.post("close")
    [row] = csv.DictReader(api.get(f"/api/v1/instruments/{case.instrument}/results.csv").text.splitlines())
    assert (row["present"], row["absent"]) == ("site=<b>back; strength=0", "")


@pytest.mark.parametrize(
    ("query", "found"),
    [("site", [("site", None)]), ("pain right", [("site", "lower right")]), ("pain 1", [("strength", "1")])],
)
def test_search_goes_by_values_too(query, found):
    assert [(match.item, match.value) for match in search(samples.instrument(abdomen()), query)] == found
