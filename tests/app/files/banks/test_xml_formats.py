import base64

import pytest

from app.errors import InvalidError
from app.questions.images import data_uri

GIF = b"GIF89a"


def moodle(kind, rest, text="Q", files=""):
    return (
        f'<quiz><question type="{kind}"><name><text>N</text></name><questiontext format="html">'
        f"<text><![CDATA[{text}]]></text>{files}</questiontext>{rest}</question></quiz>"
    )


def qti1(response, rules):
    conditions = "".join(
        f"<respcondition><conditionvar>{test}</conditionvar>{effect}</respcondition>" for test, effect in rules
    )
    return (
        "<questestinterop><item><presentation><material><mattext>Q</mattext></material>"
        f"{response}</presentation><resprocessing>{conditions}</resprocessing></item></questestinterop>"
    )


def qti2(body, key="B", kind="identifier", rest=""):
    return (
        f'<assessmentItem title="N"><responseDeclaration identifier="R" baseType="{kind}"><correctResponse>'
        f"<value>{key}</value></correctResponse></responseDeclaration><itemBody>Q {body}</itemBody>"
        f"{rest}</assessmentItem>"
    )


FIVE = '<answer fraction="100"><text>5</text></answer>'
SCORE = "<setvar>100</setvar>"
LABELS = "".join(
    f'<response_label ident="{n}"><material><mattext>{n}</mattext></material></response_label>' for n in "xyz"
)
ENTRY = '<textEntryInteraction responseIdentifier="R"/>'


def test_moodle_carries_an_embedded_image(only):
    file = f'<file name="a b.gif" path="/">{base64.b64encode(GIF).decode()}</file>'
    question = only("a.xml", moodle("numerical", FIVE, '<img src="@@PLUGINFILE@@/a%20b.gif" alt="Dots">', file))
    assert (question["text"], question["images"]) == ("![Dots](image-1.gif)", {"image-1.gif": data_uri(GIF)})


def test_qti1_takes_keys_from_the_conditions_that_score(only):
    response = f"<response_lid><render_choice>{LABELS}</render_choice></response_lid>"
    rules = [("<varequal>x</varequal>", "<displayfeedback/>"), ("<varequal>y</varequal>", SCORE)]
    assert only("a.qti", qti1(response, rules))["key"] == "b"
    several = response.replace("<response_lid>", '<response_lid rcardinality="Multiple">')
    test = "<and><varequal>x</varequal><not><varequal>y</varequal></not><varequal>z</varequal></and>"
    assert only("a.qti", qti1(several, [(test, SCORE)]))["key"] == ["a", "c"]


def test_qti1_range(only):
    test = "<or><varequal>4</varequal><and><vargte>3.5</vargte><varlte>4.5</varlte></and></or>"
    question = only("a.qti", qti1('<response_str><render_fib fibtype="Decimal"/></response_str>', [(test, SCORE)]))
    assert (question["key"], question["tolerance"]) == ("4", 0.5)


def test_qti2_keeps_feedback_and_marking_notes_out(only):
    body = (
        '<rubricBlock view="scorer">Secret</rubricBlock><choiceInteraction responseIdentifier="R">'
        '<simpleChoice identifier="A">a</simpleChoice>'
        '<simpleChoice identifier="B">b<feedbackInline>Secret</feedbackInline></simpleChoice></choiceInteraction>'
    )
    choices = [{"id": "a", "text": "a"}, {"id": "b", "text": "b"}]
    assert only("a.xml", qti2(body)) == {"type": "choice", "text": "Q", "choices": choices, "key": "b"}


def test_qti2_tolerance(only):
    equal = '<equal toleranceMode="relative" tolerance="10"><variable identifier="R"/></equal>'
    rule = f"<responseProcessing>{equal}</responseProcessing>"
    assert only("a.xml", qti2(ENTRY, "20", "float", rule))["tolerance"] == 2


REASONS = {
    "units": moodle("numerical", FIVE + "<units><unit><multiplier>100</multiplier></unit></units>"),
    "“gone.png”": moodle("numerical", FIVE, '<img src="gone.png">'),
    "hidden": moodle("numerical", FIVE + "<hidden>1</hidden>"),
    "several blanks": qti2(ENTRY * 2),
    "“order”": qti2("<orderInteraction/>"),
    "bank is not among": "<questestinterop><section><sourcebank_ref>g7</sourcebank_ref></section></questestinterop>",
    "no questions": "<html/>",
}


@pytest.mark.parametrize("cause", REASONS)
def test_reasons_for_leaving_out(only, cause):
    assert cause in only("a.xml", REASONS[cause])


FAULTS = {
    "line 3: the XML cannot be read": "\n<quiz>\n</question>",
    "line 1: the XML cannot be read": "",
    "nested more than": "<a>" * 100_000,
    "defines entities": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>',
}


@pytest.mark.parametrize("cause", FAULTS)
def test_faults_name_the_file(read, cause):
    with pytest.raises(InvalidError, match=rf"a\.xml.*{cause}"):
        read({"a.xml": FAULTS[cause]})


def test_a_declared_encoding_is_not_applied_twice(only):
    xml = '<?xml version="1.0" encoding="ISO-8859-1"?>' + moodle("numerical", FIVE, "Où")
    assert only("a.xml", xml.encode("latin-1"))["text"] == "Où"
