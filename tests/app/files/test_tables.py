import io
import zipfile

import pytest
import xlsxwriter

from app.errors import InvalidError
from app.files import grid, workbooks
from app.files.cells import flag
from app.files.tables import read_table

CLEAN = {"name": ["Ann", "Bo"], "score": ["1", "0.5"]}
ROWS = [["name", "score"], ["Ann", 1], ["Bo", 0.5]]


def read(content, name="t.csv"):
    return read_table(name, content, required=["name", "score"])


def contents(table):
    return {key: list(column.cells) for key, column in table.columns.items()}


def workbook(sheets, corner=(0, 0), hidden=()):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows, corner[0]):
                sheet.write_row(number, corner[1], row)
            if title in hidden:
                sheet.hide()
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "name;score\r\nAnn;1\r\nBo;0.5",
        "name\tscore\rAnn\t1\rBo\t0.5\r",
        "name | score\nAnn | 1\nBo | 0.5\n",
        "sep=:\nname:score\nAnn:1\nBo:0.5\n",
        '"name";"score"\n"Ann";"1"\n"Bo";"0.5"\n',
        "Class 4, spring, by name\nScore\n\n NAME ;Score\nAnn;1\n;\n  \nBo;0.5\n\n",
        ",name,,score,\n,Ann,,1\n,Bo,,0.5,,,\n",
    ],
)
def test_ways_of_saving_one_table(text):
    assert contents(read(text.encode())) == CLEAN


def test_short_rows_end_in_empty_cells():
    assert contents(read(b"name,score\nAnn\nBo,1"))["score"] == ["", "1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "is empty"),
        ("a,b\n1,2", "no header.*name and score"),
        ("Marks\nname,points\nAnn,1", 'row 2: .*no column for score.*"points"'),
        ("name,score\n", "nothing under the header"),
        ("name,score,Score\nAnn,1,1", "columns B and C"),
        ("name,score\nAnn,1\nBo,0,5", 'row 3, column C: "5" is in a column with no heading'),
        ('name,score\nAnn,1\n"Bo,1\nCy,0', "row 3: .*quotation"),
    ],
)
def test_faults(text, message):
    with pytest.raises(InvalidError, match=rf"t\.csv.*{message}"):
        read(text.encode())


@pytest.mark.parametrize(
    ("content", "place"),
    [
        (b'sep=,\nMarks\n\nname,score\n"Ann\nLee",1\nBo,0.5', "t, row 5, column B"),
        (workbook({"Marks": ROWS}, corner=(2, 25)), 't, sheet "Marks", row 5, column AA'),
    ],
    ids=["text", "workbook"],
)
def test_places_are_those_that_a_spreadsheet_shows(content, place):
    table = read(content, "t")
    with pytest.raises(InvalidError, match=rf"{place} \(score\)"):
        table.read(table.columns["score"], flag)


def test_the_first_visible_sheet_with_the_header_is_read():
    other = [["name", "score"], ["Cy", 0]]
    sheets = {"About": [["name"], ["Quiz"]], "Empty": [], "Old": other, "Marks": ROWS, "Later": other}
    assert contents(read(workbook(sheets, hidden=["Old"]), "t.xlsx")) == CLEAN


def test_text_under_a_workbook_extension():
    assert contents(read(b"name\tscore\nAnn\t1\nBo\t0.5", "t.xls")) == CLEAN


def test_opendocument():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in ROWS)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Marks">{rows}</table:table>')
    assert contents(read(file.getvalue(), "t.ods")) == CLEAN


@pytest.mark.parametrize("content", [workbook({"Marks": ROWS})[:900], b"\xd0\xcf\x11\xe0 cut"], ids=["xlsx", "xls"])
def test_damaged_workbooks(content):
    with pytest.raises(InvalidError, match="cannot be read as a workbook"):
        read(content)


def test_a_cell_far_from_the_rest_is_refused():
    with pytest.raises(InvalidError, match="larger than the limit"):
        read(workbook({"Marks": ROWS}, corner=(900_000, 90)))


def test_limit_on_cells_of_text(monkeypatch):
    monkeypatch.setattr(grid, "MAX_CELLS", 5)
    with pytest.raises(InvalidError, match="5 cells"):
        read(b"name,score\nAnn,1\nBo,0")


def test_limit_on_unpacked_size(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InvalidError, match="unpacks to more"):
        read(workbook({"Marks": ROWS}))
