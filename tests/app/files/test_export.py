import base64
import io
import json
import random
import zipfile
from importlib.resources import files
from itertools import product

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.files.blanks import TEMPLATES
from app.files.export import as_workbook
from app.files.sheets.reading import read_tables
from app.instruments.documents import as_json, parse
from app.instruments.kinds.poset_documents import steps_of
from app.instruments.kinds.responses import written
from app.instruments.reading import import_files
from tests import brute_force

AWKWARD = [
    *(
        "1",
        "01",
        "1.0",
        "0",
        "1,5",
        "1.125",
        "NA",
        "-",
        "=x",
        "a",
        "A",
        "a b",
        "a  b",
        "a_b",
        "_",
        "a;b",
        "a, b",
        "a|b",
    ),
    *("guess", "item", "Total", "none", "defaults", "TRUE", 'exact:"a"', "long:1", "_x0041_", "<r>a</r>", "e\u0301"),
    *("*", "json:1", "-1", "1-5", "0.5", "\u200b", "2027-01-02", '"a"', "😀", "B", "2"),
]
names = st.sampled_from(AWKWARD) | st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=4)
prose = (
    names
    | st.sampled_from([" a\n\nb ", "a\r\nb", "a\n b\tc", "\x01a", "a\xa0", "a\x00"])
    | st.text(max_size=5).map("x{}".format)
)
chances = st.sampled_from([0, 1, 0.125, 0.1 + 0.2, 5e-324]) | st.floats(0, 1)
weights = chances | st.sampled_from([1.125, 1200, 1e300]) | st.floats(0, 1e18)


def some(required=(), **optional):
    return st.fixed_dictionaries(dict(required), optional=optional)


def ids(least=1):
    return st.lists(names, min_size=least, max_size=4, unique=True)


def among(known):
    return st.lists(st.sampled_from(known), unique=True, max_size=3)


@st.composite
def questions(draw):
    kind = draw(st.sampled_from(["choice", "multiple", "number", "text"]))
    question = {"type": kind, "text": draw(prose)}
    if kind == "number":
        keys = st.sampled_from(["3/4", " 1 1/2", "0,5", "1.50", "007", 17, 0.1])
        return question | draw(some({"key": keys}, tolerance=weights, simplest=st.booleans()))
    if kind == "text":
        return question | draw(
            some({"key": prose | st.lists(prose, min_size=1, max_size=3)}, case_sensitive=st.booleans())
        )
    offered = draw(st.just(["a", "b", "c"]) | ids(2))
    key = draw(
        st.sampled_from(offered) if kind == "choice" else st.lists(st.sampled_from(offered), min_size=1, max_size=3)
    )
    return question | {"choices": [{"id": name, "text": draw(prose)} for name in offered], "key": key}


WORDS = {"name": names, "description": prose}


@st.composite
def responses(draw, sides):
    if draw(st.booleans()):
        value = names | st.integers(-9, 9) | st.sampled_from([0.5, 1.125, 1e-7, 1e20])
        values = draw(st.lists(value, min_size=2, max_size=3, unique_by=lambda value: written(value).casefold()))
        labels = st.lists(names, min_size=len(values), max_size=len(values), unique_by=str.casefold)
        response = draw(some({"type": st.just("categories"), "values": st.just(values)}, labels=labels))
        distribution = st.permutations([0.1 + 0.2, 0.7, 0][: len(values)])
    else:
        low, high = draw(st.sampled_from([(0, 1), (-3, 3), (0, 1200)]))
        response = {"type": "score", "min": low, "max": high, "better": draw(st.sampled_from(["higher", "lower"]))}
        response |= draw(
            some({"norms": st.sampled_from(["raw", "age_and_education"])}, unit=names, whole=st.booleans())
        )
        normal = some({"mean": st.floats(-9, 9), "sd": st.floats(0.01, 9)})
        distribution = normal | some({"weights": st.just([0, 1.125])}, ceiling=chances)
    return response | draw(some(distributions=some(dict.fromkeys(sides, distribution))))


ITEM = {"cost": weights, "repeatable": st.booleans(), "question": questions(), "pilot": st.booleans()}
SIDES = ("lacks", "has")
each = weights | st.dictionaries(names, weights, max_size=2)
cell = some({"decide": names, "truth": st.lists(names, max_size=2), "loss": weights})
constraints = some(
    start=ids(0), per_skill=st.integers(0, 3), exposure=st.none() | st.floats(0.1, 1), variety=st.just(0.125)
)
stops = some(probability=st.none() | st.floats(0.1, 1), min_items=st.integers(0, 3), max_items=st.integers(3, 9))
heads = some(
    {"title": names},
    description=prose,
    uncalibrated=st.booleans(),
    loss=weights | some(missed=each, false=each) | some({"table": st.lists(cell, max_size=1)}, otherwise=weights),
    strategy=some(select=st.sampled_from(["gdi", None]), target=names, stop=stops, constraints=constraints),
)


