"""An instrument from files: a document, a table, a workbook, a network's tables, or the HPO's two files."""

from collections.abc import Mapping
from pathlib import PureWindowsPath

from app.errors import InvalidError
from app.files.imported import Imported
from app.files.network_tables import is_links_table, role_of
from app.files.networks import read_network
from app.files.skills import read_skills
from app.files.text import read_json
from app.instruments.documents import parse
from app.instruments.instrument import Instrument

_HPO = (".obo", ".hpoa")


def belongs_in_a_folder(name: str) -> bool:
    return name.lower().endswith(_HPO) or role_of(name) is not None


def read_instrument(name: str, content: bytes) -> Instrument:
    return read_files(name, {name: content})


def read_files(
    source: str, files: Mapping[str, bytes], *, title: str = "", exclusive: bool = False, as_written: bool = False
) -> Instrument:
    return import_files(source, files, title=title, exclusive=exclusive, as_written=as_written)[0]


def import_files(
    source: str, files: Mapping[str, bytes], *, title: str = "", exclusive: bool = False, as_written: bool = False
) -> tuple[Instrument, Imported]:
    """`source` names the file or folder in messages, and gives the title if nothing else does."""
    data = _data(source, files, exclusive, as_written)
    if isinstance(data, dict):
        if exclusive and data.get("kind") != "network":
            raise InvalidError(f"{source}: only a network can be exclusive.")
        data |= ({"title": title} if title else {}) | ({"exclusive": True} if exclusive else {})
    try:
        return Instrument(parse(data)).verified(), Imported(data if isinstance(data, dict) else {})
    except InvalidError as error:
        raise InvalidError(f"{source}: {error}") from None


def _data(source: str, files: Mapping[str, bytes], exclusive: bool, as_written: bool) -> object:
    ontology, annotations = ([file for file in files.items() if file[0].lower().endswith(end)] for end in _HPO)
    if ontology or annotations:
        if len(ontology) != 1 or len(annotations) != 1:
            raise InvalidError(f"{source}: the HPO needs one hp.obo and one phenotype.hpoa together.")
        from app.files.hpo import read_hpo  # Loads SciPy.

        return read_hpo(ontology[0], annotations[0])
    if len(files) == 1:
        [(name, content)] = files.items()
        # A document that comes through a pipe has no telling name.
        if name.lower().endswith(".json") or content.lstrip().startswith(b"{"):
            return read_json(name, content)
        if not is_links_table(name, content):
            return read_skills(name, content, as_written=as_written)
    return read_network(files, PureWindowsPath(source).stem or "Network", exclusive=exclusive, as_written=as_written)
