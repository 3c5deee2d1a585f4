"""Formulas as platforms write them, as LaTeX."""

import re

from bs4 import Tag

from app.errors import InvalidError

FORMULA = re.compile(r"\\\((.{1,2000}?)\\\)|(?<!\\)\\\[(.{1,2000}?)\\\]|\$\$([^$].{0,2000}?)\$\$", re.DOTALL)

_ROWS = ("math", "mrow", "mstyle", "mpadded", "mtd")
_LAYOUTS = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msup": "{{{0}}}^{{{1}}}",
    "msub": "{{{0}}}_{{{1}}}",
    "msubsup": "{{{0}}}_{{{1}}}^{{{2}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munder": r"\underset{{{1}}}{{{0}}}",
    "munderover": r"\underset{{{1}}}{{\overset{{{2}}}{{{0}}}}}",
}


def latex_text(text: str) -> str:
    return rf"\text{{{_literal(text)}}}"


def latex_of(mathml: Tag) -> str:
    """Presentation MathML. Anything else is refused, since a formula with a part missing misleads."""
    name = mathml.name.rpartition(":")[2]
    children = mathml.find_all(True, recursive=False)
    if name == "semantics" and children:
        source = next((child for child in children if "tex" in str(child.get("encoding", "")).lower()), None)
        return source.get_text() if source else latex_of(children[0])
    text = re.sub("[\u2061-\u2064]", "", mathml.get_text())
    parts = [latex_of(child) for child in children]
    match name:
        case "mi" if len(text.strip()) > 1:
            return rf"\mathrm{{{_literal(text.strip())}}}"
        case "mi" | "mn" | "mo":
            return _literal(text.strip())
        case "mtext":
            return latex_text(text)
        case "mspace":
            return r"\,"
        case "msqrt":
            return rf"\sqrt{{{' '.join(parts)}}}"
        case "mfenced":
            start, end = (_literal(str(mathml.get(*side))) or "." for side in (("open", "("), ("close", ")")))
            return rf"\left{start} {str(mathml.get('separators', ','))[:1].join(parts)} \right{end}"
        case "mtr":
            return " & ".join(parts)
        case "mtable":
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    if name in _ROWS:
        return " ".join(parts)
    try:
        return _LAYOUTS[name].format(*parts)
    except LookupError:
        raise InvalidError(f"A formula uses MathML that cannot be converted ({name}).") from None


def _literal(text: str) -> str:
    return re.sub(r"[{}$%&#_]", r"\\\g<0>", text)
