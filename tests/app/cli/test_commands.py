import json

import pytest

from tests import samples

TABLE = "item,a,b,guess,slip\nq0,1,0,0.1,0.1\nq1,0,1,0.1,0.1\nq2,1,1,0,0.1\n"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "items.csv").write_text(TABLE)
    return tmp_path / "items.csv"


def test_check_and_convert(command, table, tmp_path):
    out = tmp_path / "out.json"
    command("convert", table, "-o", out)
    assert json.loads(out.read_text())["items"][2]["guess"] == 0.0001
    found = command.json("check", out)
    assert (found["states"], found["items"], found["warnings"]) == (4, 3, [])
    assert found == command.json("check", table)
    assert "exactly 0 or 1" in command("check", table, "--as-written").out


def test_next_gives_the_view_of_the_api(command, table, sitting_of, tmp_path):
    command("convert", table, "-o", tmp_path / "out.json")
    sitting = sitting_of(json.loads((tmp_path / "out.json").read_text()), strategy={"select": "random"}, seed=5)
    sitting.post("responses", item="q0", outcome=1)
    view = command.json("next", table, "q0=1", "--select", "random", "--seed", 5)
    assert view == {field: sitting.view[field] for field in view}


def test_next_for_people(command):
    assert "Give eB next." in command("next", samples.DIAMOND).out
    assert "In state A." in command("next", samples.DIAMOND, "eB=0").out


def test_simulate_repeats_with_its_seed(command):
    first, again, other = (command.json("simulate", samples.FRACTIONS, "-n", 300, "--seed", seed) for seed in (1, 1, 2))
    assert first["mean_items"] == again["mean_items"] != other["mean_items"]
    assert first["accuracy"] > 0.93


def test_replay_matches_columns_by_name(command, table, tmp_path):
    (tmp_path / "answers.csv").write_text("Name,Q2,Q1,Q0\nfirst,1,1,1\nnobody,,,\nlast,0,0,1\n")
    found = command.json("replay", table, tmp_path / "answers.csv")
    assert [(result["subject"], result["decision"]["state"]) for result in found["results"]] == [
        ("first", ["a", "b"]),
        ("last", ["a"]),
    ]
    assert (found["subjects"], found["agreement"], len(found["warnings"])) == (2, 1, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "missing.csv"], "missing.csv: No such file"),
        (["next", "TABLE", "q0"], "Write ITEM=1"),
        (["next", "TABLE", "q9=1"], "no item 'q9'"),
        (["next", "TABLE", "q0=1", "q0=0"], "already has a response"),
        (["next", "TABLE", "--select", "best"], "no rule 'best'"),
        (["simulate", "TABLE", "--stop-probability", "95"], "stop.probability"),
        (["convert", "TABLE", "-o", "TABLE"], "left as it is"),
        (["serve", "--port", "0", "--public-url", "example.org"], "needs a scheme"),
    ],
)
def test_bad_input_is_a_message(command, table, monkeypatch, arguments, message):
    monkeypatch.setenv("ASCERTAIN_PUBLIC_URL", "")
    result = command(*(table if argument == "TABLE" else argument for argument in arguments), status=1)
    assert message in result.err


@pytest.mark.parametrize(
    ("bank", "length", "accuracy"), [("K5_J300", 10.4, 0.966), ("K8_J500", 16.9, 0.974), ("K12_J500", 27.8, 0.94)]
)
def test_gdi_gives_the_lengths_of_cdcatr(command, data, bank, length, accuracy):
    folder, options = data / "banks" / bank, ["--select", "gdi", "--stop-probability", 0.95, "--max-items", 60]
    found = command.json("replay", folder / "items.csv", folder / "responses.csv", *options)
    assert found["mean_items"] == pytest.approx(length, rel=0.03)
    assert found["agreement"] == pytest.approx(accuracy, abs=0.01)


def test_the_fraction_subtraction_items_tell_58_profiles_apart(command, data):
    assert command.json("check", data / "skills/fraction_subtraction/dina_items.csv")["states"] == 58
