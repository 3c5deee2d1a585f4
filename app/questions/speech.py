"""A formula in words, as the name of a control: browsers give a label that holds only MathML no useful one."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

_PHRASES = {
    "mfrac": "{} over {}",
    "mroot": "root {1} of {0}",
    "msub": "{} sub {}",
    "msup": "{} to the power {}",
    "msubsup": "{} sub {} to the power {}",
}


def spoken(mathml: str) -> str:
    try:
        return " ".join(_words(fromstring(mathml)).split())
    except (ParseError, RecursionError):
        return ""


def _words(element: Element) -> str:
    if element.tag == "msqrt":
        return f"square root of {' '.join(map(_grouped, element))}"
    if (phrase := _PHRASES.get(element.tag)) and len(element) == phrase.count("{"):
        return phrase.format(*map(_grouped, element))
    parts = [element.text or ""]
    for before, child in zip([None, *element], element, strict=False):
        mixed_number = before is not None and (before.tag, child.tag) == ("mn", "mfrac")
        parts += ["and" if mixed_number else "", _words(child)]
    return " ".join(parts)


def _grouped(element: Element) -> str:
    return f"({_words(element).strip()})" if len(element) > 1 else _words(element)
