"""The headings that people give to each thing, and the columns of a table as they are put to use."""

import re
from collections.abc import Iterable, Iterator

from app.files import cells
from app.files.responses import PEOPLE
from app.files.tables import Column, Table

# Best first. Letter case, spacing, punctuation and a plural make no difference.
_SPELLINGS = {
    "item": "item id, item, item name, item number, item no, item code, question id, question number, question no",
    "id": "id, no, nr, number, #, code, label, name, title, ",
    "question": "question text, question, text, item text, stem, prompt, problem, task",
    "key": "key, answer key, correct answer, right answer, correct option, correct choice, answer, correct, solution",
    "type": "type, question type, item type",
    "skill": "skill id, skill, attribute, required skills, skills required, skills needed, knowledge component, kc",
    "topic": "topic, category, tag, concept, objective, competency, standard",
    "guess": "guess, guessing, guess rate, guess probability",
    "slip": "slip, slipping, slip rate, slip probability",
    "prerequisite": "prerequisite, prereq, prerequisite skill, requires, depends on, needs",
    "before": "before, from",
    "after": "after, to",
    "state": "state, knowledge state, state id, profile",
    "prior": "prior, prior probability, prevalence",
    "weight": "prior, probability, weight, frequency, count",
    "condition": "condition, disease, diagnosis, disorder, fault",
    "finding": "finding, symptom",
    "factor": "factor, risk factor",
    "name": "name, skill name, label, title",
    "min": "min, minimum, lowest, min score, lowest score",
    "max": "max, maximum, highest, max score, highest score",
    "better": "better, direction",
    "categories": "categories, response categories, outcomes",
    "whole": "whole, whole numbers, integer",
    "person": ", ".join(person + suffix for person in PEOPLE for suffix in ("", " id", " name", " number")),
    "outcome": "outcome, response, score, correct, result",
    "remark": "note, remark, comment, description, question, text, feedback, explanation, hint, source",
    "statistic": "point, mark, score, max score, weight, difficulty, level, page, time",
}


def gist(text: str) -> str:
    return re.sub("(?<=..)s$", "", re.sub("['’.:?-]", "", cells.key(text)))


_GISTS = {word: [gist(spelling) for spelling in spellings.split(",")] for word, spellings in _SPELLINGS.items()}


def gists_of(word: str) -> list[str]:
    return _GISTS.get(word) or [gist(word)]


def means(heading: str, word: str) -> bool:
    return gist(heading) in gists_of(word)


def mostly_flags(texts: Iterable[str]) -> bool:
    """Whether a column is meant to hold 1s and 0s, even if a few of its cells are mistyped."""
    filled = [text for text in texts if not cells.is_missing(text)]
    flags = set(filter(cells.is_flag, set(filled)))
    return 2 * sum(text in flags for text in filled) >= max(len(filled), 1)


class Columns:
    """Readers take the columns that they know, so that the `rest` can be named as left out."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.rest = list(table.columns.values())
        self._gists = {column.letters: gist(column.heading) for column in self.rest}

    def all(self, word: str) -> Iterator[Column]:
        return (column for wanted in gists_of(word) for column in self.rest if self._gists[column.letters] == wanted)

    def find(self, word: str) -> Column | None:
        return next(self.all(word), None)

    def take(self, *words: str) -> Column | None:
        """The column for the first of the words that has one."""
        column = next(filter(None, map(self.find, words)), None)
        return column and self.use(column)

    def need(self, *words: str) -> Column:
        if column := self.take(*words):
            return column
        raise self.table.lacks(words[0])

    def use(self, column: Column) -> Column:
        self.rest.remove(column)
        return column
