import pytest

from app.errors import InvalidError
from app.files import text
from app.files.text import decode, read_json


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("written", ["", "é", "Zoë;1", "größe,€5,l’été", "1,0,1\n" * 5000 + "José"], ids=len)
def test_encodings(written, encoding):
    assert decode("a.csv", written.encode(encoding)) == written


def test_a_mention_of_an_encoding_is_only_text():
    assert decode("a.csv", "coding: cp1252,é,数学".encode()) == "coding: cp1252,é,数学"


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n\0\0", b"\x81\x8d", "a,b".encode("utf-16-le")])
def test_what_is_not_text_is_refused(content):
    with pytest.raises(InvalidError, match=r"a\.csv: the file is not text"):
        decode("a.csv", content)


def test_size_limit(monkeypatch):
    monkeypatch.setattr(text, "MAX_BYTES", 1_000_000)
    with pytest.raises(InvalidError, match="limit of 1 MB"):
        decode("a.csv", b"1" * 1_000_001)


def test_json_keys_may_recur_in_other_objects_and_inside_strings():
    content = rb'{"a": {"a": 1}, "b": [{"a": "\"a\": NaN ]]"}, {"a": 2}]}'
    assert read_json("a.json", content) == {"a": {"a": 1}, "b": [{"a": '"a": NaN ]]'}, {"a": 2}]}


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (" ", "empty"),
        ('{\n "a" 1}', "line 2, column 6"),
        ('{"a": 1,\n "\\u0061": 2}', "line 2, column 2.*given twice"),
        ('{"a": NaN}', "line 1, column 7.*NaN"),
        ("[" * 65 + "]" * 65, "column 65.*nested"),
        ("[" * 100_000, "column 65.*nested"),
        ("9" * 5000, "too many digits"),
    ],
    ids=lambda value: value[:20],
)
def test_json_faults(written, message):
    with pytest.raises(InvalidError, match=rf"a\.json.*{message}"):
        read_json("a.json", written.encode())
