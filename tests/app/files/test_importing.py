import io

import pytest
import xlsxwriter

from app.errors import InvalidError
from app.files import folders
from app.instruments.reading import import_files

Q = "item,add,carry\nq1,1,0\nq2,1,1"
NEEDS = {"q1": ["add"], "q2": ["add", "carry"]}
GIFT = "$CATEGORY: Sums\n\n::q1:: What is 1 + 1? {#2}\n\n::q2:: What is 9 + 9? {#18}\n"


def read(**tables):
    files = {name.replace("_", ".") if "_" in name else f"{name}.csv": text.encode() for name, text in tables.items()}
    return import_files("Sums", files)[1]


def each(imported, field, of="items"):
    return {part["id"]: part.get(field) for part in imported.document[of]}


def left_out(imported):
    return [name for name, _ in imported.left_out]


@pytest.mark.parametrize(
    "text",
    [
        Q,
        "item,add,carry,guess,slip\nq1,1,0,,\nq2,1,1,NA,",
        '"","add","carry"\n"q1",1,0\n"q2",1,1',
        "Item analysis\nQuestion;add;carry\nq1;x;\nq2;x;x",
        'id,skills\nq1,add\nq2,"Add, carry"',
        "Item ID\tRequired skills\nq1\tadd\nq2\tadd; carry",
        f"```csv\n{Q}\n```\n",
        "item,skills\nq1,add\nq2,\uff41dd; carry; add.",
        "item,skill\nq1,add\nq2,add\nq2,carry",
        "item,skill 1,skill 2\nq1,add,\nq2,add,carry",
    ],
)
def test_forms_of_a_q_matrix(text):
    imported = read(table=text)
    assert imported.document["items"] == [{"id": item, "skills": skills} for item, skills in NEEDS.items()]
    assert "uncalibrated" in imported.notes[-1]


def test_columns_that_are_no_skills_are_named():
    imported = read(q="item,add,carry,author,points,total\nq1,1,0,Ann,1,1\nq2,1,1,Bo,1,2")
    assert each(imported, "skills") == NEEDS
    assert left_out(imported) == ["q.csv, column D (author)", "q.csv, column E (points)", "q.csv, column F (total)"]


def test_parameters_in_a_table_of_their_own():
    numbers = "item,model,guess,slip,cost,P(00),P(10),P(01),P(11)\nQ1,DINO,0,10%,2\nq2,,,,,.1,.2,.3,.9\nq9,,.1,.1"
    imported = read(numbers=numbers, q=Q)
    first, second = imported.document["items"]
    assert first == {"id": "q1", "skills": ["add"], "model": "dino", "guess": 0.0001, "slip": 0.1, "cost": 2}
    assert (second["model"], second["probabilities"]) == ("gdina", {"00": 0.1, "10": 0.2, "01": 0.3, "11": 0.9})
    assert left_out(imported) == ["numbers.csv, row 4 (q9)"]
    assert "moved in by 0.0001" in imported.notes[0]


@pytest.mark.parametrize(
    "text",
    ["skill,name,prerequisites\nadd,Add,none\ncarry,,add", "skill,prerequisite\ncarry,add", "from,to\nadd,carry"],
)
def test_prerequisites(text):
    assert each(read(order=text, q=Q), "prerequisites", "skills") == {"add": None, "carry": ["add"]}


@pytest.mark.parametrize(
    ("headings", "cells", "question"),
    [
        ("A,B,C,key", "x,y,z,b", {"type": "choice", "key": "b"}),
        ("Choice 1,Choice 2,Choice 3,Answer", "x,y,z,3", {"key": "c"}),
        ("Option A,Option B,Correct answer", "Paris,None,none", {"key": "b"}),
        ("A,B,C,key", "x,,z,C", {"key": "b", "choices": [{"id": "a", "text": "x"}, {"id": "b", "text": "z"}]}),
        ("A,B,C,key", 'x,y,z,"A, C"', {"type": "multiple", "key": ["a", "c"]}),
        ("A,B,C,key", "x,y,z,AC", {"type": "multiple", "key": ["a", "c"]}),
        ("A,B,key", "1.2,2.5,1.2", {"type": "choice", "key": "a"}),
        ("key", "FALSE", {"type": "choice", "key": "b"}),
        ("type,key", "True/False,T", {"type": "choice", "key": "a"}),
        (
            "key,tolerance,simplest",
            "3/4,0.01,yes",
            {"type": "number", "key": "3/4", "tolerance": 0.01, "simplest": True},
        ),
        ("key", "grey; gray", {"type": "text", "key": ["grey", "gray"]}),
        ("key", "|x|", {"type": "text", "key": ["|x|"]}),
        ("type,key", "Short answer,12", {"type": "text", "key": ["12"]}),
    ],
)
def test_questions(headings, cells, question):
    [item] = read(quiz=f"question,{headings}\nWhich?,{cells}").document["items"]
    assert (item["id"], item["skills"]) == ("q1", ["overall"])
    assert item["question"].items() >= question.items()


