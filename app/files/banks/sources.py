"""Which of the files hold questions, and the reader for each."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from xml.etree.ElementTree import Element

from app.errors import InvalidError
from app.files.banks.aiken import read_aiken
from app.files.banks.entries import Entry
from app.files.banks.formats import TEXT_SUFFIXES, XML_SUFFIXES, ZIP_SUFFIXES, text_format
from app.files.banks.gift import read_gift
from app.files.banks.moodle_xml import read_moodle
from app.files.banks.packages import IMAGE_SUFFIXES
from app.files.banks.qti1 import read_qti1
from app.files.banks.qti2 import items_of_test, read_qti2
from app.files.banks.trees import read_tree
from app.files.imported import LeftOut
from app.files.text import decode

MAX_QUESTIONS = 10_000

_NO_QUESTIONS = "It holds no questions in Moodle XML, GIFT, Aiken or QTI."


def find_entries(files: Mapping[str, bytes]) -> tuple[dict[str, list[Entry]], list[LeftOut]]:
    """The questions by file, and the files with none, but for the settings and pages that an export has."""
    exports = tuple(path.removesuffix("imsmanifest.xml") for path in files if path.endswith("imsmanifest.xml"))
    paths = [path for path in files if not path.lower().endswith(IMAGE_SUFFIXES) and not _is_repeat(path, files)]
    trees = {
        path: read_tree(path, files[path])
        for path in paths
        if path.lower().endswith(XML_SUFFIXES) and "web_resources" not in path.split("/")
    }
    tests = {item: root.get("title", "") for path, root in trees.items() for item in items_of_test(path, root)}
    banks: dict[str, list[Entry]] = {}
    left_out = [LeftOut(item, "A test lists it, but it is not among the files.") for item in tests if item not in files]
    room = MAX_QUESTIONS
    for path in paths:
        found: Iterable[Entry] = ()
        if path in trees:
            found = _from_xml(trees[path], tests.get(path, ""), trees)
        elif path.lower().endswith(TEXT_SUFFIXES) and not _is_course_file(path, exports):
            found = _from_text(path, decode(path, files[path]))
        if entries := list(islice(found, room + 1)):
            banks[path] = entries
            room -= len(entries)
        elif path.lower().endswith(ZIP_SUFFIXES):
            left_out.append(LeftOut(path, "A package inside a package is not opened. Import it by itself."))
        elif not path.startswith(exports):
            left_out.append(LeftOut(path, _NO_QUESTIONS))
        if room < 0:
            raise InvalidError(f"{path}: there are more questions than the limit of {MAX_QUESTIONS:,}.")
    return banks, left_out if banks or left_out else [LeftOut(path, _NO_QUESTIONS) for path in files]


def _is_course_file(path: str, exports: tuple[str, ...]) -> bool:
    return path.startswith(
        tuple(f"{root}{folder}/" for root in exports for folder in ("web_resources", "course_settings"))
    )


def _is_repeat(path: str, files: Mapping[str, bytes]) -> bool:
    """A Canvas course has each quiz twice, and only the copy in `non_cc_assessments` has all its questions."""
    folder, name = posixpath.split(path)
    root, quiz = posixpath.split(folder)
    return name == "assessment_qti.xml" and posixpath.join(root, "non_cc_assessments", f"{quiz}.xml.qti") in files


def _from_xml(root: Element, test: str, trees: Mapping[str, Element]) -> Iterator[Entry]:
    match root.tag:
        case "quiz":
            yield from read_moodle(root)
        case "questestinterop":
            yield from read_qti1(root, trees.keys())
        case "assessmentitem":
            yield read_qti2(root, test)


def _from_text(path: str, text: str) -> Iterator[Entry]:
    match text_format(path, text):
        case "gift":
            yield from read_gift(text)
        case "aiken":
            yield from read_aiken(text)
