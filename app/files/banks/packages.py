"""The files of an export, zipped or not, and finding an image among them."""

import io
import posixpath
import re
import zipfile
from collections.abc import Mapping

from app.errors import InvalidError
from app.files.banks.formats import SUFFIXES, ZIP_SUFFIXES
from app.files.text import check_size
from app.files.workbooks import ARCHIVE_FAULTS, MAX_UNPACKED_BYTES

MAX_MEMBERS = 20_000
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".bmp")

_DIRECTORY_RECORD = b"PK\x01\x02"
_FILE_BASE = re.compile(r"^(?:\$IMS[-_]CC[-_]FILEBASE\$|@@PLUGINFILE@@)/*")


def unpacked(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """A package's members are under its own name, as if it were a folder. The limits hold for all together."""
    found: dict[str, bytes] = {}
    room = MAX_UNPACKED_BYTES
    for name, content in files.items():
        if name.lower().endswith(ZIP_SUFFIXES):
            members = _members(name, content, room, MAX_MEMBERS - len(found))
            room -= sum(map(len, members.values()))
            found |= {f"{_tidy(name)}/{path}": member for path, member in members.items()}
        else:
            found[_tidy(name)] = content
    return {path: content for path, content in found.items() if not _is_litter(path)}


def find_file(files: Mapping[str, bytes], beside: str, reference: str) -> bytes | None:
    """What the file `beside` refers to: by its path, else by its name if no different file has that name."""
    wanted = _tidy(_FILE_BASE.sub("", reference))
    folder = posixpath.dirname(beside)
    while True:
        for base in ("", "web_resources"):
            if (path := _tidy(posixpath.join(folder, base, wanted))) in files:
                return files[path]
        if not folder:
            break
        folder = posixpath.dirname(folder)
    name = posixpath.basename(wanted).casefold()
    alike = {content for path, content in files.items() if path.rpartition("/")[2].casefold() == name}
    return alike.pop() if len(alike) == 1 else None


def _tidy(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/")).lstrip("/")


def _is_litter(path: str) -> bool:
    return posixpath.basename(path).startswith(("._", ".DS_Store"))


def _members(name: str, content: bytes, room: int, most: int) -> dict[str, bytes]:
    check_size(name, content)
    if content.count(_DIRECTORY_RECORD) > most:
        raise InvalidError(f"{name}: there are more files than the limit of {MAX_MEMBERS:,}. Export less at a time.")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts = [part for part in archive.infolist() if part.filename.lower().endswith(SUFFIXES + IMAGE_SUFFIXES)]
            if sum(part.file_size for part in parts) > room:
                raise InvalidError(
                    f"{name}: it unpacks to more than the limit of {MAX_UNPACKED_BYTES // 1_000_000} MB. "
                    "Export less at a time."
                )
            return {_tidy(part.filename): _read(archive, part) for part in parts}
    except ARCHIVE_FAULTS as error:
        raise InvalidError(f"{name}: the file cannot be read as a zip package ({error}). Export it again.") from error


def _read(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> bytes:
    if part.flag_bits & 1:
        raise zipfile.BadZipFile("it has a password")
    # The other methods unpack without bound, whatever size the member claims.
    if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("its compression is not the usual one")
    with archive.open(part) as member:
        return member.read(part.file_size)
