import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import InvalidError
from app.files.cells import key
from app.files.sheets.reading import read_tables


def read(text, **options):
    return read_tables({"forms/Sums.csv": text.encode()}, "Sums", **options).document


@pytest.mark.parametrize(
    "text",
    [
        "item,add,carry,guess,slip,cost\nq1,1,0,0.1,0.2,\nq2,1,1,0.25,0.05,1.125",
        "Sums\n\nITEM;add;carry;Guess;Slip;Cost\nq1;x;;10%;6/30\nq2;yes;TRUE;0,25;0,05;1,125",
        ",slip,item,add,Notes,carry,cost,guess\n0,.2,q1,1.0,too easy?,-,,.1\n1,.05,q2,1,,1,1.125,.25",
    ],
)
def test_document(text):
    assert read(text) == {
        "format": 1,
        "kind": "skills",
        "title": "Sums",
        "skills": [{"id": "add"}, {"id": "carry"}],
        "items": [
            {"id": "q1", "skills": ["add"], "guess": 0.1, "slip": 0.2},
            {"id": "q2", "skills": ["add", "carry"], "guess": 0.25, "slip": 0.05, "cost": 1.125},
        ],
    }


def test_notes_can_be_a_skill():
    assert read("item,notes,guess,slip\nq1,1,.1,.1")["skills"] == [{"id": "notes"}]


@pytest.mark.parametrize(("as_written", "numbers"), [(False, (0.0001, 0.9999)), (True, (0, 1))])
def test_certainty(as_written, numbers):
    [item] = read("item,add,guess,slip\nq1,1,0,1", as_written=as_written)["items"]
    assert (item["guess"], item["slip"]) == numbers


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,guess,slip\nq1,.1,.1", "no item with a skill"),
        ("item,add\nq1,1\nQ1,0", "row 3, .*row 2 has the same item"),
        ("item,add\nq1,1\nTotal,1", "Total. is not an item"),
        ("item,add,guess,slip\nq1,1,9/7,.1", 'row 2, column C .*"9/7"'),
        ("item,add,guess,slip\nq1,9,.1,.1\nq2,1,.1,.1", 'row 2, column B .*"9"'),
        ("item,add,guess,slip\n,1,.1,.1", "row 2, column A .*no name"),
        ("item;add;guess;slip;cost\nq1;1;0,1;0,1;1.200", "column E .*1200 or 1,200"),
        ("item;add;guess;slip;cost\nq1;1;0.1;0.1;1,200", r"column E .*1200 or 1\.200"),
        ("item,add,guess,slip,cost\nq1,1,.1,.1,$3", "column E .*not a number"),
    ],
)
def test_faults(text, message):
    with pytest.raises(InvalidError, match=rf"Sums\.csv.*{message}"):
        read(text)


chances = st.floats(0, 1, exclude_min=True, exclude_max=True)
items = st.fixed_dictionaries(
    {
        "id": st.text('aZ9éß€,;|"', min_size=1, max_size=8).map("q{}".format),
        "skills": st.sampled_from([[], ["add"], ["décimal"], ["add", "décimal"]]),
        "guess": chances,
        "slip": chances,
    }
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    items=st.lists(items, min_size=1, max_size=5, unique_by=lambda item: key(item["id"])),
    separator=st.sampled_from(",;\t|"),
    point=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_a_written_table_reads_back(items, separator, point, encoding):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator)
    writer.writerow(["item", "add", "décimal", "guess", "slip"])
    for item in items:
        flags = [int(skill in item["skills"]) for skill in ("add", "décimal")]
        writer.writerow([item["id"], *flags, *(repr(item[key]).replace(".", point) for key in ("guess", "slip"))])
    assert read_tables({"t.csv": file.getvalue().encode(encoding)}, "T").document["items"] == items
