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
from app.instruments.kinds.network_document import NetworkDocument
from app.instruments.kinds.poset_documents import PosetDocument, SkillsDocument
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
    *("\u200b", "2027-01-02", '"a"', "😀", "B", "2"),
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
ITEM = {"cost": weights, "repeatable": st.booleans(), "question": questions()}
stops = some(probability=st.none() | st.floats(0.1, 1), min_items=st.integers(0, 3), max_items=st.integers(3, 9))
heads = some(
    {"title": names},
    description=prose,
    uncalibrated=st.booleans(),
    loss=weights,
    strategy=some(select=st.sampled_from(["gdi", None]), target=names, stop=stops),
)


@st.composite
def skills_documents(draw):
    skills, listed, items = draw(ids()), draw(st.booleans()), []
    for name in draw(ids(0)):
        item = {"id": name, "skills": draw(among(skills))} | draw(some(**ITEM))
        if draw(st.booleans()):
            patterns = map("".join, product("01", repeat=len(item["skills"])))
            items.append(item | {"model": "gdina", "probabilities": {pattern: draw(chances) for pattern in patterns}})
        else:
            items.append(item | draw(some(model=st.just("dino"), guess=chances, slip=chances)))
    about = some(**WORDS, prerequisites=among(skills), **({} if listed else {"prior": chances}))
    document = {"kind": "skills", "skills": [{"id": name} | draw(about) for name in skills], "items": items}
    if listed:
        states = draw(st.lists(among(skills), min_size=1, max_size=3, unique_by=frozenset))
        document["prior"] = [{"state": state, "probability": draw(weights)} for state in states]
    return document


@st.composite
def poset_documents(draw):
    states = draw(ids())
    about = some({"prior": weights} if draw(st.booleans()) else {}, **WORDS, covers=among(states))
    item = some({"state": st.sampled_from(states)}, **ITEM, guess=chances, slip=chances)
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
    return draw(some(unlisted=st.floats(0, 0.9))) | {
        "kind": "network",
        "exclusive": exclusive,
        "conditions": [{"id": name} | draw(condition) for name in conditions],
        "items": [{"id": name} | draw(finding) for name in findings],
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


@pytest.mark.parametrize("name", ["chest", "diamond", "fractions"])
def test_the_examples_come_back_unchanged(name):
    assert_unchanged(json.loads((files("app.examples") / f"{name}.json").read_text("utf-8")))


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


def test_every_field_of_a_document_has_a_place_in_the_workbook():
    """A field added to the documents needs a column or a setting, and a line in the strategies above."""
    schemas = [kind.model_json_schema() for kind in (SkillsDocument, PosetDocument, NetworkDocument)]
    parts = [part for schema in schemas for name, part in [("", schema), *schema["$defs"].items()] if name != "Stop"]
    assert {field for part in parts for field in part["properties"]} == {
        *(
            "format",
            "kind",
            "title",
            "description",
            "uncalibrated",
            "loss",
            "strategy",
            "select",
            "target",
            "inference",
        ),
        *("stop", "id", "name", "skills", "prerequisites", "prior", "state", "probability", "states", "covers"),
        *("items", "cost", "repeatable", "guess", "slip", "model", "probabilities", "question", "type", "text"),
        *("images", "choices", "key", "tolerance", "simplest", "case_sensitive", "exclusive", "unlisted"),
        *("conditions", "cant_miss", "factors", "group", "leak", "links", "implies", "synonyms"),
    }


@pytest.mark.parametrize("name", TEMPLATES)
def test_templates_import_whole(name):
    instrument, imported = import_files("t.xlsx", {"t.xlsx": TEMPLATES[name]()})
    assert len(instrument.items) >= 3
    assert imported.left_out == []
    assert instrument.document.title != "t"
