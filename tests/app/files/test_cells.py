import pytest

from app.files import cells


@pytest.mark.parametrize("text", ["0.3", ".3", "0,3", "30%", "30,0\xa0%", "9/30", "9 / 30", "3E-01"])
def test_spellings_of_a_probability(text):
    assert cells.probability(text) == 0.3


@pytest.mark.parametrize("text", ["9/7", "0/0", "30", "-0.1", "101%", "%", "inf", "1e999", "0.1.2", "low"])
def test_what_is_no_probability(text):
    with pytest.raises(cells.CellError, match="not a probability"):
        cells.probability(text)


@pytest.mark.parametrize("text", ["2024-09-30", "30-Sep"])
def test_a_fraction_turned_into_a_date_is_explained(text):
    with pytest.raises(cells.CellError, match="date"):
        cells.probability(text)


@pytest.mark.parametrize(
    ("text", "kept_off", "written"),
    [("0/30", 0.0001, 0), ("0%", 0.0001, 0), ("1.0", 0.9999, 1), ("0.00001", 0.00001, 0.00001)],
)
def test_only_exact_certainty_is_moved(text, kept_off, written):
    assert cells.probability(text) == kept_off
    assert cells.probability(text, as_written=True) == written


@pytest.mark.parametrize(
    ("texts", "value"),
    [
        (["1", "1.0", "1,00", "TRUE", "Yes", "x"], True),
        (["0", "0.0", "False", "NO"], False),
        (["", "NA", "n/a", ".", "-"], None),
    ],
)
def test_flags(texts, value):
    assert {cells.flag(text) for text in texts} == {value}


def test_names_match_across_case_and_spacing_but_keep_their_numbers_apart():
    assert cells.key("Item\xa01") == cells.key("ITEM_1") == cells.key("item1")
    assert cells.key("cafe\u0301") == cells.key("Café")
    assert cells.key("q1_1") != cells.key("q11")
