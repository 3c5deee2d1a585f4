import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import InvalidError
from app.files.plates import Well, read_results

WELLS = {f"KT-1-{number}": Well.numbered(number) for number in (1, 2, 3)}


def read(text, wells=WELLS):
    return read_results("run.csv", text.encode(), wells, "round 1")


def test_wells_go_down_columns_and_leave_room_for_controls():
    assert [str(Well.numbered(number)) for number in (1, 8, 9, 94, 95)] == ["A1", "H1", "A2", "F12", "A1 of plate 2"]


@given(st.dictionaries(st.integers(1, 300), st.sampled_from(["positive", "negative", "invalid"]), min_size=1))
def test_results_reach_their_pools_by_plate_and_well(results):
    wells = {f"p{number}": Well.numbered(number) for number in range(1, 301)}
    rows = [f"{wells[f'p{number}'].plate},{wells[f'p{number}'].name},{result}" for number, result in results.items()]
    found = read("\n".join(["Plate,Well,Result", *rows]), wells)
    assert (found.results, found.by_well) == ({f"p{number}": result for number, result in results.items()}, True)


def test_a_reader_s_export():
    found = read(
        "Instrument,7\n\nWell,Well Position,Sample Name,Call\n1,A01,kt-1-1,Not Detected\n13,B01,KT-1-2,POS\n"
        "25,C01,KT-1-3,\n37,D01,,\n95,G12,NTC,Pass\n96,H12,,Detected"
    )
    assert found == ({"KT-1-1": "negative", "KT-1-2": "positive"}, ["NTC in G12: Pass", "H12: Detected"], False)


def test_signs():
    assert list(read("well;result\nA1;+\nB1;-\nC1;Invalid").results.values()) == ["positive", "negative", "invalid"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pool,result\nKT-1-1,pos\nKT-2-1,neg", "row 3, column A.*another round or batch"),
        ("well,result\nD1,pos", "D1 holds no pool"),
        ("well,result\nJ1,pos", "not a well"),
        ("well,result\nA1,pos\nA01,pos", "row 3.*in row 2 too"),
        ("well,result\nA1,Undetermined", "row 2, column B.*not a clear result"),
        ("well,result\nA1,neg\nB1,-", "not a clear result"),
        ("pool,well,result\nKT-1-1,B1,pos", "belongs in A1"),
        ("pool,well,result\nNTC,B1,neg", "holds the pool KT-1-2"),
        ("pool,result\nKT-1-1,", "no pool has a result"),
        ("pool,ct\nKT-1-1,31", "no column for the result"),
    ],
)
def test_a_doubtful_file_is_refused_whole(text, message):
    with pytest.raises(InvalidError, match=message):
        read(text)
