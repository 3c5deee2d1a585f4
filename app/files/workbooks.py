"""The sheets of xlsx, xls and ods files."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator

from app.errors import InvalidError
from app.files.grid import HEAD_ROWS, Grid, check_extent
from app.files.text import check_size

MAX_UNPACKED_BYTES = 200_000_000

_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
ARCHIVE_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^<>/]*>')


def is_workbook(content: bytes) -> bool:
    """Told by content, since many systems export plain text under the extension `.xls`."""
    return content.startswith((_ZIP, _OLD_EXCEL))


def read_sheets(name: str, content: bytes, *, on_hidden: Callable[[str], None] | None = None) -> Iterator[Grid]:
    """The visible sheets in order, each read only when asked for."""
    import python_calamine as calamine  # Here, so that commands that read no workbook start sooner.

    def text(value: object) -> str:
        if isinstance(value, calamine.CellError):
            return value.value
        return repr(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()

    check_size(name, content)
    try:
        if content.startswith(_ZIP):
            _check_archive(name, content)
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            for about in workbook.sheets_metadata:
                source = f'{name}, sheet "{about.name}"'
                if about.visible != calamine.SheetVisibleEnum.Visible:
                    if on_hidden:
                        on_hidden(source)
                    continue
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                if sheet.end is None:
                    continue
                check_extent(source, sheet.end[0] + 1, sheet.end[1] + 1)
                values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                head = [list(map(text, row)) for row in values[:HEAD_ROWS]]
                yield Grid(source, head, (list(map(text, row)) for row in values), about.name)
    except calamine.PasswordError as error:
        raise InvalidError(f"{name}: the workbook has a password. Save a copy without one.") from error
    except BaseException as error:
        # Some damage makes the parser panic: a class that is no Exception and cannot be imported.
        panic = type(error).__name__ == "PanicException"
        if not panic and not isinstance(error, (calamine.CalamineError, *ARCHIVE_FAULTS)):
            raise
        raise InvalidError(
            f"{name}: the file cannot be read as a workbook ({error}). Save it again as .xlsx or CSV."
        ) from error


def _check_archive(name: str, content: bytes) -> None:
    """Refuse before parsing: the parser allocates every cell up to the farthest, filled or not."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InvalidError(
                f"{name}: the workbook unpacks to more than the limit of "
                f"{MAX_UNPACKED_BYTES // 1_000_000} MB. Save the sheet that you need as CSV."
            )
        for part in archive.infolist():
            if part.filename.startswith("xl/worksheets/"):
                with archive.open(part) as sheet:
                    _check_cell_addresses(name, sheet.read(part.file_size))


def _check_cell_addresses(name: str, xml: bytes) -> None:
    farthest = b""
    row = b"0"
    for cell in _FILLED_CELL.finditer(xml):
        letters, row = cell.groups()
        if (len(letters), letters) > (len(farthest), farthest):
            farthest = letters
    columns = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(farthest)))
    check_extent(name, int(row), columns)
