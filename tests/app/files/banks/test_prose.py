import pytest

from app.errors import InvalidError
from app.files.banks.entries import Text
from app.files.banks.prose import markdown_of
from app.questions.markup import formula_errors, render


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        (r"\( a_1 <br> + b \), \[x<y\] and $$c*d$$", "$a_1 + b$, $x<y$ and $c*d$"),
        (r'<img src="/equation_images/x%255E2?scale=1"> <img data-equation-content="\pi">', r"$x^2$ $\pi$"),
        ("<m:math><m:mfrac><m:mn>1</m:mn><m:mi>x</m:mi></m:mfrac></m:math>", r"$\frac{1}{x}$"),
        ("x<sup>2</sup> H<sub>2</sub>O a<sup>b</sup>", r"x² H₂O a${}^{\text{b}}$"),
        ('a<script>b</script><style>c</style><span style="display: none">d</span><!-- e -->', "a"),
        ('<span style="text-decoration: underline">a</span>', "*a*"),
        ('<img src="a b.png" alt="right.png">', "![](a%20b.png)"),
        ("<ul><li>a</li><li>b</li></ul>", "- a\n- b"),
    ],
)
def test_html(html, markdown):
    assert markdown_of(Text(html), str) == markdown
    assert not formula_errors(markdown)


@pytest.mark.parametrize("text", ["$a$ or $5", "2*3*4 _a_ `b`", "1. one", "# two", "- 3", "[a](b)", "---", "a\\"])
@pytest.mark.parametrize("syntax", ["html", "auto", "plain"])
def test_literal_text_stays_literal(text, syntax):
    assert render(markdown_of(Text(text, syntax), str)).strip() == f"<p>{text}</p>"


@pytest.mark.parametrize(
    ("html", "tag", "times"),
    [
        (r"2\(x\)\(y\)3", "<math", 2),
        ("<b>Note:</b>this", "<strong", 1),
        (r"<table><tr><td>a</td></tr><tr><td>\(|x|\)</td></tr></table>", "<math", 1),
    ],
)
def test_neighbours_do_not_break_markup(html, tag, times):
    assert render(markdown_of(Text(html), str)).count(tag) == times


def test_other_syntaxes():
    assert markdown_of(Text(r"**Is** \(a_1 * b_1 * c\) $5?", "markdown"), str) == r"**Is** $a_1 * b_1 * c$ \$5?"
    assert markdown_of(Text("Is a<b\nand c>d?", "auto"), str) == "Is a\\<b  \nand c>d?"


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ("<audio></audio>", "sound"),
        ("<div>" * 2000, "nested"),
        ("<math><mglyph/></math>", "mglyph"),
        ("<![x[ a", "HTML"),
    ],
    ids=range(4),
)
def test_what_cannot_be_shown_is_refused(html, cause):
    with pytest.raises(InvalidError, match=cause):
        markdown_of(Text(html), str)
