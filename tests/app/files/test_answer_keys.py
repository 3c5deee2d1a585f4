"""Keys that could be read in two ways are never read in the wrong one."""

import pytest

from app.files.export import as_workbook
from app.instruments.reading import import_files
from tests import samples


@pytest.mark.parametrize(
    ("rows", "keys"),
    [
        (["Rome,Paris,Oslo,Bern,0", "Paris,Rome,Oslo,Bern,1"], [None, None]),
        (["O,A,B,AB,AB", "O,A,B,AB,B"], ["d", "c"]),
        (["O,A,B,AB,B"], [None]),
        (["O,A,B,AB,B", "w,x,y,z,C"], ["b", "c"]),
        (["3.0,4.0,2.0,1.0,3"], [None]),
        (["$2,$3,$1,$4,2"], [None]),
    ],
)
def test_an_ambiguous_key_is_settled_by_the_other_rows_or_left_out(rows, keys):
    lines = ["item,question,A,B,C,D,key", *(f"q{number},Which is it?,{row}" for number, row in enumerate(rows))]
    table = "\n".join([*lines, "easy,What is 1 + 1?,,,,,2"]).encode()
    instrument, _ = import_files("quiz.csv", {"quiz.csv": table})
    found = (instrument.items.get(f"q{number}") for number in range(len(rows)))
    assert [item and item.question and item.question.key for item in found] == keys


def test_choices_that_are_letters_survive_an_export():
    choices = [{"id": name, "text": text} for name, text in zip("abc", "BCA", strict=True)]
    document = samples.skills("a", ["a"], question={"type": "choice", "text": "Which?", "choices": choices, "key": "b"})
    instrument, _ = import_files("out.xlsx", {"out.xlsx": as_workbook(document)})
    assert instrument.items["q0"].question.key == "b"


def test_a_right_answer_beside_wrong_ones_is_a_choice():
    table = b"Question,Correct answer,Wrong answer 1,Wrong answer 2\nWhat is 1 + 1?,2,3,1\n"
    [item] = import_files("quiz.csv", {"quiz.csv": table})[0].items.values()
    assert ([choice.text for choice in item.question.choices], item.question.key) == (["1", "2", "3"], "b")
