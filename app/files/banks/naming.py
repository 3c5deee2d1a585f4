"""Ids for a bank's questions, and skills from their tags and categories."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count, takewhile

from app.files.banks.entries import Entry

MAX_SKILLS = 20
GENERAL = "General"

_MAX_ID = 40


def one_line(text: str, most: int = 80) -> str:
    line = " ".join("".join(char for char in word if char.isprintable()) for word in text.split())
    return line if len(line) <= most else f"{line[: most - 1].rstrip()}…"


def unique_ids(names: Iterable[str], unnamed: str) -> list[str]:
    """
    >>> unique_ids(["What's 2 + 2?", "Q1", "q1", "?"], "question")
    ['Whats-2-2', 'Q1', 'q1-2', 'question']
    """
    ids: dict[str, str] = {}
    numbers: dict[str, count[int]] = {}
    for name in names:
        kept = (
            char if unicodedata.category(char)[0] in "LMN" or char in "._" else " " for char in name if char not in "'’"
        )
        stem = "-".join("".join(kept).split())[:_MAX_ID].strip("-._") or unnamed
        unique = stem
        while unique.casefold() in ids:
            unique = f"{stem}-{next(numbers.setdefault(stem.casefold(), count(2)))}"
        ids[unique.casefold()] = unique
    return list(ids.values())


def skills_of(entries: Sequence[Entry]) -> tuple[list[list[str]], list[str]]:
    """The names of each entry's skills, by the finest grouping that can be modelled, and a note on the choice."""
    paths = [tuple(one_line(name) for name in entry.category) for entry in entries]
    leaves = _leaf_names(set(paths))
    levels = zip(*filter(None, paths), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    tags = [list(dict.fromkeys(filter(None, map(one_line, entry.tags)))) for entry in entries]
    groupings = {
        "the tags": [own or [leaves[path]] for own, path in zip(tags, paths, strict=True)] if any(tags) else None,
        "the categories, banks or quizzes": [[leaves[path]] for path in paths] if any(paths) else None,
        "the top level of categories": [list(path[: shared + 1][-1:]) or [GENERAL] for path in paths]
        if any(paths)
        else None,
    }
    excess = ""
    for source, skills in groupings.items():
        if skills is None:
            continue
        number = len({name for names in skills for name in names})
        if number <= MAX_SKILLS:
            return skills, [f"{excess}Skills were taken from {source}."]
        excess = excess or f"Taking {source} would give {number:,} skills, and at most {MAX_SKILLS} can be modelled. "
    return [[GENERAL] for _ in entries], [f"{excess}Every question has the one skill “{GENERAL}”."] if entries else []


def _leaf_names(paths: set[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    """The last name of each path, with as many before it as tell it from the others."""
    names: dict[tuple[str, ...], str] = {}
    depth = 0
    while paths:
        depth += 1
        endings = Counter(path[-depth:] for path in paths)
        names |= {path: " / ".join(path[-depth:]) or GENERAL for path in paths if endings[path[-depth:]] == 1}
        paths = paths - names.keys()
    return names
