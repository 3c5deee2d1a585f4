"""Bytes to text, and text to JSON."""

import io
import json
import re
from collections.abc import Iterator

from charset_normalizer import from_bytes

from app.errors import InvalidError
from app.files.shapes import MAX_CONTAINERS, MAX_DEPTH, excess

MAX_BYTES = 50_000_000

_JSON_TOKEN = re.compile(r'(?P<string>"(?:[^"\\]++|\\.)*+")(?P<colon>\s*:)?|[\[\]{}]|NaN|-?Infinity')


def check_size(name: str, content: bytes) -> None:
    if len(content) > MAX_BYTES:
        raise InvalidError(f"{name}: the file is larger than the limit of {MAX_BYTES // 1_000_000} MB.")


def decode(name: str, content: bytes) -> str:
    """The text in the encoding that a byte-order mark names, else in UTF-8 if valid, else in Windows-1252."""
    check_size(name, content)
    # Tables are not prose, and short ones mislead the library's statistics. A sample of one character and a
    # threshold out of reach leave the choice to the first encoding in which the whole file is valid.
    match = from_bytes(
        content,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in str(match):
        raise InvalidError(f"{name}: the file is not text in a known encoding. Save it as UTF-8.")
    return str(match)


def read_lines(name: str, content: bytes) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, each with its number and without its line break."""
    for number, line in enumerate(io.StringIO(_filled(name, content), newline=None), 1):
        if not line.isspace():
            yield number, line.removesuffix("\n")


def read_json(name: str, content: bytes) -> object:
    return parse_json(name, _filled(name, content))


def parse_json(name: str, text: str, *, first_line: int = 1) -> object:
    """Strict JSON: no key twice in one object, no NaN or Infinity, at most `MAX_DEPTH` levels."""
    if len(text) > MAX_CONTAINERS and (cause := excess(text.encode(errors="replace"))):
        raise InvalidError(f"{name}: the JSON {cause}.")
    try:
        try:
            document: object = json.loads(text)
        except RecursionError:
            _check_tokens(text)
            raise
        _check_tokens(text)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise InvalidError(
            f"{name}, line {first_line - 1 + error.lineno}, column {error.colno}: the JSON cannot be read. {cause}."
        ) from error
    except ValueError as error:
        raise InvalidError(f"{name}: a number has too many digits.") from error
    return document


def _filled(name: str, content: bytes) -> str:
    text = decode(name, content)
    if not text.strip():
        raise InvalidError(f"{name}: the file is empty.")
    return text


def _check_tokens(text: str) -> None:
    """Find what the parser lets pass, or refuses without saying where."""
    levels: list[set[str]] = []
    for token in _JSON_TOKEN.finditer(text):
        if token["colon"]:
            key = json.loads(token["string"])
            if key in levels[-1]:
                raise json.JSONDecodeError(f"The key {token['string']} is given twice", text, token.start())
            levels[-1].add(key)
        elif token[0] in ("[", "{"):
            levels.append(set())
            if len(levels) > MAX_DEPTH:
                raise json.JSONDecodeError(f"It is nested more than {MAX_DEPTH} deep", text, token.start())
        elif token[0] in ("]", "}"):
            levels.pop()
        elif not token["string"]:
            raise json.JSONDecodeError(f"{token[0]} is not a number that JSON allows", text, token.start())
