"""The part of a question that an examinee may be shown."""

from collections.abc import Sequence
from typing import NamedTuple

from app.questions.schema import Choice, MultipleChoice, Number, Question, SingleChoice


class Prompt(NamedTuple):
    type: str
    text: str
    choices: list[str]
    simplest: bool
    images: dict[str, str]


def choices_of(question: Question | None) -> tuple[Choice, ...]:
    return question.choices if isinstance(question, SingleChoice | MultipleChoice) else ()


def prompt_of(question: Question, order: Sequence[Choice] = ()) -> Prompt:
    choices = [choice.text for choice in order or choices_of(question)]
    simplest = isinstance(question, Number) and question.simplest
    return Prompt(question.type, question.text, choices, simplest, question.images)
