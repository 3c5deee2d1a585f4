"""The HTML, Markdown or plain text of a bank, as the Markdown of a question."""

import re
import warnings
from collections.abc import Callable
from html import escape
from urllib.parse import quote, unquote

from bs4 import BeautifulSoup, ParserRejectedMarkup, Tag
from markdown_it import MarkdownIt
from markdownify import MarkdownConverter

from app.errors import InvalidError
from app.files.banks.entries import Text
from app.files.banks.formulas import FORMULA, latex_of, latex_text

_MAX_TAGS = 5_000
"""Line breaks and numbered lists take time that grows with the square of their number."""
_STYLES = {"strong": re.compile(r"font-weight\s*:\s*bold"), "em": re.compile(r":\s*(?:italic|underline)")}
_UNSEEN = "script, style, head, template, [hidden], .hidden-readable, .MathJax_Preview"
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_MEDIA = ("audio", "video", "iframe", "embed", "object", "svg", "canvas")
_FILE_NAME = re.compile(r".*\.(?:png|jpe?g|gif|webp)", re.IGNORECASE | re.DOTALL)
_NOT_A_TAG = re.compile(r"<(?!/?[a-zA-Z][\w:-]*(?:\s*/?>|\s[^<>]*=)|!--|audio|video)")
_CODE_OR_FORMULA = re.compile(rf"`[^`]*`|{FORMULA.pattern}", re.DOTALL)

_SPECIAL = re.compile(r"[\\`*_\[\]$|]|<(?! )|&(?=#?\w+;)")
_BLOCK_START = re.compile(r"^( ?)(#+(?= |$)|>|[-+](?= |$)|[-=][-= ]*$|~~~)")
_LIST_NUMBER = re.compile(r"^( ?\d+)([.)](?: |$))")
_RAISED = str.maketrans("0123456789+-−=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ")
_LOWERED = str.maketrans("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")

# Stand-ins for a formula's dollars until its neighbours are known: beside a digit a dollar reads as money.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_CROWDED = re.compile(f"(?<=[\\d⁰¹²³⁴-⁹₀-₉{_CLOSE}])(?={_OPEN})|(?<={_CLOSE})(?=[\\d⁰¹²³⁴-⁹₀-₉])")
_JOINER = "\N{WORD JOINER}"


def markdown_of(text: Text, place_image: Callable[[str], str]) -> str:
    """`place_image` is given the source of each image, and returns what the Markdown should refer to."""
    html = _html(text)
    if html.count("<") > _MAX_TAGS:
        raise InvalidError(f"Its text has more than {_MAX_TAGS:,} tags and line breaks.")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # That short text looks like an address or a file name.
        try:
            soup = BeautifulSoup(html, "html.parser")
        except ParserRejectedMarkup:
            raise InvalidError("Its HTML cannot be read.") from None
    for unseen in [*soup.select(_UNSEEN), *soup.find_all(style=_HIDDEN)]:
        unseen.extract()
    for name, style in _STYLES.items():
        for span in soup.find_all("span", style=style):
            span.name = name
    if soup.find(_MEDIA):
        raise InvalidError("It has sound, video or other embedded content, which cannot be shown.")
    try:
        markdown = _Converter(place_image).convert_soup(soup)
    except RecursionError:
        raise InvalidError("Its HTML is nested too deeply.") from None
    markdown = _CROWDED.sub(_JOINER, markdown).replace(_OPEN, "$").replace(_CLOSE, "$")
    return markdown.strip()


def _html(text: Text) -> str:
    source = re.sub(r"\r\n?", "\n", text.source).strip()
    if text.syntax == "markdown":
        return str(MarkdownIt("commonmark").enable("table").render(_CODE_OR_FORMULA.sub(_as_entities, source)))
    source = FORMULA.sub(_in_one_piece, escape(source) if text.syntax == "plain" else source)
    if text.syntax == "html":
        return source
    return re.sub(r"(?<!>)\n(?!\s*<)|\n(?=<(?:b|i|em|strong)>)", "<br>", _NOT_A_TAG.sub("&lt;", source))


