"""Findings with several values: in documents, tables, cases and calibration."""

import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from app.calibration.fitting import calibrate
from app.calibration.results import Options
from app.drafts import edits
from app.errors import InvalidError
from app.files.export import as_workbook
from app.files.responses import Recorded
from app.files.sheets.reading import read_tables
from app.instruments.checks import check
from app.instruments.documents import parse
from app.instruments.studies import read_recorded
from core.progress import seeds_for
from tests import samples
from tests.core.network.reference import abdomen

LINKS = (
    "condition,finding,value,probability\nflu,fever,,0.8\nflu,ache,Severe,60%\n*,ache,none,0.9\ncold,ache,severe,0.1"
)


def with_site(**fields):
    document = abdomen()
    document["items"][0] |= fields
    return document


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (abdomen(exclusive=False), "Only an exclusive network"),
        (with_site(values=["one"]), "at least two"),
        (with_site(links={"virus": 0.5}), "no links"),
        (with_site(values=["Up", "up"]), "Duplicate value"),
        (with_site(values=["up", "Pending"]), "stands for no result"),
        (with_site(default={"left": 0.5}), "Unknown value"),
        (with_site(default={"none": 0.9, "upper": 0.3}), "add up to 1.2"),
        (with_site(distributions={"flu": {}}), "Unknown condition"),
        (abdomen(items=[{"id": "a", "values": [1, 2]}, {"id": "b", "implies": ["a"]}]), "cannot be implied"),
    ],
)
def test_faults_are_named(document, words):
    with pytest.raises(InvalidError, match=words):
        parse(document)


def test_values_left_out_share_the_rest_and_are_never_impossible():
    values = samples.model(with_site(distributions={"virus": {"none": 1}})).network.values
    assert values.default[:4] == pytest.approx([0.9, *[0.1 / 3] * 3])
    assert values.chances[0, :4] == pytest.approx(np.array([1, 0.001, 0.001, 0.001]) / 1.003)


def test_check():
    sound = check(samples.instrument(abdomen()))
    assert (sound.states, sound.warnings) == (4, [])
    zero, no_default = check(samples.instrument(with_site(default={}, distributions={"virus": {"none": 0}}))).warnings
    assert ("exactly 0" in zero, "no default" in no_default) == (True, True)


def test_editing_a_condition_reaches_its_distributions():
    document = abdomen()
    edits.rename(document, "conditions", "gallstones", "stones")
    edits.remove(document, "conditions", "appendicitis")
    assert list(parse(document).items[0].distributions) == ["stones"]


def tables(**texts):
    return read_tables({f"{name}.csv": text.encode() for name, text in texts.items()}, "T", exclusive=True).document


def test_tables():
    document = tables(links=LINKS, findings="finding,values\nache,none; mild; severe")
    assert [condition["id"] for condition in document["conditions"]] == ["flu", "cold"]
    ache, fever = parse(document).items
    assert (ache.values, ache.default, fever.links) == (["none", "mild", "severe"], {"none": 0.9}, {"flu": 0.8})
    assert ache.distributions == {"flu": {"severe": 0.6}, "cold": {"severe": 0.1}}
    assert tables(links=LINKS)["items"][1]["values"] == ["Severe", "none"]


@pytest.mark.parametrize(
    ("row", "words"),
    [("flu,ache,awful,0.1", "not among"), ("flu,ache,severe,0.1", "earlier row"), ("*,fever,,0.1", "is missing")],
)
def test_faults_in_tables_name_their_row(row, words):
    with pytest.raises(InvalidError, match=f"row 6.*{words}"):
        tables(links=f"{LINKS}\n{row}", findings="finding,values\nache,none; mild; severe")


def test_a_workbook_comes_back():
    document = json.loads(parse(abdomen()).model_dump_json(exclude_defaults=True))
    assert parse(read_tables({"a.xlsx": as_workbook(document)}, "T").document) == parse(document)


def cases(*lines):
    content = "\n".join(map(json.dumps, lines)).encode()
    return read_recorded(samples.instrument(abdomen()), "c.jsonl", content, missing_absent=True)


def test_cases_never_take_a_missing_value_for_the_first():
    recorded = cases({"values": {"Pain site": "UPPER", "strength": 10}, "presenting": ["site"]}, {"present": ["fever"]})
    assert_array_equal(recorded.outcomes, [[1, 0, 10], [np.nan, 1, np.nan]])
    assert_array_equal(recorded.presenting, [[1, 0, 0], [0, 1, 0]])


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ({"present": ["site"]}, "has several values"),
        ({"values": {"strength": 11}}, "not possible"),
        ({"values": {"fever": "high"}}, "has no values"),
        ({"values": {"site": ["upper"]}}, "one value for each"),
        ({"values": {"site": "upper", "Pain site": "none"}}, "two values"),
    ],
)
def test_faults_in_cases_name_their_line(line, words):
    with pytest.raises(InvalidError, match=f"line 1.*{words}"):
        cases(line)


def test_calibration_finds_the_distributions_and_who_has_their_own():
    true, generator = samples.model(abdomen(unlisted=0)), np.random.default_rng(0)
    states = true.prior().draw(seeds_for(0, 5000))[0]
    outcomes = np.column_stack([true.respond(states, np.full(5000, item), generator.random(5000)) for item in range(3)])
    outcomes[generator.random(outcomes.shape) < 0.2] = np.nan
    truth = [label.holds for label in true.labels(states)]
    recorded = Recorded([""] * 5000, outcomes, np.zeros(outcomes.shape, bool), [], truth)
    start = with_site(default={}, distributions={})
    start["items"][2] |= {"default": {}, "distributions": {}}

    fitted = calibrate(samples.instrument(start), recorded, Options())
    assert fitted.instrument.model.network.values.chances == pytest.approx(true.network.values.chances, abs=0.05)
    assert list(fitted.document["items"][2]["distributions"]) == ["gallstones"]
    held = calibrate(samples.instrument(start), recorded, Options(anchors=["site"]))
    assert held.instrument.items["site"] == samples.instrument(start).items["site"]
    assert held.calibration.loglik < fitted.calibration.loglik
