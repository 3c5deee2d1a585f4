"""Commands that read and write instruments as files."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.common import AsJson, emit
from app.cli.inputs import AsWritten, Exclusive, InstrumentPath, import_paths
from app.errors import InvalidError, listing
from app.wording import counted

if TYPE_CHECKING:
    from app.files.imported import Imported
    from app.instruments.instrument import Instrument

_FEATURES = {"skills": "skill", "poset": "state", "network": "condition", "pooling": "specimen"}


def convert(
    path: InstrumentPath,
    more: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILES...]", help="More tables, banks or images of the instrument.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="OUT.json|OUT.xlsx", help="Where to write. Without it, only a preview."),
    ] = None,
    title: Annotated[str, typer.Option(help="In place of the name of the file.")] = "",
    exclusive: Exclusive = False,
    as_written: AsWritten = False,
    as_json: AsJson = False,
) -> None:
    """Show what is understood of some files, and write them as a JSON document or a workbook."""
    from app.instruments import documents

    paths = [path, *(more or ())]
    instrument, imported = import_paths(paths, title=title, exclusive=exclusive, as_written=as_written)
    if out and out.suffix.lower() == ".xlsx":
        from app.files.export import as_workbook

        _write(out, as_workbook(documents.as_json(instrument.document)), sources=paths)
    elif out:
        if out.suffix.lower() in (".csv", ".tsv", ".xls", ".ods") and not out.exists():
            raise InvalidError(f"{out}: only .json and .xlsx files can be written.")
        _write(out, documents.as_text(instrument.document).encode(), replace=out.suffix.lower() == ".json")
    found = {
        "out": out,
        "kind": instrument.document.kind,
        "title": instrument.document.title,
        "items": len(instrument.items),
        "understood": imported.understood,
        "notes": imported.notes,
        "left_out": [left._asdict() for left in imported.left_out],
        "responses": imported.responses,
    }
    written = (
        counted(len(instrument.names), "specimen") if instrument.pooling else counted(len(instrument.items), "item")
    )
    ending = f"Wrote {written} to {out}." if out else "To write it, add -o OUT.json or -o OUT.xlsx."
    emit(found, as_json, "\n".join([*_preview(instrument, imported), ending]))


def template(
    kind: Annotated[
        Literal["skills", "questions", "network", "structure"],
        typer.Argument(metavar="KIND", help="skills, questions, network or structure."),
    ],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="OUT.xlsx", help="Where to write the workbook.")],
    as_json: AsJson = False,
) -> None:
    """Write a workbook to fill in, with instructions and a small example."""
    from app.files.blanks import TEMPLATES

    if out.suffix.lower() != ".xlsx":
        raise InvalidError(f"{out}: a template is a workbook, so its name should end in .xlsx.")
    _write(out, TEMPLATES[kind](), replace=False)
    emit({"out": out}, as_json, f"Wrote {out}. Fill it in, then run: ascertain convert {out}")


def _preview(instrument: "Instrument", imported: "Imported") -> Iterator[str]:
    document = instrument.document
    questions = sum(item.question is not None for item in instrument.items.values())
    items = counted(len(instrument.items), "item") + (f" ({questions:,} with a question)" if questions else "")
    features = counted(len(instrument.names), _FEATURES[document.kind])
    parts = features if instrument.pooling else f"{items} and {features}"
    yield f"{document.title}: {parts} ({listing(instrument.names, 6)})."
    responses = [f"{imported.responses}: responses, for calibrate or replay."] if imported.responses else []
    for heading, lines in {
        "Understood": imported.understood + responses,
        "Noted": imported.notes,
        "Left out": [f"{name}: {why}" for name, why in imported.left_out],
    }.items():
        if lines:
            yield f"{heading}:"
            yield from (f"  {line}" for line in lines)


def _write(out: Path, content: bytes, *, replace: bool = True, sources: Sequence[Path] = ()) -> None:
    """Never over someone's own work: a file that was read, or one of another kind."""
    try:
        if out.is_file() and out.stat().st_size:
            read = any(map(out.samefile, sources)) or any(map(out.resolve().parent.samefile, sources))
            if read or not replace:
                raise InvalidError(f"{out} exists, and is left as it is. Name another file to write.")
        out.write_bytes(content)
    except OSError as error:
        raise InvalidError(f"{out}: {error.strerror}.") from None
