"""The questions of all the files as one document, with what was left out and changed."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from app.errors import InvalidError, listing
from app.files.banks.conversion import Change, Conversion
from app.files.banks.entries import Entry
from app.files.banks.naming import GENERAL, one_line, skills_of, unique_ids
from app.files.banks.packages import find_file, unpacked
from app.files.banks.sources import find_entries
from app.files.imported import Imported, LeftOut
from app.files.text import MAX_BYTES
from app.wording import counted

Converted = Sequence[tuple[Entry, Conversion]]


def assemble(given: Mapping[str, bytes], title: str) -> Imported:
    files = unpacked(given)
    banks, left_out = find_entries(files)
    if not banks and not left_out:
        left_out = [LeftOut(name, "It holds no questions.") for name in given]
    converted = []
    origins: dict[bytes, str] = {}
    size = 0
    for path, entries in banks.items():
        for place, entry in enumerate(entries, 1):
            entry = entry._replace(name=one_line(entry.name) or f"Question {place}")
            known_as = entry.name if len(banks) == 1 else f"{entry.name} ({path})"
            try:
                conversion = Conversion(entry.read(), partial(find_file, files, path))
            except InvalidError as reason:
                left_out.append(LeftOut(known_as, str(reason)))
                continue
            written = json.dumps(conversion.question).encode()
            # A course export repeats a bank's questions in each quiz that uses them.
            if (origin := origins.setdefault(hashlib.sha256(written).digest(), path)) != path:
                left_out.append(LeftOut(known_as, f"The same question was imported from {origin}."))
                continue
            if (size := size + len(written)) > MAX_BYTES:
                raise InvalidError(
                    f"{path}: with their images, the questions are larger than the limit of "
                    f"{MAX_BYTES // 1_000_000} MB. Import fewer at a time."
                )
            converted.append((entry, conversion))
    skills, notes = skills_of([entry for entry, _ in converted])
    return Imported(_document(title, converted, skills), left_out, notes + _changes(converted) + _key_order(converted))


def _document(title: str, converted: Converted, skills: list[list[str]]) -> dict[str, Any]:
    names = list(dict.fromkeys(name for own in skills for name in own)) or [GENERAL]
    skill_ids = dict(zip(names, unique_ids(names, "skill"), strict=True))
    item_ids = unique_ids((entry.name for entry, _ in converted), "question")
    return {
        "format": 1,
        "kind": "skills",
        "title": title,
        "skills": [
            {"id": skill} | ({} if name == skill else {"name": one_line(name, 200)})
            for name, skill in skill_ids.items()
        ],
        "items": [
            {"id": item, "skills": [skill_ids[name] for name in own], "question": conversion.question}
            for item, own, (_, conversion) in zip(item_ids, skills, converted, strict=True)
        ],
    }


def _changes(converted: Converted) -> list[str]:
    notes = []
    for change in Change:
        if names := [f"“{entry.name}”" for entry, conversion in converted if change in conversion.changes]:
            notes.append(f"{change.value} ({counted(len(names), 'question')}): {listing(names, most=5)}.")
    return notes


def _key_order(converted: Converted) -> list[str]:
    """Authors who count on a platform to shuffle often put the right choice first."""
    questions = (conversion.question for _, conversion in converted)
    keys = Counter(each["key"] for each in questions if each["type"] == "choice" and len(each["choices"]) > 2)
    if keys.total() < 5 or keys["a"] < 0.8 * keys.total():
        return []
    return [
        f"The right choice is the first in {keys['a']:,} of {keys.total():,} questions. "
        "Choices are not shuffled, so reorder them before you publish."
    ]
