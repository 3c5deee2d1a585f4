import io
import json
import zipfile
from base64 import b64decode, b64encode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import InvalidError
from app.files.banks.reading import read_banks
from app.questions.markup import render
from tests import samples

PNG = b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==")
MOODLE = f"""<quiz>
<question type="category"><category><text>$course$/top/Shapes</text></category></question>
<question type="multichoice"><name><text>Corners</text></name><single>true</single>
  <questiontext format="html"><text><![CDATA[<p>How many? <img src="@@PLUGINFILE@@/four.png" alt="A shape">
    <script>x()</script></p>]]></text><file name="four.png" path="/" encoding="base64">{b64encode(PNG).decode()}</file>
  </questiontext>
  <answer fraction="-50"><text>3</text></answer>
  <answer fraction="100"><text>4</text><feedback><text>Well done</text></feedback></answer>
</question>
<question type="essay"><name><text>Discuss</text></name><questiontext><text>Why?</text></questiontext></question>
</quiz>"""
CANVAS = """<questestinterop><assessment title="Rivers"><section><item title="Longest">
<itemmetadata><qtimetadata><qtimetadatafield><fieldlabel>question_type</fieldlabel>
  <fieldentry>multiple_choice_question</fieldentry></qtimetadatafield></qtimetadata></itemmetadata>
<presentation><material><mattext>Which is longer?</mattext></material>
  <response_lid ident="r" rcardinality="Single"><render_choice>
    <response_label ident="1"><material><mattext>Thames</mattext></material></response_label>
    <response_label ident="2"><material><mattext>Nile</mattext></material></response_label>
  </render_choice></response_lid></presentation>
<resprocessing>
  <respcondition><conditionvar><varequal respident="r">1</varequal></conditionvar>
    <displayfeedback linkrefid="f"/></respcondition>
  <respcondition><conditionvar><varequal respident="r">2</varequal></conditionvar>
    <setvar action="Set" varname="SCORE">100</setvar></respcondition>
</resprocessing></item></section></assessment></questestinterop>"""
QTI2 = """<assessmentItem xmlns="http://www.imsglobal.org/xsd/imsqti_v2p1" identifier="e" title="Even">
<responseDeclaration identifier="R" cardinality="multiple" baseType="identifier">
  <correctResponse><value>x</value><value>z</value></correctResponse></responseDeclaration>
<itemBody><p><img src="img/a.png" alt="Dots"/></p><choiceInteraction responseIdentifier="R" maxChoices="0">
  <prompt>Which are even?</prompt><simpleChoice identifier="x">2</simpleChoice>
  <simpleChoice identifier="y">3</simpleChoice><simpleChoice identifier="z">4</simpleChoice>
</choiceInteraction></itemBody></assessmentItem>"""


def read(name, content):
    return read_banks({name: content if isinstance(content, bytes) else content.encode()}, "Bank")


def questions(imported):
    return [item["question"] for item in imported.document["items"]]


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


@pytest.mark.parametrize(
    ("gift", "expected"),
    [
        ("Snow is white.{T}", {"type": "choice", "key": "a"}),
        ("Pick one.{~red#No =blue#Yes ~%50%teal}", {"type": "choice", "key": "b"}),
        ("Pick two.{~%50%2 ~%-100%3 ~%50%4}", {"type": "multiple", "key": ["a", "c"]}),
        (r"Solve.{=x \= 2 =two}", {"type": "text", "key": ["x = 2", "two"]}),
        ("About pi?{#3.1..3.2}", {"type": "number", "key": "3.15", "tolerance": 0.05}),
        ("Café?{=thé}".encode("cp1252"), {"text": "Café?", "key": ["thé"]}),
    ],
)
def test_gift(gift, expected):
    [question] = questions(read("quiz.gift", gift))
    assert {field: question[field] for field in expected} == expected


@given(
    st.lists(st.sampled_from([*"{}=~#:%\\\n$<>[]. 5Tx", "::", "..", "->", "\n\n", "%50%", "$CATEGORY:"]), max_size=25)
)
def test_any_gift_gives_a_valid_document_or_names_what_it_leaves_out(pieces):
    imported = read("quiz.gift", "Q " + "".join(pieces))
    assert samples.instrument(imported.document).items or imported.left_out


def test_moodle_xml_keeps_images_and_categories_and_names_the_rest():
    imported = read("quiz.xml", MOODLE)
    [item] = imported.document["items"]
    shown = render(item["question"]["text"], item["question"]["images"])
    assert (item["skills"], item["question"]["key"]) == (["Shapes"], "b")
    assert '<img src="data:image/png' in shown
    assert not any(word in shown for word in ("four", "x()", "Well done"))
    assert [(omission.name, "essay" in omission.why) for omission in imported.left_out] == [("Discuss", True)]


def test_a_canvas_key_comes_from_the_score_and_not_from_feedback():
    assert questions(read("quiz.xml", CANVAS))[0]["key"] == "b"


def test_a_qti_package_carries_its_image_and_without_it_the_question_is_named():
    [question] = questions(read("package.zip", zipped({"items/even.xml": QTI2, "items/img/a.png": PNG})))
    assert (question["key"], len(question["images"])) == (["a", "c"], 1)
    assert "a.png" in read("even.xml", QTI2).left_out[0].why


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cut.xml", MOODLE[:200]),
        ("entities.xml", '<!DOCTYPE quiz [<!ENTITY a "b">]><quiz>&a;</quiz>'),
        ("deep.xml", "<quiz>" + "<a>" * 5000 + "</a>" * 5000 + "</quiz>"),
        ("broken.zip", "not a package"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_file_is_refused_by_name(name, content):
    with pytest.raises(InvalidError, match=name):
        read(name, content)


def test_a_package_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr("app.files.banks.packages.MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InvalidError, match="unpacks to more"):
        read("package.zip", zipped({"quiz.xml": MOODLE}))


def test_every_sample_imports_or_names_what_it_leaves_out(data):
    paths = [path for path in (data / "questions").rglob("*") if path.suffix in (".xml", ".qti", ".txt")]
    assert len(paths) >= 26
    for path in paths:
        imported = read(path.name, path.read_bytes())
        assert samples.instrument(imported.document).items or imported.left_out, path
        assert all(omission.name and omission.why for omission in imported.left_out)


def test_gift_and_its_moodle_export_give_the_same_questions(data):
    gift, xml = (
        read(name, (data / "questions" / name).read_bytes())
        for name in ("gift/examples.txt", "moodle-xml/gift_examples_exported.xml")
    )
    assert (len(questions(gift)), len(gift.left_out), len(xml.left_out)) == (40, 3, 3)
    assert sorted(map(json.dumps, questions(gift))) == sorted(map(json.dumps, questions(xml)))


def test_a_canvas_export_is_read_from_its_fuller_copy(command, data):
    found = command.json("convert", data / "questions/canvas-qti12/canvas_cartridge")
    assert found["items"] == 5
    assert "file upload" in json.dumps(found["left_out"])
