import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import InvalidError
from app.questions.markup import render_inline
from app.questions.schema import Choice, MultipleChoice, Number, ShortText, SingleChoice
from app.questions.scoring import answer_text, key_text, score

quick = settings(derandomize=True, deadline=None, database=None)

CHOICES = (Choice(id="a", text="One"), Choice(id="b", text="$2$"), Choice(id="c", text="Three"))
SINGLE = SingleChoice(text="?", choices=CHOICES, key="b")
MULTIPLE = MultipleChoice(text="?", choices=CHOICES, key=("c", "a"))
NUMBER = Number(text="?", key="1 1/2")
SIMPLEST = Number(text="?", key=1.5, simplest=True)
ROUGH = Number(text="?", key=1, tolerance=0.3)
TEXT = ShortText(text="?", key=("Große Straße", "café"))
CASED = ShortText(text="?", key="Co", case_sensitive=True)


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        (SINGLE, ["b"], ["a", "c"]),
        (NUMBER, ["3/2", "6/4", "1,5", "1½"], ["11/2", "-1 1/2", "1.50000000000000000001"]),
        (SIMPLEST, ["3/2", "1 1/2"], ["1.5", "6/4", "1 2/4", "1/2"]),
        (Number(text="?", key=0.1), ["1/10"], ["0.11"]),
        (ROUGH, ["0.7", "1.3", "5/4"], ["0.699", "1.301"]),
        (TEXT, [" GROSSE \t strasse ", "cafe\u0301", "\uff43afé"], ["cafe", "großestraße"]),
        (CASED, ["Co"], ["CO", "co"]),
    ],
)
def test_scores_one_value(question, right, wrong):
    assert [answer for answer in right + wrong if score(question, [answer])] == right


@pytest.mark.parametrize(("ids", "outcome"), [("ac", 1), ("ca", 1), ("aca", 1), ("a", 0), ("abc", 0)])
def test_multiple_choice_needs_exactly_the_set(ids, outcome):
    assert score(MULTIPLE, list(ids)) == outcome


@pytest.mark.parametrize(
    ("question", "answer", "advice"),
    [
        (SINGLE, [], "Choose one"),
        (SINGLE, ["a", "b"], "Choose one"),
        (SINGLE, ["z"], "on this page"),
        (MULTIPLE, [""], "at least one"),
        (MULTIPLE, ["a", "c", "z"], "on this page"),
        (NUMBER, [" "], "Enter your answer"),
        (NUMBER, ["1", "2"], "only one"),
        (NUMBER, ["1,500"], "more than one way"),
        (TEXT, [], "Enter your answer"),
        (TEXT, ["x" * 201], "too long"),
        (TEXT, ["a\0b"], "cannot be read"),
    ],
)
def test_refuses_beside_the_field(question, answer, advice):
    with pytest.raises(InvalidError, match=advice) as caught:
        score(question, answer)
    assert caught.value.field == "answer"


def refusal(question, answer):
    try:
        score(question, answer)
    except InvalidError as error:
        return str(error)
    return None


@quick
@given(st.lists(st.sampled_from(["a", "b", "c", "Co"]) | st.text("0123 /.,-") | st.text(), max_size=2))
def test_refusal_never_depends_on_the_key(answer):
    for alike in [
        (SINGLE, SINGLE.model_copy(update={"key": "a"})),
        (MULTIPLE, MULTIPLE.model_copy(update={"key": ("b",)})),
        (NUMBER, SIMPLEST, ROUGH),
        (TEXT, CASED),
    ]:
        assert len({refusal(question, answer) for question in alike}) == 1


@pytest.mark.parametrize(
    ("question", "answer", "shown", "key"),
    [
        (SINGLE, ["a"], "One", "$2$"),
        (MULTIPLE, ["gone", "b", "a"], "One; $2$; gone", "One; Three"),
        (NUMBER, [" 6/4 "], "6/4", "1 1/2"),
        (SIMPLEST, [], "", "3/2"),
        (ROUGH, ["1"], "1", "1 ± 0.3"),
        (TEXT, ["tea"], "tea", "Große Straße or café"),
    ],
)
def test_words_the_answer_and_the_key(question, answer, shown, key):
    assert (answer_text(question, answer), key_text(question)) == (shown, key)


@quick
@given(st.lists(st.sampled_from([*"\\`*_<>$!x1", "[a](b)", "<b>", "&amp;", "<http://a.example>"])).map("".join))
def test_typed_text_renders_as_typed(typed):
    assert render_inline(answer_text(TEXT, [typed])) == html.escape(typed)
