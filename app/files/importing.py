"""Which reader gets which of the files that someone brought."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import PureWindowsPath

from app.errors import InvalidError, listing
from app.files.banks.packages import IMAGE_SUFFIXES
from app.files.banks.reading import looks_like_bank, read_banks
from app.files.folders import HPO_SUFFIXES, TABLE_SUFFIXES, ends_in
from app.files.imported import Imported, LeftOut
from app.files.sheets.reading import read_tables, tables_beside
from app.files.text import read_json


def read_any(source: str, files: Mapping[str, bytes], *, exclusive: bool, as_written: bool) -> Imported:
    """A lone file is read whatever its name. Among several, each goes by its suffix."""
    title = PureWindowsPath(source).stem or "Instrument"  # Knows both kinds of slash.
    lone = len(files) == 1
    whole = _whole_documents(source, files)
    rest = {name: content for name, content in files.items() if name not in whole}
    banks = {name: content for name, content in rest.items() if content and looks_like_bank(name, content)}
    tables = {name: rest[name] for name in rest if name not in banks and (lone or ends_in(name, *TABLE_SUFFIXES))}

    if whole:
        banks = {}
        imported = tables_beside(tables, *next(iter(whole.items())))
    elif banks:
        banks |= {name: content for name, content in rest.items() if ends_in(name, *IMAGE_SUFFIXES)}
        imported = _with_bank(source, read_banks(banks, title), tables, title, as_written)
    else:
        imported = read_tables(tables, title, exclusive=exclusive, as_written=as_written)

    unused = [name for name in rest if name not in banks and name not in tables]
    cases = [name for name in unused if ends_in(name, ".jsonl", ".ndjson")]
    responses = imported.responses or next(iter(cases), None)
    left_out = [LeftOut(name, _why_unused(name, bool(whole))) for name in unused if name != responses]
    return replace(imported, left_out=imported.left_out + left_out, responses=responses)


def _whole_documents(source: str, files: Mapping[str, bytes]) -> dict[str, dict[str, object]]:
    """The files that need no other, each with the one document that they make."""
    ontology, annotations = ([file for file in files.items() if ends_in(file[0], end)] for end in HPO_SUFFIXES)
    if ontology or annotations:
        if len(ontology) != 1 or len(annotations) != 1:
            raise InvalidError(f"{source}: the HPO needs one hp.obo and one phenotype.hpoa together.")
        from app.files.hpo import read_hpo  # Loads SciPy.

        return dict.fromkeys((ontology[0][0], annotations[0][0]), read_hpo(ontology[0], annotations[0]))
    documents = {}
    for name, content in files.items():
        # A document that comes through a pipe has no telling name.
        piped = len(files) == 1 and content.lstrip().startswith(b"{") and not looks_like_bank(name, content)
        if ends_in(name, ".json") or piped:
            data = read_json(name, content)
            if isinstance(data, dict) and (len(files) == 1 or "kind" in data):
                documents[name] = data
            elif len(files) == 1:
                raise InvalidError(f"{name}: a document is one JSON object, between {{ and }}.")
    if len(documents) > 1:
        raise InvalidError(f"{listing(documents)} each hold a whole instrument. Give one of them.")
    return documents


def _with_bank(source: str, bank: Imported, tables: Mapping[str, bytes], title: str, as_written: bool) -> Imported:
    has_questions = bool(bank.document["items"])
    if not tables and not has_questions:
        reasons = "".join(f" {name}: {why}" for name, why in bank.left_out[:20])
        more = f" And {len(bank.left_out) - 20:,} more." if len(bank.left_out) > 20 else ""
        raise InvalidError(f"{source}: there is no question that can be imported.{reasons}{more}")
    if not tables:
        return bank
    added = read_tables(tables, title, as_written=as_written, bank=bank.document if has_questions else None)
    return replace(added, left_out=bank.left_out + added.left_out, notes=bank.notes + added.notes)


def _why_unused(name: str, whole: bool) -> str:
    if name.endswith(("/", "\\")):
        return "Only question banks and their images are read from a sub-folder."
    if ends_in(name, ".jsonl", ".ndjson"):
        return "Another file holds the responses."
    if whole:
        return "Another file holds the whole instrument."
    return "It is not a table, a document or a question bank."
