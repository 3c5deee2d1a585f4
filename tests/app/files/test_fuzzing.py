"""Damaged samples give each of our parsers a result or an InvalidError."""

import contextlib
import os
import random
import re

import pytest

from app.errors import InvalidError
from app.files.cases import read_cases
from app.files.hpo import read_hpo
from app.files.importing import read_any
from app.files.plates import read_results
from app.files.responses import read_responses
from app.files.roster import read_roster
from app.files.specimens import read_scanned, read_specimens
from app.instruments import outcomes
from app.instruments.documents import parse
from app.questions.markup import render_inline
from app.questions.numbers import parse_number
from tests.app.files.banks.test_xml_formats import ENTRY, FIVE, LABELS, SCORE, moodle, qti1, qti2
from tests.app.files.test_hpo import HEADER, OBO, line
from tests.app.files.test_plates import WELLS
from tests.app.instruments.test_outcomes import BINARY, COUNTED, RATED, TIMED

EXAMPLES = 30 * int(os.environ.get("ASCERTAIN_TEST_EXAMPLES", "5"))
AWKWARD = [
    *"\0\t\n\r \"'\\/%$#&<>{}[]()=~:;,.-+*^_|²½٣İß\xa0\u2028\u200b\u0301\ufeff😀",
    *("", "\x1b[31m", "\n\n", "0", "-1", "1/0", "1e999", "1e-999", "1e999999999", "9" * 400, "9" * 5000, "nan", "inf"),
    *(
        "null",
        "true",
        "[]",
        "{}",
        "&#0;",
        "&amp;",
        "\\ud800",
        "%100%",
        "..",
        "$$",
        "\\(",
        "\\frac",
        "\\left",
        "a" * 300,
    ),
]
HPOA = HEADER + line(frequency="3/7") + line("HP:2", "12%", "OMIM:2") + line("HP:30", "HP:0040281", "OMIM:2", "NOT")
RICH = (
    '<p>Q <b>b</b> \\(x^2\\)</p><ol start="2"><li>a</li></ol><table><tr><td colspan="2">c</td></tr></table>'
    '<math><mfrac><mn>1</mn><mi>x</mi></mfrac></math><a href="https://example.org/a">d</a>'
)
RANGE = "<or><varequal>4</varequal><and><vargte>3.5</vargte><varlte>4.5</varlte></and></or>"
CHOICES = "".join(f'<simpleChoice identifier="{name}">{name}</simpleChoice>' for name in "AB")


def importing(name):
    def read(text):
        imported = read_any(name, {name: text.encode()}, exclusive=False, as_written=False)
        if not name.endswith(".csv"):  # A table may be a draft with parts to come. A bank must be whole.
            try:
                parse(imported.document)
            except InvalidError as error:
                raise AssertionError(error) from error

    return read


def typed_number(text):
    try:
        parse_number(text)
    except ValueError as advice:
        if "number" not in str(advice) and not str(advice).endswith("."):
            raise


