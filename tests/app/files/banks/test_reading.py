import io
import subprocess
import sys
import zipfile

import pytest

from app.errors import InvalidError
from app.files.banks import packages
from app.files.banks.reading import looks_like_bank

AIKEN = "Which?\r\nA. one\r\nB) two\r\nANSWER: B\r\n"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def skill_names(imported):
    return [skill.get("name", skill["id"]) for skill in imported.document["skills"]]


def in_categories(paths):
    return {"a.gift": "".join(f"$CATEGORY: $course$/top/{path}\n\nQ {{T}}\n\n" for path in paths)}


@pytest.mark.parametrize(
    ("text", "bank"),
    [("Q {T}", True), (AIKEN, True), ("item,skill\nq1,{a}", False), ("item\ttext\nq1\tIs {} empty?", False)],
)
def test_a_text_file_may_be_a_table(text, bank):
    assert looks_like_bank("a.TXT", text.encode()) is bank


def test_aiken(read):
    imported = read({"a.txt": AIKEN + "Unfinished?\nA. one"})
    assert [item["question"]["key"] for item in imported.document["items"]] == ["b"]
    assert [left.name for left in imported.left_out] == ["Unfinished?"]


def test_skills_come_from_tags_else_categories(read):
    assert skill_names(read({"a.gift": "$CATEGORY: C\n// [tag:x] [tag:y z]\nQ {T}\n\nR {T}"})) == ["x", "y z", "C"]
    assert skill_names(read(in_categories(["A/Easy", "B/Easy", "B/km//h"]))) == ["A / Easy", "B / Easy", "km/h"]


def test_too_many_skills_fall_back(read):
    imported = read(in_categories(f"Course/{'AB'[number % 2]}/{number}" for number in range(21)))
    assert skill_names(imported) == ["A", "B"]
    assert "21 skills" in imported.notes[0]
    assert skill_names(read(in_categories(range(21)))) == ["General"]


def test_a_package_brings_its_images(read):
    members = {
        "banks/a.gift": '[html]<img src\\="../pictures/a.gif"> {T}',
        "pictures/a.gif": b"GIF89a",
        "other/a.gif": b"GIF87a",
        "__MACOSX/._a.xml": b"\0",
        "inner.zip": b"",
    }
    imported = read({"a.zip": zipped(members)})
    assert imported.document["items"][0]["question"]["images"] == {"image-1.gif": "data:image/gif;base64,R0lGODlh"}
    assert [left.name for left in imported.left_out] == ["a.zip/inner.zip"]


@pytest.mark.parametrize(("limit", "cause"), [("MAX_MEMBERS", "more files"), ("MAX_UNPACKED_BYTES", "unpacks to")])
def test_limits_hold_for_all_packages_together(read, monkeypatch, limit, cause):
    monkeypatch.setattr(packages, limit, 3)
    package = zipped({"a.txt": "a", "b.txt": "b"})
    with pytest.raises(InvalidError, match=rf"b\.zip.*{cause}"):
        read({"a.zip": package, "b.zip": package})


def test_a_damaged_package_is_refused(read):
    with pytest.raises(InvalidError, match=r"a\.zip: the file cannot be read"):
        read({"a.zip": zipped({"a.txt": "a"})[:-9]})


def test_parsers_load_only_when_a_bank_is_read():
    code = "import sys, app.files.banks.reading; sys.exit(bool({'bs4', 'defusedxml', 'pydantic'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
