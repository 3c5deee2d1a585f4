"""Moodle's GIFT format."""

import io
import re
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import groupby, pairwise
from typing import NamedTuple

from app.errors import InvalidError
from app.files.banks import entries
from app.files.banks.entries import Answers, Choices, Entry, Interval, Intervals, Option, Phrase, Stated, Syntax, Text
from app.files.banks.formulas import FORMULA
from app.files.banks.moodle import SYNTAXES, category_path, short_answers

# \n is a line break, but not at the start of a LaTeX command such as \neq.
_ESCAPE = re.compile(r"\\([\\:#={}~]|n(?!(?:eq?|eg|u|abla|ot|otin|leq|geq|mid)\b))")
_SYNTAX = re.compile(rf"\s*\[({'|'.join(SYNTAXES)})\]")
_WEIGHT = re.compile(r"\s*%(-?[\d.,]+)%")
_TAG = re.compile(r"\[tag:((?:\\\]|[^\]]){1,200})\]")
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")  # Left by a terminal, it would hide the // of a comment.
_CATEGORY = "$CATEGORY:"
_TRUTHS = {"T": True, "TRUE": True, "F": False, "FALSE": False}


class _Span(NamedTuple):
    """Source, and a copy of the same length in which only the control characters that count are left."""

    source: str
    mask: str

    def cut(self, start: int, end: int | None = None) -> "_Span":
        return _Span(self.source[start:end], self.mask[start:end])

    def split(self, mark: str) -> tuple["_Span", "_Span"]:
        at = len(self.mask.partition(mark)[0])
        return self.cut(0, at), self.cut(at + len(mark))

    @property
    def plain(self) -> str:
        return _ESCAPE.sub(lambda found: "\n" if found[1] == "n" else found[1], self.source).strip()


def read_gift(text: str) -> Iterator[Entry]:
    category: tuple[str, ...] = ()
    lines = enumerate((line.strip() for line in io.StringIO(_COLOUR.sub("", text), newline=None)), 1)
    for _, block in groupby(lines, key=lambda numbered: bool(numbered[1])):
        tags: list[str] = []
        body: dict[int, str] = {}
        for number, line in block:
            if line.startswith("//"):
                tags += [tag.replace("\\]", "]") for tag in _TAG.findall(line)]
            elif line.upper().startswith(_CATEGORY):
                category = category_path(line[len(_CATEGORY) :])
            elif line:
                body[number] = line
        if body:
            name, question = _named(_masked("\n".join(body.values())))
            yield Entry(name, partial(_question, question, min(body)), category, tuple(tags))


def _masked(source: str) -> _Span:
    """Authors seldom escape the braces and equals signs of a formula, so those do not count either."""
    mask = FORMULA.sub(lambda formula: re.sub("[{}=#:]", "_", formula[0]), source)
    return _Span(source, _ESCAPE.sub("__", mask))


def _named(question: _Span) -> tuple[str, _Span]:
    name = ""
    if question.mask.startswith("::") and "::" in question.mask[2:]:
        title, question = question.cut(2).split("::")
        name = title.plain
    return name or re.sub(r"</?[a-zA-Z][^<>]*>", "", _stem(question).source), question


def _text(span: _Span, syntax: Syntax) -> Text:
    if named := _SYNTAX.match(span.source):
        return Text(span.cut(named.end()).plain, SYNTAXES[named[1]])
    return Text(span.plain, syntax)


def _stem(question: _Span) -> Text:
    before, rest = question.split("{")
    after = rest.split("}")[1].source
    return _text(_masked(before.source + entries.BLANK + after) if after.strip() else before, "auto")


def _question(question: _Span, line: int) -> Stated:
    braces = re.sub("[^{}]", "", question.mask)
    if not braces:
        raise InvalidError(f"Line {line}: there are no answers between {{ and }}.")
    if braces.startswith("{}{}"):
        raise InvalidError(f"Line {line}: there are several blanks, or no empty line before the next question.")
    if braces != "{}":
        raise InvalidError(
            f"Line {line}: the braces do not pair up. Leave no empty line in a question, and write \\{{ for a brace."
        )
    text = _stem(question)
    inside = question.split("{")[1].split("}")[0]
    answers = inside.split("####")[0]
    has_feedback = re.search(r"#\s*[^\s#=~]", inside.mask.lstrip()[1:]) is not None
    return Stated(text, _answers(answers, text.syntax), has_feedback)


def _answers(span: _Span, syntax: Syntax) -> Answers:
    mask = span.mask.strip()
    if not mask:
        raise entries.unsupported("essay")
    if mask.startswith("#"):
        weighted = _weighted(span.split("#")[1])
        return Intervals([_interval(answer.plain, credit) for answer, credit in weighted if answer.plain or credit])
    if re.match(r"\d*:[A-Z_]+:", mask):
        raise entries.unsupported("cloze")
    if "~" in mask:
        options = [Option(_text(answer, syntax), credit) for answer, credit in _weighted(span)]
        return Choices(options, several="=" not in mask)
    if "=" in mask and "->" in mask:
        raise entries.unsupported("matching")
    if (truth := span.split("#")[0].plain.upper()) in _TRUTHS:
        return entries.true_or_false(_TRUTHS[truth])
    return short_answers([Phrase(_text(answer, syntax).source, credit) for answer, credit in _weighted(span)])


def _weighted(span: _Span) -> Iterator[tuple[_Span, Fraction]]:
    """Each answer without its feedback, and its credit. A lone answer needs no equals sign."""
    starts = [mark.start() for mark in re.finditer("[=~]", span.mask)]
    for start, end in pairwise(sorted({0, *starts, len(span.mask)})):
        answer = span.cut(start, end)
        credit = Fraction(not answer.mask.startswith("~"))
        if answer.mask.startswith(("=", "~")):
            answer = answer.cut(1)
        elif not answer.plain:
            continue
        if weight := _WEIGHT.match(answer.source):
            answer, credit = answer.cut(weight.end()), entries.number(weight[1]) / 100
        yield answer.split("#")[0], credit


def _interval(written: str, credit: Fraction) -> Interval:
    if written == "*" and credit < 1:
        return Interval(Fraction(0), Fraction(0), credit)
    if ".." in written:
        low, high = sorted(map(entries.number, written.split("..", 1)))
        return Interval(low, high, credit)
    value, _, tolerance = written.partition(":")
    return entries.around(entries.number(value), entries.number(tolerance or "0"), credit)
