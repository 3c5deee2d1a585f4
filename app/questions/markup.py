"""Markdown with LaTeX formulas, as HTML and MathML that needs no script and no inline style."""

import re
from collections.abc import Sequence
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup, escape
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

from app.questions.sanitising import sanitise

_FORMULA_TOKENS = ("math_inline", "math_inline_double", "math_block")

# The converter recurses, and nesting some thousands deep overflows the stack and ends the process.
# A cap on length bounds the depth, provided that a formula cannot define macros.
_MAX_FORMULA_LENGTH = 1_000
_MACRO_DEFINITION = re.compile(r"\\(?:[egx]?def|(?:future)?let|(?:new|renew|provide)command)(?![a-zA-Z])")


@lru_cache(maxsize=4096)
def render(text: str) -> Markup:
    """Paragraphs, lists and tables, for the text of a question."""
    return sanitise(_MARKDOWN.render(text))


@lru_cache(maxsize=4096)
def render_inline(text: str) -> Markup:
    """A phrase with no block around it, for a label or a table cell."""
    return sanitise(_MARKDOWN.renderInline(text))


def formula_errors(text: str) -> list[str]:
    """The formulas that would show as their source: they do not parse, are too long or define macros."""
    tokens = (token for block in _MARKDOWN.parse(text) for token in block.children or [block])
    return [_source(token) for token in tokens if token.type in _FORMULA_TOKENS and _mathml(token) is None]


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
    return _mathml(tokens[index]) or f"<code>{escape(_source(tokens[index]))}</code>"


def _render_image(
    renderer: RendererHTML, tokens: Sequence[Token], index: int, options: OptionsDict, env: EnvType
) -> str:
    """Pages load no outside images, so a picture becomes a link that bears its description."""
    image = tokens[index]
    return f'<a href="{escape(image.attrs["src"])}">{escape(image.content or "Picture")}</a>'


def _markdown() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    # No space inside the dollars and no digit outside them: "$5 and $6" is money.
    markdown.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    for name in _FORMULA_TOKENS:
        markdown.add_render_rule(name, _render_formula)
    markdown.add_render_rule("image", _render_image)
    return markdown


_LATEX = LatexToMathML(fancy_error=False)
_MARKDOWN = _markdown()
