"""Markdown with LaTeX formulas, as HTML and MathML that needs no script and no inline style."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup, escape
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

from app.questions.sanitising import sanitise
from app.questions.speech import spoken

_FORMULA_TOKENS = ("math_inline", "math_inline_double", "math_block")

# The converter recurses, and nesting some thousands deep overflows the stack and ends the process.
# A cap on length bounds the depth, provided that a formula cannot define macros.
_MAX_FORMULA_LENGTH = 1_000
_MACRO_DEFINITION = re.compile(r"\\(?:[egx]?def|(?:future)?let|(?:new|renew|provide)command)(?![a-zA-Z])")

# Authors cannot write HTML, so only `_render_image` makes this tag.
_IMAGE_PLACE = re.compile(r'<img src="(\d+)"')
_SIGN = re.compile(r"\s*(?:[-+*]\s|[>#])")
"""At the start of a single line this is a sign, and not a list, a quotation or a heading."""
_TIMES = re.compile(r"(?<=[\d)])\*{1,2}(?=[\w(])|(?<=\w)\*{1,2}(?=[\d(])|(?<=\b\w)\*(?=\w\b)")
_ESCAPED = re.compile(r"\\([^\w\s]|_)")


def render(text: str, images: Mapping[str, str] | None = None) -> Markup:
    """Paragraphs, lists and tables, for the text of a question."""
    return _illustrated(text, images or {}, inline=False)


def render_inline(text: str, images: Mapping[str, str] | None = None) -> Markup:
    """A phrase with no block around it, for a label or a table cell."""
    return _illustrated(text, images or {}, inline=True)


def formula_errors(text: str) -> list[str]:
    """The formulas that would show as their source: they do not parse, are too long or define macros."""
    tokens = (token for block in _MARKDOWN.parse(text) for token in block.children or [block])
    return [_source(token) for token in tokens if token.type in _FORMULA_TOKENS and _mathml(token) is None]


def _illustrated(text: str, images: Mapping[str, str], *, inline: bool) -> Markup:
    uris = list(images.values())
    html = _html(text, tuple(images), inline)
    return Markup(_IMAGE_PLACE.sub(lambda place: f'<img src="{escape(uris[int(place[1])])}"', html))


@lru_cache(maxsize=4096)
def _html(text: str, image_names: tuple[str, ...], inline: bool) -> Markup:
    """Each image has its number for a source, which keeps its bytes out of the cache."""
    if "\n" not in text.strip() and _SIGN.match(text):
        text = "\\" + text.strip()
    convert = _MARKDOWN.renderInline if inline else _MARKDOWN.render
    return sanitise(convert(text, {"image_names": image_names, "inline": inline}))


def _source(formula: Token) -> str:
    return f"{formula.markup}{formula.content.strip()}{formula.markup}"


def _mathml(formula: Token) -> str | None:
    if len(formula.content) > _MAX_FORMULA_LENGTH or _MACRO_DEFINITION.search(formula.content):
        return None
    try:
        return _LATEX.convert_with_local_state(formula.content, displaystyle=formula.markup == "$$")
    except LatexError:
        return None


def _render_formula(
    renderer: RendererHTML, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType
) -> str:
    if not (mathml := _mathml(tokens[index])):
        return f"<code>{escape(_source(tokens[index]))}</code>"
    if not env["inline"]:
        return mathml
    return mathml.replace("<math", f'<math aria-label="{escape(spoken(mathml) or tokens[index].content)}"', 1)


def _render_image(
    renderer: RendererHTML, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType
) -> str:
    """Pages load no outside images, so one that the question does not carry becomes a link."""
    image = tokens[index]
    source = str(image.attrs["src"])
    description = escape(_ESCAPED.sub(r"\1", image.content) or "Picture")
    for number, name in enumerate(env["image_names"]):
        if name in (source, unquote(source)):
            return f'<img src="{number}" alt="{description}">'
    return f'<a href="{escape(source)}">{description}</a>'


def _times(state: StateInline, silent: bool) -> bool:
    """The stars of 2*3*4 multiply, where Markdown would take them for emphasis and drop them."""
    if not (stars := _TIMES.match(state.src, state.pos)):
        return False
    state.pending += "" if silent else stars[0]
    state.pos = stars.end()
    return True


def _markdown() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    # No space inside the dollars and no digit outside them: "$5 and $6" is money.
    markdown.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    markdown.inline.ruler.before("emphasis", "times", _times)
    for name in _FORMULA_TOKENS:
        markdown.add_render_rule(name, _render_formula)
    markdown.add_render_rule("image", _render_image)
    return markdown


_LATEX = LatexToMathML(fancy_error=False)
_MARKDOWN = _markdown()