@pytest.mark.parametrize(("other", "key"), [("5,6,7,7", "c"), ("5,6,7,1", "b")])
def test_other_rows_tell_a_number_from_a_text(other, key):
    assert each(read(quiz=f"question,A,B,C,key\nOne?,3,1,2,2\nTwo?,{other}"), "question")["q1"]["key"] == key


@pytest.mark.parametrize(
    ("row", "why"),
    [
        ("Which?,,3,1,2,2", "number of one choice and the text of another"),
        ("Which?,,x,y,,C", "not the letter"),
        ("Which?,,x,y,,", "no key"),
        ("Why?,essay,,,,any", '"essay"'),
        ("How many?,number,,,,lots", "cannot be read as a number"),
        ("Which?,choice,x,y,,A; B", "several choices"),
    ],
)
def test_an_invalid_question_is_left_out_by_name(row, why):
    imported = read(Pasted_tsv=f"id,question,type,A,B,C,key\ngood,One?,,,,,1\nbad,{row}".replace(",", "\t"))
    assert list(each(imported, "id")) == ["good"]
    [(name, reason)] = imported.left_out
    assert (name, why in reason) == ("Pasted.tsv, row 3 (bad)", True)


@pytest.mark.parametrize("questions", [{"quiz": "question,key\nOne?,1\nTwo?,2"}, {"quiz_gift": GIFT}])
def test_a_q_matrix_applies_to_questions(questions):
    imported = read(q=Q, **questions)
    assert each(imported, "skills") == NEEDS
    assert all(each(imported, "question").values())
    assert list(each(imported, "id", "skills")) == ["add", "carry"]


def test_parameters_beside_a_bank_keep_its_categories():
    imported = read(quiz_gift=GIFT, numbers="item,guess,slip\nq2,0.1,0.2")
    assert each(imported, "slip") == {"q1": None, "q2": 0.2}
    assert len(imported.document["skills"]) == 1


def test_a_knowledge_structure():
    imported = read(space="state,q1,q2,prior\ns0,0,0,1\ns1,1,0,2\ns2,1,1,3", numbers="item,guess,slip\nq2,0.1,0.2")
    assert each(imported, "skills") == {"q1": ["q1"], "q2": ["q2"]}
    assert each(imported, "slip") == {"q1": None, "q2": 0.2}
    assert [tuple(state.values()) for state in imported.document["prior"]] == [([], 1), (["q1"], 2), (["q1", "q2"], 3)]


def test_a_structure_of_skills_is_the_prior_of_a_q_matrix():
    imported = read(space="state,add,carry\ns0,0,0\ns2,1,1", q=Q)
    assert (each(imported, "skills"), len(imported.document["prior"])) == (NEEDS, 2)


@pytest.mark.parametrize(
    "text", ["q2,q1\n1,0\n0,1", "id,q1,q2\n1,1,0", "Student;condition;Q1;Q2\nAnn;1;1;NA", '"","q1","q2"\n"1",1,0']
)
def test_responses_are_named_and_not_read(text):
    imported = read(data=text, q=Q, notes_md="# Notes")
    assert (imported.responses, each(imported, "skills"), left_out(imported)) == ("data.csv", NEEDS, ["notes.md"])


def test_responses_in_long_form_are_no_q_matrix():
    imported = read(q=Q, data="student,item,correct\nAnn,q1,1\nAnn,q2,0")
    assert (imported.responses, each(imported, "skills"), left_out(imported)) == (None, NEEDS, ["data.csv"])


