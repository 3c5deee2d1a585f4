"""The part of a question that an examinee may be shown."""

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


def prompt_of(question: Question) -> Prompt:
    choices, simplest = (
        [choice.text for choice in choices_of(question)],
        isinstance(question, Number) and question.simplest,
    )
    return Prompt(question.type, question.text, choices, simplest, question.images)