def _as_entities(found: re.Match[str]) -> str:
    """Keeps Markdown's hands off a formula."""
    return found[0] if found[0].startswith("`") else re.sub(r"[\W_]", lambda mark: f"&#{ord(mark[0])};", found[0])


def _in_one_piece(formula: re.Match[str]) -> str:
    """Editors leave breaks and spans in formulas, and authors a bare <."""
    source = re.sub(r"<br\s*/?>|\n", " ", formula[0])
    source = re.sub(r"</?span\b[^<>]*>", "", source)
    return formula[0] if re.search(r"</\w+>|<img", source) else source.replace("<", "&lt;")


def _formula(latex: str, parent_tags: set[str]) -> str:
    latex = " ".join(latex.split())
    if parent_tags & {"td", "th"}:
        latex = latex.replace("|", r"\|")
    return f"{_OPEN}{latex}{_CLOSE}" if latex else ""


def _literal(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _BLOCK_START.sub(r"\1\\\2", _SPECIAL.sub(r"\\\g<0>", text)))


def _emphasised(mark: str, element: Tag, text: str) -> str:
    """Markdown ignores a mark between punctuation and a letter, so an invisible character parts them."""
    if not (core := text.strip()) or "\n\n" in core:
        return text
    before, after = (node.get_text() if node else "" for node in (element.previous_sibling, element.next_sibling))
    start = _JOINER if before[-1:].isalnum() and not text[0].isspace() and not core[0].isalnum() else ""
    end = _JOINER if after[:1].isalnum() and not text[-1].isspace() and not core[-1].isalnum() else ""
    return text.replace(core, f"{mark}{start}{core}{end}{mark}", 1)


class _Converter(MarkdownConverter):
    def __init__(self, place_image: Callable[[str], str]) -> None:
        super().__init__(heading_style="atx", bullets="-", wrap=True, wrap_width=None, table_infer_header=True)
        self._place_image = place_image

    def escape(self, text: str, parent_tags: set[str]) -> str:
        pieces, end = [], 0
        for formula in FORMULA.finditer(text):
            pieces += [_literal(text[end : formula.start()]), _formula("".join(formula.groups("")), parent_tags)]
            end = formula.end()
        return "".join(pieces) + _literal(text[end:])

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        source, description = str(el.get("src", "")), " ".join(str(el.get("alt", "")).split())
        if latex := el.get("data-equation-content"):
            return _formula(str(latex), parent_tags)
        if "/equation_images/" in source:
            return _formula(unquote(unquote(source.partition("/equation_images/")[2].partition("?")[0])), parent_tags)
        # Canvas describes an image by its file's name, which may hint at the key.
        description = "" if _FILE_NAME.fullmatch(description) else _literal(description)
        return f"![{description}]({_destination(self._place_image(source))})"

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        address = str(el.get("href", "")).strip()
        if unquote(address).startswith(("@@PLUGINFILE@@", "$IMS")) and not el.find("img"):
            name = unquote(address.partition("?")[0]).rpartition("/")[2]
            raise InvalidError(f"It links to the attached file {name}, which cannot be carried.")
        if not text.strip() or "_noformat" in parent_tags or not re.match("https?://|mailto:", address):
            return text
        return text.replace(text.strip(), f"[{text.strip()}]({_destination(address)})", 1)

    def convert_math(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return _formula(latex_of(el), parent_tags)

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        table, mark = (_RAISED, "^") if el.name == "sup" else (_LOWERED, "_")
        written = el.get_text().strip()
        if all(ord(character) in table for character in written):
            return written.translate(table) or text
        return _formula(f"{{}}{mark}{{{latex_text(written)}}}", parent_tags)

    def convert_em(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return (
            text if "_noformat" in parent_tags else _emphasised("**" if el.name in ("b", "strong") else "*", el, text)
        )

    convert_m_math = convert_mml_math = convert_math
    convert_sub = convert_sup
    convert_b = convert_strong = convert_i = convert_u = convert_em


def _destination(address: str) -> str:
    return quote(address, safe="/:?#@!&+,;=%")
