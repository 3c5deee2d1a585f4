import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from app.errors import InvalidError
from app.files.responses import read_responses


def read(text, items=("q1", "q2", "q3")):
    return read_responses("class.csv", text.encode(), items)


def test_columns_are_matched_by_name():
    recorded = read("Results for,q1\nQ3,Student ID,q 1,q2\n1,007,0,NA\nTRUE,008,1.0,0")
    assert recorded.subjects == ["007", "008"]
    assert_array_equal(recorded.outcomes, [[0, nan, 1], [1, 0, 1]])
    assert recorded.warnings == []


@pytest.mark.parametrize(
    ("text", "subjects"),
    [
        ("q1\n1\n\n0", ["1", "2"]),
        (",q1\nAnn,1\nBo,0", ["Ann", "Bo"]),
        (",name,q1\n0,Ann,1\n1,,0", ["Ann", "row 3"]),
        ("name,id,q1\nAnn,s1,1\nAnn,s2,0", ["s1", "s2"]),
    ],
)
def test_subjects(text, subjects):
    assert read(text).subjects == subjects


def test_an_item_may_be_called_name():
    assert read("name,age\n1,0", ["name", "age"]).subjects == ["1"]


def test_the_exact_spelling_decides_between_similar_items():
    assert_array_equal(read("A,b\n1,0", ["a", "A", "b"]).outcomes, [[nan, 1, 0]])


def test_empty_people_are_counted_and_keep_their_numbers():
    recorded = read("q1,q2,q3\n1,0,1\n,,\nNA,.,-\n0,0,1")
    assert recorded.subjects == ["1", "4"]
    assert recorded.warnings == ["Left out 2 rows with no response."]


def test_whatever_is_not_used_is_named():
    recorded = read("id,q1,q2,q9\na,1,0,1\n,,,\nb,,,1\na,0,0,7")
    assert_array_equal(recorded.outcomes, [[1, 0, nan], [0, 0, nan]])
    assert recorded.warnings == [
        "Left out 1 row with no response.",
        "Items with no column, taken as not administered: q3.",
        "Columns that match no item, ignored: q9.",
        "Subjects with several rows, each kept: a.",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,0", "q1, q2 and q3"),
        ("id,q1,q2\na,1,0\nb,1,9", r'row 3, column C \(q2\): "9"'),
        ("q1,q2\n1,x", "row 2, column B .*right or wrong"),
        ("q1,q2,Q1\n1,0,1", "columns A and C"),
        ("id,q1\na,NA", "no response"),
        ("item,Ann,Bo\nq1,1,0\nq2,1,1\nq3,0,0", "Swap the rows and columns"),
    ],
)
def test_faults(text, message):
    with pytest.raises(InvalidError, match=rf"class\.csv.*{message}"):
        read(text)
