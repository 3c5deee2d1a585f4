"""An instrument from a file: a document, a table or a workbook."""

from app.errors import InvalidError
from app.files.skills import read_skills
from app.files.text import read_json
from app.instruments.documents import parse
from app.instruments.instrument import Instrument


def read_instrument(name: str, content: bytes, *, title: str = "", as_written: bool = False) -> Instrument:
    # A document that comes through a pipe has no telling name.
    is_document = name.lower().endswith(".json") or content.lstrip().startswith(b"{")
    data = read_json(name, content) if is_document else read_skills(name, content, as_written=as_written)
    if title and isinstance(data, dict):
        data["title"] = title
    try:
        return Instrument(parse(data)).verified()
    except InvalidError as error:
        raise InvalidError(f"{name}: {error}") from None