@pytest.mark.parametrize(
    "text", ["Question,Text,Key\nq1,2+2?,4", "Question,Prompt,Key\n2+2?,q1,4", "Item,Answer\n2+2?,4"]
)
def test_the_text_of_a_question_is_told_from_its_id(text):
    assert each(read(quiz=text), "question") == {"q1": {"type": "number", "text": "2+2?", "key": "4"}}


def test_the_sheets_of_a_workbook():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for title, text in {"Plans": "week,room\n1,B", "Sheet2": Q, "Old": Q, "Marks": "q1,q2\n1,0"}.items():
            sheet = book.add_worksheet(title)
            for number, line in enumerate(text.splitlines()):
                sheet.write_row(number, 0, line.split(","))
        book.get_worksheet_by_name("Old").hide()
    imported = import_files("a.xlsx", {"a.xlsx": file.getvalue()})[1]
    assert (imported.responses, left_out(imported)) == ("a.xlsx", ['a.xlsx, sheet "Old"', 'a.xlsx, sheet "Plans"'])


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"q": Q, "other": "item,carry,add\nq2,1,0"}, "q.csv and other.csv disagree about q2"),
        ({"q": Q, "a": "item,guess\nq1,.1", "b": "item,guess\nq1,.2"}, "b.csv, row 2.*contradicts.*of a.csv"),
        ({"q": Q, "quiz": "id,question,key\nx,One?,1"}, "none of its items"),
        ({"q": Q, "space": "state,q1,q2\ns,1,0"}, "Give the structure or the Q-matrix"),
        ({"q": Q, "links": "condition,finding,probability\na,b,.5"}, "tables of one instrument"),
        ({"q": Q, "order": "skill,prerequisites\ncarry,ad"}, 'row 2, column B .*"ad"'),
        ({"q": Q, "old_json": '{"kind": "skills"}'}, "old.json is a whole instrument"),
        ({"old_json": '{"kind": "skills", "items": [1, {}]}'}, r"items\[0\]"),
        ({"data": "q1,q2\n1,0"}, "recorded responses.*Q-matrix"),
        ({"data": "id,q1,q2\n1,1,0"}, "recorded responses"),
        ({"data": "week,room\n1,B\n2,C\n3,D"}, 'no table is known by "week" and "room"'),
        ({"q": "skill,q1,q2\nadd,1,1"}, "swap the rows and columns"),
        ({"space": "state" + "".join(f",q{n}" for n in range(201)) + "\ns" + ",1" * 201}, "at most 200 items"),
    ],
)
def test_conflicts_and_gaps_are_named(tables, message):
    with pytest.raises(InvalidError, match=message):
        read(**tables)


def test_a_folder_is_read_within_bounds(tmp_path, monkeypatch):
    (tmp_path / "more").mkdir()
    for name in ("q.csv", "film.mp4", ".hidden.csv", "more/old.csv", "more/dot.png"):
        (tmp_path / name).write_text(Q)
    read = {name.removeprefix(str(tmp_path))[1:]: bool(content) for name, content in folders.files_at(tmp_path).items()}
    assert read == {"film.mp4": False, "q.csv": True, "more/": False}
    for limit in ("MAX_FOLDER_BYTES", "MAX_FILES"):
        monkeypatch.setattr(folders, limit, 2)
        with pytest.raises(InvalidError, match="Name those to read"):
            folders.files_at(tmp_path)


def test_the_samples(data):
    def sample(folder, *names):
        return import_files(folder, {name: (data / "skills" / folder / name).read_bytes() for name in names})

    instrument, imported = sample("ecpe", "responses.csv", "q_matrix.csv")
    assert (len(instrument.items), imported.responses, imported.left_out) == (28, "responses.csv", [])
    assert sample("ecpe", "q_matrix.csv", "dina_items.csv")[0].document == sample("ecpe", "dina_items.csv")[0].document
    instrument, imported = sample("probability", "knowledge_structure.csv", "responses.csv", "responses_post.csv")
    assert (len(instrument.document.prior), left_out(imported)) == (16, ["responses_post.csv"])
