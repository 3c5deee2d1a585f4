"""Keys that were changed after a test was set, and items that were voided."""

from collections.abc import Sequence

from app.errors import listing
from app.instruments.kinds.base import Item
from app.instruments.outcomes import Outcome, coded
from app.questions.schema import MultipleChoice, Question, ShortText
from app.sessions.marking import mark

Key = list[list[str]]
"""The answers that count as right, each as an examinee would give it."""

Amendments = dict[str, Key | None]
"""For each faulty item its new key, or None if it is void."""


def void_in(amendments: Amendments) -> list[str]:
    return [name for name, key in amendments.items() if key is None]


def key_of(question: Question) -> Key:
    """As the instrument has it."""
    if isinstance(question, MultipleChoice):
        return [sorted(question.key)]
    return [[one] for one in question.key] if isinstance(question, ShortText) else [[question.key]]


def keyed(question: Question, right: Sequence[str]) -> Question:
    return question.model_copy(update={"key": right[0] if isinstance(question.key, str) else tuple(right)})


def remarked(item: Item, key: Key, answer: Sequence[str]) -> Outcome:
    """The best outcome that any accepted answer allows. An empty answer is "I don't know"."""
    assert item.question
    marks = [mark(item, keyed(item.question, right), answer or None) for right in key]
    return max(marks, key=lambda outcome: coded(item, outcome) or 0)


def difference(old: Amendments, new: Amendments, among: Sequence[str]) -> str:
    """What was done to these items, in words that give no key away."""
    done: dict[str, list[str]] = {}
    for name in dict.fromkeys(among):
        if old.get(name, []) != new.get(name, []):
            what = (
                "Scored as first written" if name not in new else "Rescored with a new key" if new[name] else "Voided"
            )
            done.setdefault(what, []).append(name)
    return " ".join(f"{what}: {listing(names)}." for what, names in done.items())
