"""Scoring answers, and wording answers and keys for a report.

An answer is the values of the form: the ids that were chosen, or one typed string.
"""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

from app.errors import InvalidError
from app.questions.numbers import parse_number
from app.questions.schema import MAX_TEXT_ANSWER, MultipleChoice, Number, Question, ShortText, SingleChoice


def score(question: Question, answer: Sequence[str]) -> int:
    """1 if the answer is right, 0 if it is wrong.

    An answer that is empty or cannot be read raises InvalidError, so that the examinee can try
    again. Neither the refusal nor its message depends on the key, or retries would reveal it.
    """
    match question:
        case Number():
            return int(_is_right_number(question, _typed(answer)))
        case ShortText():
            return int(_is_right_text(question, _typed(answer)))
        case _:
            return int(_chosen(question, answer) == _right_ids(question))


def credit(question: Question, answer: Sequence[str]) -> Fraction:
    """From 0 to 1. With several right choices: the share of them chosen, less the share of the wrong ones chosen.

    So ticking everything earns nothing.
    """
    if not isinstance(question, MultipleChoice):
        return Fraction(score(question, answer))
    chosen, right = _chosen(question, answer), _right_ids(question)
    penalty = Fraction(len(chosen - right), max(1, len(question.choices) - len(right)))
    return max(Fraction(0), Fraction(len(chosen & right), len(right)) - penalty)


def answer_text(question: Question, answer: Sequence[str]) -> str:
    """The answer as inline Markdown. What was typed is escaped, so that it renders as typed.

    Nothing is refused: a stored id that is no longer among the choices is shown as it is.
    """
    if isinstance(question, Number | ShortText):
        return _literal(" ".join(answer))
    offered = {choice.id: choice.text for choice in question.choices}
    chosen = [text for name, text in offered.items() if name in answer]
    return "; ".join(chosen + [_literal(name) for name in answer if name not in offered])


def key_text(question: Question) -> str:
    """The right answer as inline Markdown."""
    match question:
        case Number():
            key = parse_number(question.key)
            shown = str(key.value) if question.simplest and not key.simplest else question.key.strip()
            return f"{shown} ± {Decimal(str(question.tolerance)):f}" if question.tolerance else shown
        case ShortText():
            return " or ".join(map(_literal, question.key))
        case _:
            return answer_text(question, list(_right_ids(question)))


def _refusal(message: str) -> InvalidError:
    return InvalidError(message, field="answer")


def _right_ids(question: SingleChoice | MultipleChoice) -> set[str]:
    return {question.key} if isinstance(question, SingleChoice) else set(question.key)


def _chosen(question: SingleChoice | MultipleChoice, answer: Sequence[str]) -> set[str]:
    chosen = set(answer) - {""}
    if isinstance(question, SingleChoice) and len(chosen) != 1:
        raise _refusal("Choose one answer.")
    if not chosen:
        raise _refusal("Choose at least one answer.")
    if chosen - {choice.id for choice in question.choices}:
        raise _refusal("Choose from the answers on this page.")
    return chosen


def _typed(answer: Sequence[str]) -> str:
    filled = [value.strip() for value in answer if value.strip()]
    if len(filled) != 1:
        raise _refusal("Enter only one answer." if filled else "Enter your answer.")
    return filled[0]


def _is_right_number(question: Number, typed: str) -> bool:
    try:
        number = parse_number(typed)
    except ValueError as error:
        raise _refusal(str(error)) from None
    distance = abs(number.value - parse_number(question.key).value)
    return distance <= Fraction(str(question.tolerance or 0)) and (number.simplest or not question.simplest)


def _is_right_text(question: ShortText, typed: str) -> bool:
    if len(typed) > MAX_TEXT_ANSWER:
        raise _refusal(f"That is too long. Use {MAX_TEXT_ANSWER} characters or fewer.")
    given = _comparable(typed, question.case_sensitive)
    if any(unicodedata.category(char) in ("Cc", "Cs") for char in given):
        raise _refusal("Your answer has a character that cannot be read. Type it again.")
    return any(given == _comparable(accepted, question.case_sensitive) for accepted in question.key)


def _comparable(text: str, case_sensitive: bool) -> str:
    text = unicodedata.normalize("NFKC", text)
    if not case_sensitive:
        # Folding can split a letter from its accent.
        text = unicodedata.normalize("NFKC", text.casefold())
    return " ".join(text.split())


def _literal(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<&$]", r"\\\g<0>", " ".join(text.split()))
