"""The HTML and MathML that an author's text may put on a page."""

import re

import nh3
from markupsafe import Markup

_HTML_TAGS = "a blockquote br code em h1 h2 h3 h4 h5 h6 hr img li ol p pre strong table tbody td th thead tr ul"
_MATHML_TAGS = (
    "math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow mspace "
    "msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"
)
_MATHML_ATTRIBUTES = (
    "accent accentunder aria-label columnspan depth display displaystyle fence form height largeop linethickness "
    "lspace mathvariant maxsize minsize movablelimits notation rspace scriptlevel separator stretchy "
    "symmetric voffset width"
)

# The content security policy forbids style attributes. Those that lay out a table become classes
# of the stylesheet; the rest (colours, fine spacing) are dropped.
_STYLE_CLASSES = {
    "text-align:left": "cell-left",
    "text-align:center": "cell-center",
    "text-align:right": "cell-right",
    "border-top:": "rule-top",
    "border-bottom:": "rule-bottom",
    "border-left:": "rule-left",
    "border-right:": "rule-right",
}
_CELLS = ("td", "th", "mtd")
_STYLED_CELL = re.compile(rf'(<(?:{"|".join(_CELLS)})\b[^<>]*?) style="([^"]*)"')

_CLEANER = nh3.Cleaner(
    tags={*_HTML_TAGS.split(), *_MATHML_TAGS.split()},
    attributes={"a": {"href", "title"}, "img": {"src", "alt"}, "ol": {"start"}}
    | {tag: set(_MATHML_ATTRIBUTES.split()) for tag in _MATHML_TAGS.split()},
    allowed_classes={tag: set(_STYLE_CLASSES.values()) for tag in _CELLS},
    url_schemes={"http", "https", "mailto"},
)


def sanitise(html: str) -> Markup:
    """Keep only the listed tags, attributes and classes."""
    return Markup(_CLEANER.clean(_STYLED_CELL.sub(_style_as_classes, html)))


def _style_as_classes(cell: re.Match[str]) -> str:
    style = cell[2].replace(" ", "")
    classes = " ".join(name for declaration, name in _STYLE_CLASSES.items() if declaration in style)
    return f'{cell[1]} class="{classes}"'
