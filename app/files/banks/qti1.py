"""QTI 1.2, as Canvas and Common Cartridge write it."""

from collections.abc import Collection, Iterator
from fractions import Fraction
from functools import partial
from html import escape
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

from app.errors import InvalidError
from app.files.banks import entries
from app.files.banks.entries import Answers, Choices, Entry, Interval, Intervals, Option, Phrase, Phrases, Stated, Text
from app.files.banks.trees import text_at

_BLANKS = "fill_in_multiple_blanks"
_SUPPORTED = {
    *("multiple_choice", "true_false", "multiple_answers", "short_answer", "numerical", _BLANKS, "multiple_dropdowns"),
    *("multiple_response", "mutliple_response", "fib", ""),  # The misspelling is Common Cartridge's own.
}


class _Rule(NamedTuple):
    condition: Element
    credit: Fraction
    adds: bool


def read_qti1(root: Element, paths: Collection[str]) -> Iterator[Entry]:
    """`paths` are those of the other files, among which a quiz's banks should be."""
    for group in root:
        title = "" if group.tag == "item" else group.get("title") or _metadata(group, "bank_title")
        for element in group.iter():
            if element.tag == "item":
                name = element.get("title") or element.get("ident", "")
                yield Entry(name, partial(_question, element), (title,) if title else ())
            bank = (element.text or "").strip() if element.tag == "sourcebank_ref" else element.get("sourcebank_ref")
            if bank and not any(bank in path for path in paths):
                yield Entry(f"{title}: questions from the bank {bank}", _missing_bank)


def _missing_bank() -> Stated:
    raise InvalidError("The bank is not among the files. Export the whole course, which includes its banks.")


def _metadata(element: Element, label: str) -> str:
    fields = element.iterfind("qtimetadata/qtimetadatafield")
    return next((text_at(field, "fieldentry") for field in fields if text_at(field, "fieldlabel") == label), "")


def _kind(item: Element) -> str:
    for about in item.iterfind("itemmetadata"):
        kind = _metadata(about, "question_type") or _metadata(about, "cc_profile")
        return kind.removesuffix("_question").removeprefix("cc.").removesuffix(".v0p1")
    return ""


def _question(item: Element) -> Stated:
    kind = _kind(item)
    if kind not in _SUPPORTED:
        raise entries.unsupported(kind.replace("_", " "))
    responses = [part for part in item.iter() if part.tag.startswith("response_") and part.tag != "response_label"]
    if len(responses) != 1:
        raise InvalidError("It has several blanks or parts." if responses else "It asks for no answer.")
    response = responses[0]
    if kind in (_BLANKS, "multiple_dropdowns"):
        blank = f"[{text_at(response, 'material/mattext')}]"
        html = _html(item.find("presentation"), without=response.tag).replace(blank, entries.BLANK)
    else:
        html = _html(item.find("presentation"), without="response_label")
    return Stated(Text(html), _answers(kind, response, _rules(item)), item.find("itemfeedback") is not None)


def _html(element: Element | None, without: str = "") -> str:
    if element is None or element.tag in (without, "altmaterial"):
        return ""
    match element.tag:
        case "mattext" | "matemtext":
            source = element.text or ""
            if "html" not in element.get("texttype", ""):
                source = escape(source.strip()).replace("\n", "<br>")
            return source + "".join(tostring(child, "unicode") for child in element) + " "
        case "matimage":
            source = element.get("uri") or f"data:;base64,{element.text or ''}"
            return f'<img src="{escape(source)}">'
        case "matbreak":
            return "<br>"
        case "mataudio" | "matvideo" | "matapplet" | "matapplication":
            return "<embed>"
    inner = "".join(_html(child, without) for child in element)
    return f"<div>{inner}</div>" if element.tag == "material" else inner


def _rules(item: Element) -> list[_Rule]:
    """The conditions that raise the score. Most others only show feedback."""
    rules = [
        _Rule(condition, entries.number(score.text or "0"), score.get("action") == "Add")
        for rule in item.iter("respcondition")
        for condition in rule.findall("conditionvar")[:1]
        for score in rule.findall("setvar")[:1]
        if score.get("action", "Set") in ("Set", "Add")
    ]
    best = max((rule.credit for rule in rules), default=0)
    return [rule._replace(credit=rule.credit / best) for rule in rules if rule.credit > 0]


def _wanted(condition: Element) -> Iterator[Element]:
    """The comparisons that are not negated."""
    for part in condition:
        if part.tag in ("and", "or"):
            yield from _wanted(part)
        elif part.tag.startswith("var"):
            yield part


def _value(comparison: Element) -> str:
    return (comparison.text or "").strip()


def _answers(kind: str, response: Element, rules: list[_Rule]) -> Answers:
    if kind == _BLANKS:
        return Phrases([Phrase(text_at(label, ".//mattext"), Fraction(1)) for label in response.iter("response_label")])
    if response.find(".//render_choice") is not None:
        return _choices(kind, response, rules)
    if (field := response.find(".//render_fib")) is None:
        raise entries.unsupported("hotspot or slider")
    if kind == "numerical" or response.tag == "response_num" or field.get("fibtype", "String") != "String":
        return Intervals([interval for rule in rules for interval in _intervals(rule.condition, rule.credit)])
    tests = [(test, rule.credit) for rule in rules for test in _wanted(rule.condition)]
    if any(test.tag != "varequal" for test, _ in tests):
        raise InvalidError("It accepts any answer that contains some text. List the accepted answers in full.")
    case_sensitive = any(test.get("case") == "Yes" for test, _ in tests)
    return Phrases([Phrase(_value(test), credit) for test, credit in tests], case_sensitive)


def _choices(kind: str, response: Element, rules: list[_Rule]) -> Choices:
    cardinality = response.get("rcardinality", "Single").lower()
    if cardinality == "ordered":
        raise entries.unsupported("ordering")
    several = cardinality == "multiple"
    if several and not any(rule.adds for rule in rules):
        rules = [rule for rule in rules if rule.credit == 1]
        if len(rules) > 1 or any(rule.condition.find(".//or") is not None for rule in rules):
            raise InvalidError("More than one set of choices earns full marks.")
    credits = {_value(test): rule.credit for rule in reversed(rules) for test in _wanted(rule.condition)}
    # Canvas gives a share of the marks for each right choice, though its export does not say so.
    shares = len(credits) or 1 if kind == "multiple_answers" else 1
    options = [
        Option(Text(_html(label)), credits.get(label.get("ident", ""), Fraction(0)) / shares)
        for label in response.iter("response_label")
    ]
    return Choices(options, several)


def _intervals(condition: Element, credit: Fraction) -> Iterator[Interval]:
    lows, highs = [], []
    for part in condition:
        if part.tag in ("and", "or"):
            yield from _intervals(part, credit)
        elif part.tag == "varequal":
            yield entries.around(entries.number(_value(part)), Fraction(0), credit)
        elif part.tag in ("vargt", "vargte"):
            lows.append(entries.number(_value(part)))
        elif part.tag in ("varlt", "varlte"):
            highs.append(entries.number(_value(part)))
    if lows or highs:
        if not (lows and highs) or condition.tag == "or":
            raise InvalidError("It accepts a range of numbers with only one end.")
        yield Interval(max(lows), min(highs), credit)