@st.composite
def skills_documents(draw):
    skills, listed, items = draw(ids()), draw(st.booleans()), []
    levels = {name: draw(st.just([]) | ids(2)) for name in skills}
    steps = [step for name in skills for step in steps_of(name, levels[name])]
    for name in (asked := draw(ids(0))):
        item = {"id": name, "skills": draw(among(steps))} | draw(some(**ITEM, excludes=among(asked)))
        patterns = list(map("".join, product("01", repeat=len(item["skills"]))))
        if draw(st.booleans()):
            model = draw(st.sampled_from(["dina", "dino", "gdina"]))
            items.append(item | {"model": model, "response": draw(responses(patterns if model == "gdina" else SIDES))})
        elif draw(st.booleans()):
            items.append(item | {"model": "gdina", "probabilities": {pattern: draw(chances) for pattern in patterns}})
        else:
            items.append(item | draw(some(model=st.just("dino"), guess=chances, slip=chances)))
    about = some(**WORDS, prerequisites=among(steps), **({} if listed else {"prior": chances}))
    document = {
        "kind": "skills",
        "skills": [{"id": name, "levels": levels[name]} | draw(about) for name in skills],
        "items": items,
    }
    if listed:
        states = draw(st.lists(among(steps), min_size=1, max_size=3, unique_by=frozenset))
        document["prior"] = [{"state": state, "probability": draw(weights)} for state in states]
    return document


@st.composite
def poset_documents(draw):
    states = draw(ids())
    about = some({"prior": weights} if draw(st.booleans()) else {}, **WORDS, covers=among(states))
    item = some({"state": st.sampled_from(states)}, **ITEM, guess=chances, slip=chances)
    item |= some({"state": st.sampled_from(states), "response": responses(SIDES)}, **ITEM)
    items = [{"id": name} | draw(item) for name in draw(ids(0))]
    return {"kind": "poset", "states": [{"id": name} | draw(about) for name in states], "items": items}


@st.composite
def network_documents(draw):
    conditions, findings, exclusive = draw(ids()), draw(ids()), draw(st.booleans())
    factors = [name for name in draw(ids(0)) if name not in findings]
    condition = some(
        {"prior": weights if exclusive else chances} if draw(st.booleans()) else {},
        **WORDS,
        cant_miss=st.floats(1e-9, 0.9),
        factors=st.dictionaries(st.sampled_from(factors), weights) if factors else st.just({}),
    )
    links = st.dictionaries(st.sampled_from(conditions), chances)
    synonyms = st.lists(names | st.just(""), max_size=3)
    finding = some(**WORDS, **ITEM, leak=chances, links=links, implies=among(findings), synonyms=synonyms)
    values = draw(st.lists(names, min_size=2, max_size=3, unique_by=str.casefold))
    shares = st.dictionaries(st.sampled_from(values), st.floats(0, 0.3), max_size=len(values) - 1)
    sides = st.dictionaries(st.sampled_from(conditions), shares)
    valued = some(
        {"id": st.just("valued"), "values": st.just(values)},
        distributions=sides,
        default=shares,
        excludes=among(findings),
    )
    return draw(some(unlisted=st.floats(0, 0.9))) | {
        "kind": "network",
        "exclusive": exclusive,
        "conditions": [{"id": name} | draw(condition) for name in conditions],
        "items": [{"id": name} | draw(finding) for name in findings] + [draw(valued)] * exclusive,
        "factors": [{"id": name} | draw(some(name=names, group=names)) for name in factors],
    }


def assert_unchanged(data):
    original = parse(data)
    imported = read_tables({"book.xlsx": as_workbook(as_json(original))}, "Another title")
    assert imported.left_out == []
    back = parse(imported.document)
    assert back.model_dump() == original.model_dump()
    assert back == original
    assert as_json(back).get("strategy") == as_json(original).get("strategy")


@pytest.mark.parametrize("documents", [skills_documents, poset_documents, network_documents])
@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_any_document_comes_back_unchanged(documents, data):
    assert_unchanged(data.draw(heads) | data.draw(documents()))


@settings(max_examples=15)
@given(brute_force.skills_documents() | brute_force.poset_documents())
def test_the_engines_random_instruments_come_back_unchanged(document):
    assert_unchanged(document)


@pytest.mark.parametrize("name", ["battery.json", "chest.json", "diamond.json", "fractions.json"])
def test_the_examples_come_back_unchanged(name):
    assert_unchanged(json.loads((files("app.examples") / name).read_text("utf-8")))


def test_images_and_texts_longer_than_a_cell_come_back():
    gif = b"GIF89a\x01\x00\x01\x00\x00\x00\x00" + random.Random(0).randbytes(60_000) + b";"
    question = {
        "type": "text",
        "text": "![A dot](1) " + "\x01 😀" * 3000,
        "key": ["dot"],
        "images": {"1": "data:image/gif;base64," + base64.b64encode(gif).decode()},
    }
    item = {"id": "NA", "skills": ["a"], "question": question}
    assert_unchanged({"kind": "skills", "title": "Dots", "skills": [{"id": "a"}], "items": [item]})


def test_text_never_becomes_a_formula_or_a_link():
    skills = [{"id": "=1+1", "name": "{=A1}", "description": "https://example.org"}]
    with zipfile.ZipFile(io.BytesIO(as_workbook({"kind": "skills", "title": "=x", "skills": skills}))) as book:
        xml = b"".join(book.read(name) for name in book.namelist() if name.startswith("xl/worksheets/"))
    assert b"<f" not in xml
    assert b"hyperlink" not in xml


def test_fields_that_have_no_column_come_back_too():
    item = {"id": "q1", "skills": ["a"], "novel": {"_x0041_": [1, "\x85  é"]}}
    document = {"kind": "skills", "title": "T", "skills": [{"id": "a", "colour": "red"}], "items": [item], "new": [1]}
    imported = read_tables({"book.xlsx": as_workbook(document)}, "T")
    assert (imported.document, imported.left_out) == (document | {"format": 1}, [])


@pytest.mark.parametrize("name", TEMPLATES)
def test_templates_import_whole(name):
    instrument, imported = import_files("t.xlsx", {"t.xlsx": TEMPLATES[name]()})
    assert len(instrument.items) >= 3
    assert imported.left_out == []
    assert instrument.document.title != "t"
