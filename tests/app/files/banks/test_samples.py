import json

import pytest

COURSE = "canvas-qti12/canvas_cartridge"
COUNTS = {
    "canvas-qti12/all_canvas_simple_1.2.xml": (5, 5),
    COURSE: (5, 19),
    "gift/examples.txt": (40, 3),
    "gift/questions.aiken.txt": (2, 0),
    "gift/questions.gift.txt": (7, 2),
    "gift/questions_encoding_windows-1252.gift.txt": (0, 3),
    "gift/questions_in_category.gift.txt": (3, 1),
    "moodle-xml/gift_examples_exported.xml": (40, 3),
    "moodle-xml/multianswer.xml": (0, 1),
    "moodle-xml/multichoice.xml": (0, 1),
    "moodle-xml/nested_categories_with_questions.xml": (4, 1),
    "moodle-xml/old_format_file.xml": (2, 0),
    "moodle-xml/truefalse.xml": (2, 0),
}


def files_of(path):
    return {
        str(file.relative_to(path.parent)): file.read_bytes() for file in [path, *path.rglob("*")] if file.is_file()
    }


def test_every_file_imports_or_names_what_it_leaves_out(data, read):
    for name, content in files_of(data / "questions").items():
        imported = read({name: content})
        assert imported.document["items"] or imported.left_out, name
        assert all(left.name and left.why for left in imported.left_out)


@pytest.mark.parametrize("name", COUNTS)
def test_every_question_is_accounted_for(data, read, name):
    imported = read(files_of(data / "questions" / name))
    assert (len(imported.document["items"]), len(imported.left_out)) == COUNTS[name]


@pytest.mark.parametrize(
    "names",
    [
        ("gift/examples.txt", "moodle-xml/gift_examples_exported.xml"),
        ("qti21/choice_multiple.xml", "qti30/choice_multiple.xml"),
        ("qti21/text_entry.xml", "qti30/text_entry.xml"),
    ],
)
def test_two_formats_give_the_same_questions(data, read, names):
    first, second = (
        sorted(json.dumps(item["question"]) for item in read(files_of(data / "questions" / name)).document["items"])
        for name in names
    )
    assert first == second != []
