"""XML as trees with plain names."""

import io
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from app.errors import InvalidError
from app.files.shapes import MAX_DEPTH
from app.files.text import decode


def read_tree(name: str, content: bytes) -> Element:
    """Names lose namespace, case and hyphens: QTI 3's `qti-item-body` and QTI 2's `itemBody` are both `itembody`."""
    text = decode(name, content)
    depth = 0
    try:
        for event, element in iterparse(io.StringIO(text.lstrip()), ("start", "end")):
            depth += 1 if event == "start" else -1
            if depth > MAX_DEPTH:
                raise InvalidError(f"{name}: the XML is nested more than {MAX_DEPTH} deep.")
            if event == "end":
                element.tag = _plain(element.tag)
                element.attrib = {_plain(key): value for key, value in element.attrib.items()}
    except ParseError as error:
        line = error.position[0] + text.count("\n", 0, len(text) - len(text.lstrip()))
        raise InvalidError(
            f"{name}, line {line}: the XML cannot be read ({ErrorString(error.code)}). Export it again."
        ) from error
    except DefusedXmlException as error:
        raise InvalidError(f"{name}: the XML defines entities, which is not allowed. Remove its DOCTYPE.") from error
    root: Element = element
    return root


def text_at(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()


def _plain(name: str) -> str:
    name = name.rpartition("}")[2].lower()
    return name if name.startswith("data-") else name.removeprefix("qti-").replace("-", "")
