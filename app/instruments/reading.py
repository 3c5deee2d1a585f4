"""An instrument from files: a document, tables, workbooks, question banks, or the HPO's two files."""

from collections.abc import Mapping
from dataclasses import replace

from app.errors import InvalidError
from app.files.imported import Imported
from app.files.importing import read_any
from app.instruments.documents import parse
from app.instruments.instrument import Instrument
from app.instruments.kinds.poset_documents import DEFAULT_SLIP, TYPED_GUESS, UNSEEN_GUESS, ScoredItem
from app.wording import counted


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
    imported = read_any(source, files, exclusive=exclusive, as_written=as_written)
    if exclusive and imported.document.get("kind") != "network":
        raise InvalidError(f"{source}: only a network can be exclusive.")
    document = imported.document | ({"title": title} if title else {}) | ({"exclusive": True} if exclusive else {})
    try:
        instrument = Instrument(parse(document)).verified()
    except InvalidError as error:
        raise InvalidError(f"{source}: {error}") from None
    return instrument, replace(imported, document=document, notes=imported.notes + _defaults(instrument))


def _defaults(instrument: Instrument) -> list[str]:
    items = [item for item in instrument.items.values() if isinstance(item, ScoredItem) and item.on_defaults]
    notes = []
    if items:
        asked = f"follows the question: one in the number of choices, or {TYPED_GUESS} for a typed answer"
        guess = asked if any(item.question for item in items) else f"is {UNSEEN_GUESS}"
        notes.append(
            f"Defaults stand in for the guess or slip of {counted(len(items), 'item')}, so the instrument is "
            f"uncalibrated. The slip is {DEFAULT_SLIP}, and the guess {guess}."
        )
    if network := instrument.network:
        if priors := sum(condition.prior is None for condition in network.conditions):
            notes.append(f"The default prior applies to {counted(priors, 'condition')}.")
        if leaks := sum(finding.leak is None for finding in network.items):
            notes.append(f"The default leak applies to {counted(leaks, 'finding')}.")
    return notes
