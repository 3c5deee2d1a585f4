"""Moodle XML."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from html import escape
from xml.etree.ElementTree import Element, tostring

from app.errors import InvalidError
from app.files.banks import entries
from app.files.banks.entries import Answers, Choices, Entry, Intervals, Option, Phrase, Stated, Syntax, Text
from app.files.banks.moodle import SYNTAXES, category_path, short_answers
from app.files.banks.trees import text_at

_YES = ("1", "true")


def read_moodle(quiz: Element) -> Iterator[Entry]:
    category: tuple[str, ...] = ()
    for question in quiz.iter("question"):
        if question.get("type") == "category":
            category = category_path(text_at(question, "category/text"))
        else:
            tags = tuple(text_at(tag, "text") for tag in question.iterfind("tags/tag"))
            yield Entry(text_at(question, "name/text"), partial(_question, question), category, tags)


def _question(question: Element) -> Stated:
    if text_at(question, "hidden") in _YES:
        raise InvalidError("It is hidden in Moodle, as deleted questions are.")
    text = _text(question.find("questiontext"), "auto")
    answers = _answers(question, text.syntax)
    if image := text_at(question, "image"):  # Moodle 1.9 kept one picture apart from the text.
        files = {image: data} if (data := text_at(question, "image_base64")) else {}
        text = Text(f'{text.source}<p><img src="{escape(image)}"></p>', text.syntax, files)
    feedback = (part for part in question.iter() if part.tag.endswith(("feedback", "hint")))
    return Stated(text, answers, any(text_at(part, "text") for part in feedback))


def _text(element: Element | None, syntax: Syntax) -> Text:
    if element is None or (text := element.find("text")) is None:
        return Text("")
    source = (text.text or "") + "".join(tostring(child, "unicode") for child in text)
    files = {
        (file.get("path", "") + file.get("name", "")).lstrip("/"): file.text or "" for file in element.iterfind("file")
    }
    return Text(source, SYNTAXES.get(element.get("format", ""), syntax), files)


def _answers(question: Element, syntax: Syntax) -> Answers:
    answers = question.findall("answer")
    match question.get("type", "unknown"):
        case "multichoice":
            options = [Option(_text(answer, syntax), _credit(answer)) for answer in answers]
            return Choices(options, several=(text_at(question, "single").lower() or "true") not in _YES)
        case "truefalse":
            return Choices([Option(Text(text_at(answer, "text").capitalize()), _credit(answer)) for answer in answers])
        case "shortanswer":
            phrases = [Phrase(text_at(answer, "text"), _credit(answer)) for answer in answers]
            return short_answers(phrases, case_sensitive=text_at(question, "usecase") in _YES)
        case "numerical":
            return _intervals(question)
        case kind:
            raise entries.unsupported(kind)


def _credit(answer: Element) -> Fraction:
    return entries.number(answer.get("fraction") or text_at(answer, "fraction") or "0") / 100


def _intervals(question: Element) -> Intervals:
    units = question.findall("units/unit")
    if any(entries.number(text_at(unit, "multiplier") or "1") != 1 for unit in units):
        raise InvalidError("It accepts units that change the value. Ask for the number in one unit.")
    intervals = []
    for answer in question.iterfind("answer"):
        value, credit = text_at(answer, "text") or (answer.text or "").strip(), _credit(answer)
        if value != "*" or credit >= 1:
            tolerance = entries.number(text_at(answer, "tolerance") or "0")
            intervals.append(entries.around(entries.number(value), tolerance, credit))
    return Intervals(intervals, has_unit=bool(units))
