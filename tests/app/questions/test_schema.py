import pytest
from pydantic import TypeAdapter, ValidationError

from app.questions.schema import Question

QUESTION = TypeAdapter(Question)
CHOICES = [{"id": "a", "text": "One"}, {"id": "b", "text": "Two"}]


def read(fields):
    return QUESTION.validate_python({"text": "Which?"} | fields)


@pytest.mark.parametrize(
    ("fields", "key"),
    [
        ({"type": "choice", "choices": CHOICES, "key": "b"}, "b"),
        ({"type": "multiple", "choices": CHOICES, "key": ["a", "b"]}, ("a", "b")),
        ({"type": "number", "key": "1 1/2"}, "1 1/2"),
        ({"type": "number", "key": -3}, "-3"),
        ({"type": "number", "key": 0.1}, "0.1"),
        ({"type": "number", "key": 1e-7}, "0.0000001"),
        ({"type": "text", "key": "half"}, ("half",)),
        ({"type": "text", "key": ["half", "a half"]}, ("half", "a half")),
    ],
)
def test_accepts_and_survives_storage(fields, key):
    question = read(fields)
    assert question.key == key
    assert {QUESTION.validate_json(QUESTION.dump_json(question))} == {question}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"type": "choice", "choices": CHOICES, "key": "c"}, "'c' is not among the choices.*a and b"),
        ({"type": "multiple", "choices": CHOICES, "key": ["a", "z"]}, "'z' is not among the choices"),
        ({"type": "choice", "choices": [*CHOICES, CHOICES[0]], "key": "a"}, "Duplicate choice id 'a'"),
        ({"type": "choice", "choices": CHOICES[:1], "key": "a"}, "at least 2"),
        ({"type": "multiple", "choices": CHOICES, "key": []}, "at least 1"),
        ({"type": "number", "key": "three"}, "'three' cannot be read as a number"),
        ({"type": "number", "key": "1,500"}, "more than one way"),
        ({"type": "number", "key": "1/0"}, "cannot be 0"),
        ({"type": "number", "key": float("nan")}, "cannot be read"),
        ({"type": "number", "key": 1e300}, "too long"),
        ({"type": "number", "key": True}, "valid string"),
        ({"type": "number", "key": 1, "tolerance": float("inf")}, "finite"),
        ({"type": "number", "key": 1, "tolerance": -1}, "greater than or equal to 0"),
        ({"type": "number", "key": 1, "units": "cm"}, "Extra inputs"),
        ({"type": "number", "key": 1, "text": "x" * 10_001}, "at most 10000"),
        ({"type": "number", "key": 1, "text": " \n"}, "blank"),
        ({"type": "text", "key": ["half", " "]}, "blank"),
        ({"type": "text", "key": []}, "at least 1"),
        ({"type": "essay"}, "'essay'"),
    ],
)
def test_refusal_names_the_cause(fields, cause):
    with pytest.raises(ValidationError, match=cause):
        read(fields)


def test_json_schema_describes_every_field_and_both_forms_of_a_key():
    models = QUESTION.json_schema()["$defs"]
    for model in models.values():
        assert all("description" in field for name, field in model["properties"].items() if name != "type")
    for name, types in [("Number", {"string", "number"}), ("ShortText", {"string", "array"})]:
        assert {form["type"] for form in models[name]["properties"]["key"]["anyOf"]} == types
