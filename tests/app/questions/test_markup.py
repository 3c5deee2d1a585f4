import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markupsafe import Markup

from app.questions.markup import formula_errors, render, render_inline


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**Two** halves", "<p><strong>Two</strong> halves</p>"),
        (r"$3\frac{1}{2}$", "<math><mn>3</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math>"),
        ("$x^2$", "<msup><mi>x</mi><mn>2</mn></msup>"),
        (r"$\sqrt[3]{8}$", "<mroot><mn>8</mn><mn>3</mn></mroot>"),
        (r"$\binom{4}{2}$", '<mfrac linethickness="0">'),
        ("$$\nx\n$$", '<math display="block">'),
        ("Solve\n$$x$$ now", '<math display="block">'),
        ("|a|\n|-:|\n|1|", '<td class="cell-right">1</td>'),
        (r"$\begin{array}{r}1\\\hline 2\end{array}$", '<mtd class="cell-right rule-top">'),
        ("<b>x</b>", "&lt;b&gt;x&lt;/b&gt;"),
        (r"$\text{<b>x</b>}$", "<mtext>&lt;b&gt;x&lt;/b&gt;</mtext>"),
        (r"$\oops{<b>}$", r"<code>$\oops{&lt;b&gt;}$</code>"),
        ("![A pie](https://a.example/pie.png)", ">A pie</a>"),
    ],
)
def test_renders(text, expected):
    assert expected in render(text)


@pytest.mark.parametrize("text", ["$5 and $6", "$5-$6", "5$ or 6$", "It costs $5.", "1. Not a list"])
def test_stays_as_written(text):
    assert render_inline(text) == text


def test_templates_need_not_escape_the_result():
    assert isinstance(render("x"), Markup)
    assert isinstance(render_inline("x"), Markup)


@pytest.mark.parametrize(
    ("text", "errors"),
    [
        (r"$\frac12$, $5 and $6, `$\oops$`", []),
        (r"$\frac{1$ and $x$ and $$\oops$$", [r"$\frac{1$", r"$$\oops$$"]),
        ("$$\n\\oops\n$$", [r"$$\oops$$"]),
        ("|a|\n|-|\n|$x^$|", ["$x^$"]),
    ],
)
def test_lists_formulas_that_do_not_parse(text, errors):
    assert formula_errors(text) == errors


@pytest.mark.parametrize(
    "latex",
    ["{" * 999, "{" * 9_990, r"\def\a{" + "\\sqrt" * 90 + r"}\def\b{" + r"\a" * 200 + r"}\b x"],
    ids=["deep", "long", "macros"],
)
def test_formula_nested_too_deeply_shows_as_its_source(latex):
    assert render_inline(f"${latex}$") == f"<code>${latex}$</code>"


PIECES = [
    *'$`<>"{}x \n',
    "<script>",
    '<i style="color:red" onclick="x">',
    "[a](javascript:x)",
    "![a](//a.example)",
    r"$\color{red}x\!y$",
    r"$$\begin{align}x\label{answer}\end{align}$$",
    r"\text{",
]


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_nothing_needs_a_looser_content_security_policy(text):
    for tag in re.findall("<[^>]*>", render(text) + render_inline(text)):
        assert not re.search(r'^<(script|img)| (style|id|on\w+)="|href="javascript', tag)


@pytest.mark.parametrize("text", ["2*3*4 = ?", "a*b*c", "(1+2)*3*(4+5)", "2**3**2", "- 3 + 4", "> 5", "# of sides"])
def test_arithmetic_stays_as_typed(text):
    assert render(text).striptags() == text


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        (r"2\frac{3}{4}", "2 and 3 over 4"),
        (r"\frac{x+1}{2}", "(x + 1) over 2"),
        (r"\sqrt{x}<y^2", "square root of x &lt; y to the power 2"),
    ],
)
def test_a_formula_in_a_label_has_a_name_in_words(formula, words):
    assert f'aria-label="{words}"' in render_inline(f"${formula}$").replace(" < ", " &lt; ")
