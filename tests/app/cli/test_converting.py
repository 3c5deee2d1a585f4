import json

import pytest

from app.files.blanks import TEMPLATES


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "q.csv").write_text("item,add,author\nq1,1,Ann\nq2,1,Bo\n")
    (tmp_path / "numbers.csv").write_text("item,guess,slip\nq1,0,0.1\nq2,0.2,0.1\n")
    (tmp_path / "marks.csv").write_text("q1,q2\n1,0\n")
    return tmp_path


def test_without_a_target_it_only_previews(command, folder):
    before = set(folder.iterdir())
    printed = command("convert", *sorted(before)).out
    assert all(words in printed for words in ("2 items and 1 skill", "moved in by", "(author)", "marks.csv: responses"))
    assert set(folder.iterdir()) == before


def test_json_says_what_was_noted_and_left_out(command, folder):
    found = command.json("convert", folder)
    assert (found["out"], found["items"], found["responses"]) == (None, 2, str(folder / "marks.csv"))
    assert [set(left) for left in found["left_out"]] == [{"name", "why"}]
    assert (len(found["notes"]), len(found["understood"])) == (1, 2)


def test_through_a_workbook_and_back(command, folder):
    first, book, second = folder / "a.json", folder / "a.xlsx", folder / "b.json"
    command("convert", folder / "q.csv", folder / "numbers.csv", "--as-written", "-o", first)
    command("convert", first, "-o", book)
    command("convert", book, "-o", second)
    assert json.loads(second.read_text()) == json.loads(first.read_text())
    assert "left as it is" in command("convert", book, "-o", book, status=1).err


def test_other_commands_warn_in_one_line(command, folder):
    [warning] = command("check", folder / "q.csv").err.splitlines()
    assert "column C (author)" in warning


@pytest.mark.parametrize("kind", TEMPLATES)
def test_a_template_imports_and_is_never_overwritten(command, tmp_path, kind):
    out = tmp_path / "mine.xlsx"
    command("template", kind, "-o", out)
    assert command("check", out).err == ""
    assert "left as it is" in command("template", kind, "-o", out, status=1).err
