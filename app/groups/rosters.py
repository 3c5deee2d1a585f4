"""From a roster file or a typed list to people, and telling the examiner what came of it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from pydantic import TypeAdapter

from app.errors import InvalidError, listing
from app.files.roster import read_roster
from app.groups.service import Enrolment, Person, folded
from app.instruments.documents import validated
from app.wording import counted

_PEOPLE = TypeAdapter(list[Person])
_LONGEST_NOTICE = 1000
"""In bytes, as it travels in a cookie, where each may take three."""


class Given(NamedTuple):
    people: list[Person]
    understood: list[str]
    name: str
    """For a group that was given none."""


def read(file: tuple[str, bytes] | None, typed: str = "", *, ids_only: bool = False) -> Given:
    field = "file" if file else "people"
    if file and typed.strip():
        raise InvalidError("Give either a file or a typed list. You can add the other afterwards.", field)
    if not (file or typed.strip()):
        raise InvalidError("Choose a roster file, or type the students in.", "file")
    try:
        roster = read_roster(*file) if file else read_roster("The list", typed.encode(), typed=True)
        if ids_only and (named := [person.name or "" for person in roster.people if not person.external_id]):
            raise InvalidError(f"To keep ids only, everyone needs one. There is none for {listing(named, 4)}.")
        rows = [(person._replace(name=None) if ids_only else person)._asdict() for person in roster.people]
        people = validated(_PEOPLE, rows)
    except InvalidError as error:
        raise InvalidError(str(error), field) from error
    understood = roster.understood + ["No names were kept."] * ids_only + _namesakes(people)
    return Given(people, understood, PurePath(file[0]).stem.replace("_", " ")[:100] if file else "")


def notice(given: Given, done: Enrolment) -> str:
    sentences = [f"Added {counted(done.added, 'student')}."]
    if known := done.updated + done.unchanged:
        sentences.append(f"Already in the class: {known:,}, of whom {done.updated:,} updated.")
    named = {"Renamed": done.renamed, "Back in the class": done.returned}
    if known > 1:
        named["Not in this list, and still in the class"] = done.unlisted
    sentences += [f"{what}: {listing(who, 4)}." for what, who in named.items() if who]
    return " ".join(sentences + given.understood).encode()[:_LONGEST_NOTICE].decode(errors="ignore")


def _namesakes(people: Sequence[Person]) -> list[str]:
    without_id = [person.name or "" for person in people if not person.external_id]
    counts = Counter(map(folded, without_id))
    twice = dict.fromkeys(name for name in without_id if counts[folded(name)] > 1)
    return [f"Listed more than once, and taken as different people: {listing(twice, 4)}."] if twice else []