PARSERS = {
    "gift": (
        importing("a.gift"),
        "$CATEGORY: top/Sums\n\n// [tag:add]\n::One::[html]Is \\(x=1\\)? {~a =b#Yes ~%50%c}",
        "::Two::Q {#=1.5e3:1 =%50%1500:9 ~#No}\n\nQ {#-1..2}\n\nQ {T}\n\n[markdown]A {=b =c} *d*",
    ),
    "aiken": (importing("a.txt"), "Which?\nA. One\nB) Two\nANSWER: B\n\nAnd?\nA. x\nB. y\nANSWER: A\n"),
    "moodle": (
        importing("a.xml"),
        moodle("numerical", FIVE.replace("</answer>", "<tolerance>0.5</tolerance></answer>"), RICH),
        moodle("multichoice", FIVE + FIVE.replace("100", "0").replace("5", "6") + "<single>true</single>"),
    ),
    "qti": (
        importing("a.xml"),
        qti1(
            f"<response_lid><render_choice>{LABELS}</render_choice></response_lid>", [("<varequal>y</varequal>", SCORE)]
        ),
        qti1('<response_str><render_fib fibtype="Decimal"/></response_str>', [(RANGE, SCORE)]),
        qti2(f'<choiceInteraction responseIdentifier="R" maxChoices="1">{CHOICES}</choiceInteraction>'),
        qti2(RICH + ENTRY, "2.5", "float", '<equal toleranceMode="relative" tolerance="10"/>'),
    ),
    "sheets": (
        importing("a.csv"),
        "item,add,carry,guess,slip\nq1,1,0,0.1,10%\nq2,1,1,1/5,0.2\n",
        "id;skills;question;A;B;key;tolerance\nq1;add;Which?;x;y;B;\nq2;add, carry;Sum?;;;1,5;0,1\n",
        "finding,Flu,Cold,leak\nprior,0.1,0.2,\nFever,0.9,20%,0.01\nCough,0.3,0.5,0.02\n",
    ),
    "responses": (lambda text: read_responses("a.csv", text.encode(), ["q1", "q2"]), "id,q1,q2\na,1,0\nb,NA,1.0\n"),
    "cases": (
        lambda text: read_cases("a.jsonl", text.encode(), ["fever", "rash"], {}, ["flu"], missing_absent=False),
        '{"id": 17, "conditions": ["Flu"], "present": ["fever"], "absent": "rash", "values": {}}\n{"id": "b"}',
        '{"id": 1, "conditions": [], "present": ["fever"], "presenting": ["fever"], "context": null}',
    ),
    "obo": (lambda text: read_hpo(("a.obo", text.encode()), ("a.hpoa", HPOA.encode())), OBO),
    "hpoa": (lambda text: read_hpo(("a.obo", OBO.encode()), ("a.hpoa", text.encode())), HPOA),
    "roster": (
        lambda text: read_roster("a.csv", text.encode()),
        "Class 6B\n\nNo.;Surname;Forename;UPN;Extra time\n1;One;Student;007;25%\n2;Two;Student;008;50\nTotal: 2",
        "One, Student, 007\nTwo, Student, 008",
    ),
    "specimens": (
        lambda text: read_specimens("a.csv", text.encode()),
        "Rack;Well;Sample ID;Risk %\nR1;A01;12;2\n;;7;1/9",
    ),
    "scans": (read_scanned, "001\n002\r\n1.2E+3"),
    "plates": (
        lambda text: read_results("a.csv", text.encode(), WELLS, "round 1"),
        "Plate,Well,Sample Name,Call\n1,A01,KT-1-1,Not Detected\n1,B01,KT-1-2,POS\n1,H12,NTC,Pass",
        "plate;well;result\n1;A1;+\n1;B1;-",
    ),
    "numbers": (typed_number, "-1 1/2", "1,234.5e-3", "12½%"),
    **{
        f"outcomes {number}": (lambda text, item=item: outcomes.parsed(item, text), "1", "1,500", "2.5")
        for number, item in enumerate((BINARY, RATED, TIMED, COUNTED))
    },
    "formulas": (
        render_inline,
        r"$1\frac{1}{2} + \sqrt[3]{x_1^2}$ *a* $\left(\begin{matrix}a&b\\c\end{matrix}\right)$",
    ),
}


def pieces_of(text):
    return re.findall(r"\w+|.", text, re.DOTALL)


def damaged(text, chance):
    pieces = pieces_of(text)
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(pieces) + 1)
        end = start + chance.choice((0, 1, 1, 1, 2, 8))
        awkward, own = [chance.choice(AWKWARD)], chance.sample(pieces, min(1, len(pieces)))
        pieces[start:end] = chance.choice((awkward, awkward, awkward, own, [], pieces[start:end] * 3))
    return "".join(pieces)


@pytest.mark.parametrize("name", PARSERS)
def test_a_damaged_sample_is_read_or_refused(name):
    (read, *samples), chance, accepted = PARSERS[name], random.Random(name), 0
    for _ in range(EXAMPLES):
        with contextlib.suppress(InvalidError):
            read(damaged(chance.choice(samples), chance))
            accepted += 1
    assert accepted
