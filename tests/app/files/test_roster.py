import csv
import io

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from app.errors import InvalidError
from app.files.roster import read_roster

TWO = [("Ana Ruiz", "007"), ("Ben Cole", "008")]


def people(text, **options):
    return [person[:2] for person in read_roster("class.csv", text.encode(), **options).people]


@pytest.mark.parametrize(
    "text",
    [
        "Name,ID\nAna Ruiz,007\nBen Cole,008",
        "Class 6B\nTerm 2,\n\nNo.;Surname;Forename;UPN;DOB\n1;Ruiz;Ana;007;x\n\n2;Cole;Ben;008;y\nTotal: 2",
        'Student,ID,SIS User ID,Section\n  Points Possible,,,\n"Ruiz, Ana",1,007,B\n"Cole, Ben",2,008,B',
        "First name,Last name,ID number,Username,Note,Note,\nAna,Ruiz,,007,a,b,c\nBen,Cole,,008,,,",
        "Name;Vorname;Matrikelnummer\nRuiz;Ana;007\nCole;Ben;008",
        'Name,Surname,Student #\nAna,Ruiz,\'007\nName,Surname,Student #\nBen,Cole,="008"',
        "Student's name,Surname,Parent name,Student_Number\nAna Ruiz,Ruiz,X,007\nBen Cole,Cole,Y,008",
        "007\tAna\tRuiz\n008\tBen\tCole",
        "Ruiz, Ana, 007\nCole, Ben, 008",
    ],
)
def test_exports_of_every_layout_give_the_same_people(text):
    assert people(text) == TWO


def test_one_column():
    assert people("Name\nRuiz, Ana\nCole, Jr., Ben\nNa") == [("Ana Ruiz", None), ("Ben Cole Jr.", None), ("Na", None)]
    assert people('Name,\n"Ruiz, Ana",') == [("Ana Ruiz", None)]
    assert people("ID\n007\nfox") == [(None, "007"), (None, "fox")]
    assert people("007\nS8") == [(None, "007"), (None, "S8")]


def test_typed_lines_may_differ():
    typed = "1. Ana Ruiz, 007\nCole, Ben\n\nS9\nStudent 4"
    assert people(typed, typed=True) == [("Ana Ruiz", "007"), ("Ben Cole", None), (None, "S9"), ("Student 4", None)]


def test_a_workbook_with_a_cover_sheet():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        book.add_worksheet("Cover").write(0, 0, "Class list")
        sheet = book.add_worksheet("6B")
        for row, cells in enumerate([["Pupil name", "ID", "Extra time (%)", "Email"], ["Ana", 7, 0.25, "a@b"]], 3):
            sheet.write_row(row, 1, cells)
    roster = read_roster("class.xlsx", content.getvalue())
    assert roster.people == [("Ana", "7", 25)]
    assert 'Not kept: "Email".' in roster.understood
    assert 'Only the sheet "6B" was read, and not "Cover".' in roster.understood


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Name,ID\nRuiz, Ana,007", "row 2, column C"),
        ("Name,ID\nAna,1.23E+11", "rounded this id"),
        ("Name,Extra time\nAna,1.5", "such as 25%"),
        ("Name,ID\n", "no names or ids"),
        ("Who,Mail\nAna,ana@example.org", "add a header"),
        ("Class list\nAna,007", "add a header"),
        ("Name\n" + "x" * 201, "longer than 200"),
        (" ", "empty"),
    ],
)
def test_what_is_unclear_is_refused(text, cause):
    with pytest.raises(InvalidError, match=cause):
        people(text)


words = st.from_regex(r"[B-DÁ李][a-zé'\"-]{2,6}x", fullmatch=True)


@given(st.lists(st.tuples(words, words), min_size=1, max_size=5), st.sampled_from(",;\t"), st.permutations(range(4)))
def test_columns_in_any_order(names, separator, order):
    rows = [("First name", "Last name", "ID", "Notes")] + [(*name, f"0{n}", "a, b; c") for n, name in enumerate(names)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([row[place] for place in order] for row in rows)
    assert people(text.getvalue()) == [(" ".join(name), f"0{n}") for n, name in enumerate(names)]
