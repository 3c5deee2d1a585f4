import pytest

from app.errors import InvalidError
from app.files.specimens import Listed, read_scanned, read_specimens
from app.files.workbook_writing import workbook_pieces


def read(text):
    return read_specimens("rack.csv", text.encode())


def test_a_lab_export_is_read_as_it_looks():
    text = "Monday\n\nRack;Position;Sample ID;Risk;Bay\nR1;A01;0012;2%;x\nR1;B01;012;0,05;\nR1;C01;NO TUBE;;\n;;7;;"
    assert read(text) == [Listed("0012", 0.02, "R1 A01"), Listed("012", 0.05, "R1 B01"), Listed("7")]


def test_a_heading_can_say_that_risks_are_percentages():
    assert [one.risk for one in read("Barcode,Risk (%)\na,0.5\nb,2\nc,3%")] == [0.005, 0.02, 0.03]


def test_a_workbook_keeps_zeros_and_is_refused_where_percentages_are_unclear():
    def workbook(heading):
        return b"".join(workbook_pieces([["Specimen", heading], ["007", 0.02]]))

    assert read_specimens("a.xlsx", workbook("Risk")) == [Listed("007", 0.02)]
    with pytest.raises(InvalidError, match="percentages or fractions"):
        read_specimens("a.xlsx", workbook("Risk %"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id\na\nb\na", r"a \(rows 2 and 4\)"),
        ("id,risk\na,2", "row 2, column B.*not a probability"),
        ("id,risk\na,0", "nothing to test"),
        ("id,risk\n,2%", "row 2.*no specimen id"),
        ("id\n1.23457E+11", "rounded"),
        ("id\na\nTotal", "row 3.*a summary"),
        ("id\nNO READ", "could not read"),
        ("S001\nS002", "no header. Add a first row that says Specimen"),
        ("name,risk\na,2%", "no column for the specimen id"),
    ],
)
def test_faults_are_named_with_their_place(text, message):
    with pytest.raises(InvalidError, match=message):
        read(text)


def test_scans():
    assert read_scanned("001\r\n\r\n 002 \r\n") == [Listed("001"), Listed("002")]
    with pytest.raises(InvalidError, match=r"001 \(lines 1 and 3\)"):
        read_scanned("001\n002\n001")
    with pytest.raises(InvalidError, match="Line 2"):
        read_scanned("001\n002\t2%")
