"""From a Q-matrix and responses to an instrument, and to a table of people."""

import csv

import numpy as np
import pytest


@pytest.fixture
def files(tmp_path):
    q_matrix, responses = tmp_path / "q.csv", tmp_path / "responses.csv"
    q_matrix.write_text("item,a,b\n" + "".join(f"q{item},{1 - item % 2},{item % 2}\n" for item in range(8)))
    generator = np.random.default_rng(0)
    right = np.tile(generator.random((200, 2)) < 0.5, 4) ^ (generator.random((200, 8)) < 0.1)
    rows = [["id", *(f"q{item}" for item in range(8))], ["=1+1", *[1, 0] * 4]]
    rows += [[f"p{person}", *row] for person, row in enumerate(right.astype(int))]
    responses.write_text("\n".join(",".join(map(str, row)) for row in rows))
    return q_matrix, responses


def first_row(path):
    return next(csv.DictReader(path.read_text().splitlines()))


def test_calibrating_lifts_the_mark_of_an_uncalibrated_instrument(command, files, tmp_path):
    out, people = tmp_path / "out.json", tmp_path / "people.csv"
    found = command.json("calibrate", *files, "--model", "gdina", "--monotone", "-o", out, "--people", people)
    assert (found["converged"], found["subjects"], found["parameters"]) == (True, 201, 19)
    row = first_row(people)
    assert (row["subject"], row["items"], row["decision"]) == ("'=1+1", "8", "a")
    assert float(row["P(b)"]) < 0.01 < 0.99 < float(row["P(a)"])
    for name, *more in [("simulate", "-n", 5), ("replay", files[1])]:
        assert [command.json(name, path, *more)["calibrated"] for path in (files[0], out)] == [False, True]
        assert ["uncalibrated" in command(name, path, *more).out for path in (files[0], out)] == [True, False]


def test_the_report_for_people(command, files, tmp_path):
    printed = command("calibrate", *files, "-o", tmp_path / "out.json", "--anchor", "q0").out
    assert all(words in printed for words in ("Log-likelihood", "anchor", "Prevalence", "default parameters", "Wrote"))


def test_replay_lists_the_items_given(command, files, tmp_path):
    command("replay", *files, "--people", tmp_path / "people.csv")
    row = first_row(tmp_path / "people.csv")
    assert len(set(row["given"].split("; "))) == int(row["items"]) < 8
    assert (row["subject"], row["decision"]) == ("'=1+1", "a")


def test_no_input_is_written_over(command, files, tmp_path):
    before = [file.read_text() for file in files]
    assert "left as it is" in command("calibrate", *files, "-o", files[0], status=1).err
    for file in files:
        assert "left as it is" in command("replay", *files, "--people", file, status=1).err
    assert "no folder" in command("calibrate", *files, "-o", tmp_path / "none" / "out.json", status=1).err
    assert [file.read_text() for file in files] == before


def test_categories_and_scores_go_from_tables_to_a_replay(command, tmp_path):
    q_matrix, responses, out = tmp_path / "q.csv", tmp_path / "responses.csv", tmp_path / "out.json"
    q_matrix.write_text("item,a,categories,min,max,better\nq,1,,,,\nrating,1,1 to 5,,,\ntime,1,,0,300,lower\n")
    generator = np.random.default_rng(0)
    has = generator.random(300) < 0.5
    columns = (
        has ^ (generator.random(300) < 0.1),
        1 + generator.binomial(4, 0.3 + 0.5 * has),
        generator.normal(150 - 60 * has, 20),
    )
    np.savetxt(responses, np.transpose(columns), "%.4g", ",", header="q,rating,time", comments="")
    _, rating, time = command.json("calibrate", q_matrix, responses, "-o", out)["items"]
    assert rating["graded"]["sides"][1]["chances"][4]["value"] == pytest.approx(0.8**4, abs=0.1)
    assert [side["mean"]["value"] for side in time["graded"]["sides"]] == pytest.approx([150, 90], abs=5)
    assert command.json("replay", out, responses)["agreement"] > 0.95
