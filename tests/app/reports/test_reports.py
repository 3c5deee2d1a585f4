import csv
import json
from itertools import combinations

from hypothesis import given

from app.files.responses import read_responses
from app.reports import hasse
from app.wording import percent
from core.progress import Progress
from tests import brute_force, samples


def test_the_report_says_what_is_mastered_and_what_comes_next(sitting_of, browser_of):
    sitting = sitting_of(
        samples.skills({"add": [], "carry": ["add"], "multiply": ["carry"]}, [["add"], ["carry"], ["multiply"]] * 2)
    )
    for number, outcome in enumerate([1, 0, 0] * 2):
        sitting.post("responses", item=f"q{number}", outcome=outcome)
    sitting.post("close")
    page = browser_of("administrator").get(sitting.page).text
    for words in (
        "Has mastered 1 of 3 skills",
        "Ready to learn next: carry.",
        "at least 95% likely",
        "6 items, 2 right",
    ):
        assert words in page


def test_a_session_cut_short_claims_nothing(sitting, browser_of):
    sitting.post("responses", item="q0", outcome=1)
    page = browser_of("administrator").submit(f"{sitting.page}/close").text
    assert "Not enough evidence" in page
    assert "Mastered" not in page


def test_the_page_says_when_its_link_opens_on_this_computer_only(app, sitting_of, browser_of):
    sitting, examiner = sitting_of(json.loads(samples.FRACTIONS.read_text("utf-8"))), browser_of("administrator")
    assert "this computer only" in examiner.get(sitting.page).text
    app.state.settings = app.state.settings.model_copy(update={"public_url": "http://tests.example.org"})
    page = examiner.get(sitting.page).text
    assert "http://tests.example.org/t/" in page
    assert "this computer only" not in page


def test_a_poll_is_answered_with_a_page_only_after_a_change(sitting, browser_of):
    examiner = browser_of("administrator")
    assert examiner.get(f"{sitting.page}?seen=1").status_code == 204
    sitting.post("responses", item="q0", outcome=1)
    assert 'data-seen="2"' in examiner.get(f"{sitting.page}?seen=1").text


def test_names_stay_text_in_pages_and_spreadsheets(sitting_of, browser_of, api):
    sitting = sitting_of(subject="=1+1<b>x</b>")
    sitting.finish()
    examiner = browser_of("administrator")
    for page in (examiner.get(sitting.page), examiner.get("/sessions")):
        assert "=1+1&lt;b&gt;x" in page.text
        assert "<b>x" not in page.text
    [row] = csv.DictReader(api.get(f"/api/v1/instruments/{sitting.instrument}/results.csv").text.splitlines())
    assert (row["subject"], row["decision"], row["items"]) == ("'=1+1<b>x</b>", "a; b", "4")


def test_the_export_can_be_replayed(sitting_of, browser_of):
    sitting = sitting_of(subject="Zoë", strategy={"select": "fixed", "stop": {"probability": 0.95}})
    sitting.finish(outcome=0)
    export = browser_of("administrator").get(f"/instruments/{sitting.instrument}/results.csv").content
    recorded = read_responses("results.csv", export, ["q0", "q3"])
    assert (recorded.subjects, recorded.outcomes.tolist()) == (["Zoë"], [[0, 0]])


@given(brute_force.cases())
def test_diagram_nodes_fit_and_never_overlap(case):
    instrument = samples.instrument(case[0])
    belief = Progress.start(instrument.model).after(*case[1]).belief
    diagram = hasse.draw(instrument, belief)
    assert diagram.nodes[0].probability == belief.likeliest(1)[0][0].probability
    for node in diagram.nodes:
        assert 0 <= node.x <= diagram.width - diagram.node_width
        assert 0 <= node.y <= diagram.height - diagram.node_height
    for one, other in combinations(diagram.nodes, 2):
        assert abs(one.x - other.x) > diagram.node_width or abs(one.y - other.y) > diagram.node_height


def test_the_diamond_is_drawn_as_a_diamond():
    instrument = samples.instrument(json.loads(samples.DIAMOND.read_text("utf-8")))
    diagram = hasse.draw(instrument, instrument.model.prior())
    height = {node.caption: -node.y for node in diagram.nodes}
    assert height["0"] < height["A"] == height["B"] < height["1"]
    assert len(diagram.edges) == 4


def test_nothing_uncertain_is_shown_as_certain():
    assert [percent(p) for p in (1e-30, 0.005, 0.0051, 0.5, 0.9949, 0.995, 1.0)] == [
        "<1%",
        "<1%",
        "1%",
        "50%",
        "99%",
        ">99%",
        ">99%",
    ]
