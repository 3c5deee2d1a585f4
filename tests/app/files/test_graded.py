"""Categories, scores and levels in tables of items and of responses."""

import numpy as np
import pytest

from app.errors import InvalidError
from app.files.sheets.reading import read_tables
from app.instruments.studies import read_recorded
from tests import samples

ITEMS = (
    "item,a,categories,min,max,better,whole\n"
    "q,1\nrating,1,1 to 5\nessay,1,poor; NA; good\nz,1,,-3,3,higher\nn,1,,0,2000,lower,yes"
)


def read(**tables):
    return read_tables({f"{name}.csv": text.encode() for name, text in tables.items()}, "T")


def outcomes(text):
    return read_recorded(samples.instrument(read(items=ITEMS).document), "class.csv", text.encode()).outcomes


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1-3,", [1, 2, 3]),
        ("1 to 3,lower", [3, 2, 1]),
        ('"0,1,2",', [0, 1, 2]),
        ('"0; 0,5; 1",', [0, 0.5, 1]),
        ("no|yes,", ["no", "yes"]),
    ],
)
def test_categories_are_listed_from_worst_to_best(cells, values):
    [item] = read(items=f"item,a,categories,better\nq1,1,{cells}").document["items"]
    assert item["response"] == {"type": "categories", "values": values}


def test_a_score_may_bring_its_normals():
    imported = read(
        items="Item;a;Minimum;Maximum;Direction;Unit;Lacks mean;Lacks SD;Has mean;Has SD\n"
        "q1;1;0;1\ntime;1;0;300;Lower;s;150,5;40;80;20"
    )
    plain, time = samples.instrument(imported.document).document.items
    assert (plain.response, time.response.summary) == (None, "0 to 300 s, raw score. Lower is better.")
    assert dict(time.response.distributions["lacks"]) == {"mean": 150.5, "sd": 40}
    assert "Scores with no norms stated, taken as raw: time." in imported.notes


def test_skills_may_bear_the_names_of_those_columns():
    document = read(items="item,min,max,unit,whole,better,categories\nq1,1,0,1,0,1,0\nq2,0,1,0,1,0,1").document
    assert [item["skills"] for item in document["items"]] == [["min", "unit", "better"], ["max", "whole", "categories"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,a,categories\nq1,1,3", "row 2, column C .*does not say which"),
        ("item,a,categories\nq1,1,2027-01-05", "row 2, column C .*is a date"),
        ("item,a,min,max\nq1,1,0,30", "row 2, .*better is missing"),
        ("item,a,min,max,better\nq1,1,0,30,up", "row 2, column E .*not higher or lower"),
        ("item,a,min,max,better\nq1,1,30,0,lower", "row 2, column D .*above the min"),
        ("item,a,min,max,better,has_mean\nq1,1,0,9,lower,3", "row 2, column F .*both lacks and has"),
        ("item,a,categories,min,max\nq1,1,0;1;2,0,9", "row 2, column D .*not both"),
        ("item,a\nq1,0\nq2,1\nq3,2\nq4,9\nq5,1", 'column B .*"2"'),
        ("item,a,more_fields\nq1,1,oops", "row 2, column C .*not JSON"),
    ],
)
def test_faults_name_their_cell(text, message):
    with pytest.raises(InvalidError, match=message):
        read(items=text)


def test_entries_above_one_are_levels():
    imported = read(items="item,algebra,logic\nq1,1,0\nq2,2,1\nq3,0,1\nq4,3.0,0\nq5,3,0\nq6,2,0\nq7,2,0")
    instrument = samples.instrument(imported.document)
    assert [item.skills for item in instrument.document.items[:4]] == [
        ["algebra:1"],
        ["algebra:2", "logic"],
        ["logic"],
        ["algebra:3"],
    ]
    assert instrument.names["algebra:2"] == "algebra (level 2)"
    assert len(instrument.model.merged.prior) == 4 * 2
    assert any("1 to 3 were taken as levels" in note for note in imported.notes)


@pytest.mark.parametrize(
    "items",
    ["item,algebra\nq1,1\nq2,2", "item,algebra\nq1,x\nq2,Advanced", "item,skills\nq1,algebra\nq2,Algebra: Advanced"],
)
def test_the_table_of_skills_names_the_levels(items):
    document = read(items=items, skills="skill,levels,prerequisites\nalgebra,basic; advanced,\nproof,,algebra").document
    assert [item["skills"] for item in document["items"]] == [["algebra:basic"], ["algebra:advanced"]]
    assert samples.instrument(document).document.order == {
        "algebra:basic": [],
        "algebra:advanced": ["algebra:basic"],
        "proof": ["algebra:basic"],
    }


@pytest.mark.parametrize("items", ["item,algebra\nq1,3", "item,skills\nq1,algebra:expert"])
def test_an_unknown_level_is_refused(items):
    with pytest.raises(InvalidError, match=r"row 2, column B .*level"):
        read(items=items, skills="skill,levels,name\nalgebra,basic; advanced,Algebra")


def test_a_lone_two_is_a_slip():
    with pytest.raises(InvalidError, match="row 3, column B"):
        read(items="item,algebra,logic\nq1,1,0\nq2,2,1\nq3,0,1\nq4,1,0")


def test_a_document_must_say_which_level():
    document = samples.skills("a", ["a"]) | {"skills": [{"id": "a", "levels": ["low", "high"]}]}
    with pytest.raises(InvalidError, match="In item q0, name one of a:low and a:high"):
        samples.instrument(document)


def test_responses_hold_categories_and_scores():
    found = outcomes("q;rating;essay;z;n\n1;1;GOOD;\N{MINUS SIGN}1,5;1200\n0;5,0;NA;NA;\n;-;;3;0")
    np.testing.assert_equal(found, [[1, 0, 2, -1.5, 1200], [0, 4, 1, np.nan, np.nan], [np.nan, np.nan, np.nan, 3, 0]])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("9,1,0,0", r'column A \(q\): "9" is not 1, 0'),
        ("1,0,0,0", r"column B \(rating\): .* 0 is not possible .* 1, 2, 3, 4 and 5"),
        ("1,1,-99,0", r"column C \(z\): .* -99 is not possible .* -3 to 3"),
        ("1,1,0,2.5", r"column D \(n\): .* 2.5 is not possible .*whole"),
        ('1,1,0,"1,200"', r"column D \(n\): .*two numbers"),
    ],
)
def test_an_impossible_response_is_named_with_its_cell(row, message):
    with pytest.raises(InvalidError, match=f"class.csv, row 3, {message}"):
        outcomes(f"q,rating,z,n\n1,1,1,1\n{row}")


def test_scores_beside_their_items_are_responses_even_with_a_diagnosis():
    imported = read(items=ITEMS, clinic="diagnosis,rating,z,n\nnone,4,0.5,120\nmild,2,-1.5,340")
    assert (imported.responses, imported.left_out) == ("clinic.csv", [])
