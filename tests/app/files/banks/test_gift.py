import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import InvalidError


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Q {~a =b#Yes ~%50%c}", {"type": "choice", "key": "b", "text": "Q"}),
        ("Q {~%50%a ~%-100%b ~%50%c}", {"type": "multiple", "key": ["a", "c"]}),
        ("Q {false#No}", {"type": "choice", "key": "b"}),
        (r"Q {=a\=b =2\*3 =%50%c =%0%*####Secret}", {"type": "text", "key": ["a=b", "2*3"]}),
        ("Q {lone}", {"key": ["lone"]}),
        ("Q {#-1..2}", {"key": "0.5", "tolerance": 1.5}),
        ("Q {#=1.5e3:1 =1501:1 =%50%1500:9 ~#No}", {"key": "1500.5", "tolerance": 1.5}),
        ("Q {#1/3}", {"key": "1/3"}),
        (r"Is \(\frac{1}{2} \neq x\)? {=\(x=1\) ~\(x=2\)}", {"text": r"Is $\frac{1}{2} \neq x$?", "key": "a"}),
        (r"Is \\(\\frac\{1\}\{2\}\\) small? {T}", {"text": r"Is $\frac{1}{2}$ small?"}),
        ("::N::A {=b} c", {"text": r"A \_\_\_\_\_ c"}),
    ],
)
def test_questions(only, source, expected):
    assert only("a.gift", source).items() >= expected.items()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("Q {}", "essay"),
        ("Q {=a -> b =c -> d}", "matching"),
        ("Q {1:SHORTANSWER:=a}", "cloze"),
        ("Q {=a*}", "wildcard"),
        ("Q {=a} and {=b}", "several blanks"),
        ("\n\nQ {=a", "Line 3: the braces"),
        ("Q", "no answers"),
        ("{T}", "no text"),
        ("Q {~a ~b}", "no key"),
        ("Q {=a =b ~c}", "several earn full marks"),
        ("Q {#=1 =3}", "separate numbers"),
        ("Q {#1e999999}", "cannot be read as a number"),
        ("Q {=" + "a" * 201 + "}", "at most 200"),
    ],
)
def test_reasons_for_leaving_out(only, source, cause):
    assert cause in only("a.gift", source)


def test_what_is_dropped_is_noted(read):
    notes = "\n".join(read({"a.gift": "::N::Q {=a#Good ~%50%b ~c}\n\n" * 5}).notes)
    assert all(part in notes for part in ("Partial credit", "Feedback", "“N”", "not shuffled"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(only, encoding):
    assert only("a.txt", "Où?\r\n{=été}\r\n".encode(encoding))["key"] == ["été"]


PIECES = [
    *"{}=~#%:\\\n $*<>[]/aT1.-²",
    "::",
    "..",
    "->",
    "\n\n",
    "%50%",
    r"\(",
    r"\)",
    "[markdown]",
    "<b>",
    "<![",
    "$CATEGORY:",
]
SOURCE = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=10).map("".join)


@settings(max_examples=300)
@given(SOURCE, st.sampled_from(["", "#", "=", "=a ~"]), SOURCE, SOURCE)
def test_nothing_is_raised_but_invalid_error(read, before, start, inside, after):
    with contextlib.suppress(InvalidError):
        read({"a.gift": f"{before}{{{start}{inside}}}{after}"})


def test_colour_codes_from_a_terminal_hide_no_comment(read):
    [item] = read({"a.gift": "\x1b[32m// question: 1\x1b[0m\n::Sum::Is it?\x1b[K {T}"}).document["items"]
    assert (item["id"], item["question"]["text"]) == ("Sum", "Is it?")


@pytest.mark.parametrize("text", ["?\n" * 5_002, "<ol>" + "<li>a</li>" * 2_500], ids=["lines", "list"])
def test_a_text_of_too_many_tags_is_left_out_unparsed(only, text):
    assert "more than 5,000 tags" in only("a.gift", f"Q {text}{{T}}")
