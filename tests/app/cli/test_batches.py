import json

import pytest

from tests.samples import BATCH, FRACTIONS, batch


def test_check_and_convert(command, file_of, tmp_path):
    found = command.json("check", file_of(batch(4, max_pool=2)))
    assert (found["states"], found["items"], found["warnings"]) == (16, 10, [])
    assert "prior of exactly 0 or 1" in command("check", file_of(batch(2, prior=0))).out
    assert command.json("check", file_of(batch(1536)))["states"] is None
    assert "32 specimens" in command("convert", BATCH, "-o", tmp_path / "out.json").out
    assert json.loads((tmp_path / "out.json").read_text("utf-8")) == json.loads(BATCH.read_text("utf-8"))


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (batch(1537), "1536"),
        (batch(sensitivity=0.5, specificity=0.5), "no better than chance"),
        (batch() | {"specimens": [{"id": "a,b", "prior": 0.1}]}, "comma"),
        (batch() | {"specimens": [{"id": "a", "prior": 0.1}] * 2}, "Duplicate specimen id"),
        (batch() | {"strategy": {"select": "gdi"}}, "does not suit"),
        (batch() | {"strategy": {"select": "optimal"}}, "up to 10 specimens"),
        (batch() | {"strategy": {"stop": {"settled": 0.9}}}, "A batch has no settled"),
        (batch() | {"strategy": {"stop": {"probability": 0.4}}}, "over 0.5"),
    ],
)
def test_a_bad_document_is_refused(command, file_of, document, cause):
    assert cause in command("check", file_of(document), status=1).err


def test_next_gives_the_view_of_the_api(command, file_of, sitting_of):
    lab, told = sitting_of(batch(24)), []
    while not lab.view["done"]:
        pool = lab.view["next"][-1]["item"]
        lab.post("responses", item=pool, outcome=int("s5" in pool))
        told.append(f"{','.join(reversed(pool))}={int('s5' in pool)}")
        view = command.json("next", file_of(batch(24)), *told)
        assert view == {name: lab.view[name] for name in view}
    assert "1 positive, 23 negative" in command("next", file_of(batch(24)), *told).out


def test_one_threshold_leaves_the_other(command, file_of):
    path = file_of(batch(4))
    stop = command.json("next", path, "--stop-probability", 0.99)["strategy"]["stop"]
    assert (stop["probability"], stop["miss"]) == (0.99, 0.025)
    stop = command.json("next", path, "--stop-miss", 0.1, "--max-rounds", 3)["strategy"]["stop"]
    assert (stop["probability"], stop["miss"], stop["max_rounds"]) == (0.95, 0.1, 3)


def test_the_constraints_reach_the_engine(command, file_of):
    assert len(command.json("next", BATCH, "--pools-a-round", 1)["next"]) == 1
    path, told = file_of(batch(2, prior=0.3)), ["s1,s2=1", "s1,s2=1", "s2=0", "s2=0"]
    assert command.json("next", path, *told)["calls"]["s1"] == "positive"
    assert command.json("next", path, *told, "--confirm")["calls"]["s1"] == "unresolved"
    once = command.json("next", path, "--max-aliquots", 1)["next"]
    assert sorted(ranked["item"] for ranked in once) == [["s1"], ["s2"]]


def test_simulate(command, file_of):
    path = file_of(batch(8, prior=0.05, sensitivity=1, specificity=1))
    found = command.json("simulate", path, "-n", 250, "--prevalence-times", 2)
    assert (found["accuracy"], found["sensitivity"], found["specificity"], found["unresolved"]) == (1, 1, 1, 0)
    assert (found["specimens"], found["positives"]) == (2000, 200)
    assert found["mean_items"] / 8 == found["assays_a_person"] < found["dorfman"]["assays_a_person"]
    assert "no case" in command("simulate", path, "-n", 1, "--prevalence-times", 0).out


def test_solve(command, file_of):
    found = command.json("solve", file_of(batch(2, prior=0.1, sensitivity=1, specificity=1)))
    # Both together; if positive, one alone; if that is positive too, the other.
    assert (found["first"], found["risk"]) == (["s1", "s2"], pytest.approx(1 + 0.19 + 0.1))
    assert "200 assays" in found["notes"][0]
    assert command.json("next", file_of(batch(2)), "--select", "optimal")["next"][0]["item"] == ["s1", "s2"]


def test_what_does_not_suit_is_refused(command, tmp_path):
    for arguments in [
        ("replay", BATCH, BATCH),
        ("study", BATCH),
        ("calibrate", BATCH, BATCH, "-o", tmp_path / "out.json"),
        ("convert", BATCH, "-o", tmp_path / "out.xlsx"),
        ("next", FRACTIONS, "--confirm"),
        ("simulate", FRACTIONS, "--prevalence-times", 2),
    ]:
        assert "batch of specimens" in command(*arguments, status=1).err
