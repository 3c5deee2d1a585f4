import csv
import io
import zipfile

import pytest
from python_calamine import CalamineWorkbook

from app.calibration import fitting
from app.calibration.results import Options
from app.files.responses import read_responses
from app.groups.tables import Subject
from app.items import exports
from app.reports import results


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(results, "AT_A_TIME", 2)


def rows(client, path):
    return list(csv.DictReader(client.get(path).raise_for_status().content.decode("utf-8-sig").splitlines()))


def test_results_have_every_attempt_and_every_student(whole_test_for):
    group = whole_test_for(3, attempts=2)
    for seat, outcomes in [(0, 0), (0, {"a"}), (1, [1, 1])]:
        group.take(seat, outcomes)
    table = rows(group.teacher, f"{group.page}/results.csv")
    assert [[row[name] for name in ("id", "attempt", "counts", "status", "items", "a", "b")] for row in table] == [
        ["0001", "1", "no", "closed", "8", "0", "0"],
        ["0001", "2", "yes", "closed", "8", "1", "0"],
        ["0002", "1", "no", "in_progress", "2", "", ""],
        ["0003", "", "no", "not_started", "", "", ""],
    ]
    assert table == rows(group.api, f"/api/v1{group.page}/results.csv")
    general = rows(group.api, f"/api/v1/instruments/{group.assignment.instrument_id}/results.csv")
    assert [(row["result"], row["P(a)"]) for row in general] == [(row["result"], row["P(a)"]) for row in table[:3]]
    assert [row["external_id"] for row in general] == ["0001", "0001", "0002"]


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_responses_can_be_calibrated_from(whole_test_for, kind):
    group = whole_test_for(4)
    for seat, outcomes in enumerate([0, 1, {"a"}, [1, 0]]):
        group.take(seat, outcomes)
    content = group.teacher.get(f"{group.page}/responses.{kind}").content
    recorded = read_responses(f"responses.{kind}", content, list(group.instrument.items))
    assert recorded.subjects == ["0001", "0002", "0003", "0004"]
    assert recorded.outcomes[:, :2].tolist() == [[0, 0], [1, 1], [1, 0], [1, 0]]
    assert fitting.calibrate(group.instrument, recorded, Options()).calibration.subjects == 4


@pytest.mark.parametrize("name", ["=1+1", "<b>x</b>", "<r><b>x</r>"])
def test_a_name_stays_text_in_both_formats(class_of, name):
    group = class_of(1)
    with group.transaction() as db:
        db.get_one(Subject, group.seats[0].subject_id).name = name
    group.take(0, 1)
    for table in ("results", "responses"):
        assert rows(group.teacher, f"{group.page}/{table}.csv")[0]["name"] == name.replace("=", "'=")
        content = group.teacher.get(f"{group.page}/{table}.xlsx").content
        sheet = (
            CalamineWorkbook.from_filelike(io.BytesIO(content))
            .get_sheet_by_index(0, load_merged_cells=False)
            .to_python()
        )
        assert sheet[1][:3] == ["0001", name, 1]
        assert b"<f>" not in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")


def test_no_connection_is_held_between_rows(app, class_of):
    group, database = class_of(5), app.state.database
    with group.transaction() as db:
        assigned = group.assigned(db)
    assert [database.engine.pool.checkedout() for _ in exports.table(database, assigned, "results")] == [0] * 6
