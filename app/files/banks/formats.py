"""Telling the formats of question banks apart."""

import re
from typing import Literal

XML_SUFFIXES = (".xml", ".qti")
TEXT_SUFFIXES = (".gift", ".txt")
ZIP_SUFFIXES = (".zip", ".imscc")
SUFFIXES = XML_SUFFIXES + TEXT_SUFFIXES + ZIP_SUFFIXES

AIKEN_KEY = re.compile(r"^[ \t]*ANSWER[ \t]*:[ \t]*([A-Z])[ \t\r]*$", re.IGNORECASE | re.MULTILINE)
_GIFT = re.compile(
    r"^[ \t]*(?:\$CATEGORY:|::.+::)|\{\s*(?:[=~#]|(?:T|F|TRUE|FALSE)\s*[#}])|\s\{\}", re.IGNORECASE | re.MULTILINE
)


def text_format(name: str, text: str, *, or_table: bool = False) -> Literal["gift", "aiken"] | None:
    """Where it may be a table, whose cells may hold anything, a first line of headings says that it is one."""
    if name.lower().endswith(".gift"):
        return "gift"
    first = text.lstrip().partition("\n")[0].strip()
    if or_table and "\t" in first and "{" not in first and not first.startswith(("//", "::")):
        return None
    if AIKEN_KEY.search(text):
        return "aiken"
    return "gift" if _GIFT.search(text) else None
