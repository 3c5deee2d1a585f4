"""QTI 2.1 and 3.0, whose names `read_tree` has made alike."""

import posixpath
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from html import escape
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from app.errors import InvalidError
from app.files.banks import entries
from app.files.banks.entries import Answers, Choices, Entry, Intervals, Option, Phrase, Phrases, Stated, Text

_FEEDBACK = ("feedbackinline", "feedbackblock", "modalfeedback")
_CHOICES = ("simplechoice", "inlinechoice")
_BLANKS = ("textentryinteraction", "inlinechoiceinteraction")
_HINT_BUTTON = "endattemptinteraction"


def read_qti2(item: Element, test: str) -> Entry:
    return Entry(item.get("title") or item.get("identifier", ""), partial(_question, item), (test,) if test else ())


def items_of_test(path: str, test: Element) -> Iterator[str]:
    """The paths of the files of its items."""
    for reference in test.iter("assessmentitemref"):
        yield posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(reference.get("href", ""))))


def _question(item: Element) -> Stated:
    tags = {part.tag for part in item.iter()}
    if "templatedeclaration" in tags:
        raise entries.unsupported("calculated")
    if tags & {"assessmentstimulusref", "include"}:
        raise InvalidError("It needs a passage from another file.")
    interactions = [part for part in item.iter() if part.tag.endswith("interaction") and part.tag != _HINT_BUTTON]
    for interaction in interactions:
        if interaction.tag not in ("choiceinteraction", *_BLANKS):
            raise entries.unsupported(interaction.tag.removesuffix("interaction"))
    if len(interactions) != 1:
        raise InvalidError("It has several blanks or parts." if interactions else "It asks for no answer.")
    text = Text("".join(map(_html, item.iterfind("itembody"))))
    return Stated(text, _answers(item, interactions[0]), not tags.isdisjoint(_FEEDBACK))


def _inner(element: Element) -> str:
    return escape(element.text or "") + "".join(_html(child) + escape(child.tail or "") for child in element)


def _html(element: Element) -> str:
    tag = element.tag
    if tag in (*_FEEDBACK, *_CHOICES, _HINT_BUTTON):
        return ""
    if tag == "rubricblock" and "candidate" not in element.get("view", ""):
        return ""
    if tag in _BLANKS:
        return entries.BLANK
    if tag == "object" and element.get("type", "").startswith("image/"):
        return f'<img src="{escape(element.get("data", ""))}" alt="{escape((element.text or "").strip())}">'
    if tag in ("itembody", "prompt", "rubricblock"):
        tag = "div"
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in element.attrib.items())
    return f"<{tag}{attributes}>" + ("" if tag in ("br", "hr", "img") else f"{_inner(element)}</{tag}>")


def _answers(item: Element, interaction: Element) -> Answers:
    declarations = {declaration.get("identifier"): declaration for declaration in item.iter("responsedeclaration")}
    declaration = declarations.get(interaction.get("responseidentifier"), Element("missing"))
    credits = _credits(declaration)
    if interaction.tag != "textentryinteraction":
        several = declaration.get("cardinality") == "multiple"
        if several and (correct := _correct(declaration)):
            share = Fraction(1, 1 if declaration.find("mapping") is None else len(correct))
            credits = dict.fromkeys(correct, share)
        options = [
            Option(Text(_inner(choice)), credits.get(choice.get("identifier", ""), Fraction(0)))
            for choice in interaction.iter()
            if choice.tag in _CHOICES
        ]
        return Choices(options, several)
    if any(rule.tag in ("patternmatch", "substring", "gt", "gte", "lt", "lte") for rule in _comparisons(item)):
        raise InvalidError("Its answer is scored by a pattern or a rule of its own.")
    if declaration.get("basetype") in ("float", "integer"):
        values = {entries.number(value): credit for value, credit in credits.items()}
        return Intervals([entries.around(value, _tolerance(item, value), credit) for value, credit in values.items()])
    return Phrases([Phrase(*pair) for pair in credits.items()], _case_matters(item, credits))


def _correct(declaration: Element) -> list[str]:
    return [(value.text or "").strip() for value in declaration.iterfind("correctresponse/value")]


def _credits(declaration: Element) -> dict[str, Fraction]:
    marks = {
        entry.get("mapkey", ""): entries.number(entry.get("mappedvalue", "0")) for entry in declaration.iter("mapentry")
    }
    best = max(marks.values(), default=0)
    shares = {key: mark / best for key, mark in marks.items()} if best > 0 else {}
    return shares | dict.fromkeys(_correct(declaration), Fraction(1))


def _comparisons(item: Element) -> list[Element]:
    """The operators that are applied to the response, not to a score."""
    responses = {declaration.get("identifier") for declaration in item.iter("responsedeclaration")}
    return [
        rule
        for rule in item.iterfind("responseprocessing//*")
        if any(variable.get("identifier") in responses for variable in rule.iterfind("variable"))
    ]


def _tolerance(item: Element, value: Fraction) -> Fraction:
    for rule in _comparisons(item):
        if rule.tag == "equalrounded":
            raise InvalidError("Its answer is compared after rounding. Give a tolerance instead.")
        if rule.tag == "equal" and rule.get("tolerancemode", "exact") != "exact":
            tolerances = set(map(entries.number, rule.get("tolerance", "0").split()))
            if len(tolerances) != 1:
                raise InvalidError("Its tolerance is not the same on both sides.")
            return tolerances.pop() * (value / 100 if rule.get("tolerancemode") == "relative" else 1)
    return Fraction(0)


def _case_matters(item: Element, credits: dict[str, Fraction]) -> bool:
    right = {text.casefold() for text, credit in credits.items() if credit == 1}
    if any(text.casefold() in right for text, credit in credits.items() if credit < 1):
        return True
    stated = [part.get("casesensitive") for part in item.iter() if part.tag in ("mapentry", "stringmatch")]
    return not stated or "true" in stated
