"""One question of a bank as the `question` of an item."""

import re
from collections.abc import Callable, Sequence
from decimal import Context
from enum import Enum
from fractions import Fraction
from functools import partial
from string import ascii_lowercase
from typing import Any
from urllib.parse import unquote

from pydantic import ValidationError

from app.errors import InvalidError
from app.files.banks.entries import Choices, Interval, Intervals, Option, Phrase, Phrases, Stated, Text
from app.files.banks.prose import markdown_of
from app.questions.images import content_of, data_uri
from app.questions.schema import MAX_CHOICES, QUESTION
from app.wording import faults

_MAX_SOURCE = 15_000_000
_MAX_MARKUP = 200_000
_DIGITS = Context(prec=90)


class Change(Enum):
    PARTIAL_CREDIT = "Partial credit is not kept, so only a fully right answer counts"
    FEEDBACK = "Feedback is not kept"
    UNIT = "The unit is not kept, so the answer is the number alone"
    BLANK_CHOICE = "Empty choices were removed"
    OUTSIDE_IMAGE = "An image on another site is shown as a link"


class Conversion:
    """Gives `question`, valid, and the `changes` made on the way, or raises InvalidError with the reason."""

    def __init__(self, stated: Stated, find_file: Callable[[str], bytes | None]) -> None:
        self.changes = {Change.FEEDBACK} if stated.has_feedback else set()
        self._find_file = find_file
        self._image_names: dict[str, str] = {}
        text = self._markdown(stated.text)
        if not text:
            raise InvalidError("It has no text.")
        match stated.answers:
            case Choices():
                kind, fields = self._choices(stated.answers)
            case Phrases():
                kind, fields = "text", self._phrases(stated.answers)
            case Intervals():
                kind, fields = "number", self._number(stated.answers)
        self.question: dict[str, Any] = {"type": kind, "text": text} | fields
        if self._image_names:
            self.question["images"] = {name: uri for uri, name in self._image_names.items()}
        try:
            QUESTION.validate_python(self.question)
        except ValidationError as error:
            raise InvalidError(f"It is not a valid question ({faults(error.errors(), self.question)}).") from None

    def _markdown(self, text: Text) -> str:
        if len(text.source) > _MAX_SOURCE or len(re.sub(r"base64,[\w+/=]+", "", text.source)) > _MAX_MARKUP:
            raise InvalidError("Its text is too long.")
        return markdown_of(text, partial(self._image, text))

    def _image(self, text: Text, source: str) -> str:
        if re.match("https?://", source):
            self.changes.add(Change.OUTSIDE_IMAGE)
            return source
        path = "" if source.startswith("data:") else unquote(source.partition("?")[0]).removeprefix("@@PLUGINFILE@@/")
        if path in text.files:
            source = f"data:;base64,{text.files[path]}"
        content = content_of(source) if source.startswith("data:") else self._find_file(path)
        name = path.rpartition("/")[2][:100]
        if content is None:
            raise InvalidError(f"Its image “{name}” is not among the files.")
        try:
            uri = data_uri(content)
        except InvalidError as error:
            raise InvalidError(f"{name or 'Embedded image'}: {error}") from None
        suffix = uri[: uri.index(";")].removeprefix("data:image/")
        return self._image_names.setdefault(uri, f"image-{len(self._image_names) + 1}.{suffix}")

    def _right(self, answers: Sequence[Option | Phrase | Interval], *, shares: bool = False) -> list[int]:
        """The positions of the answers that earn all the marks, or a share where those add up."""
        if any(0 < answer.credit < 1 for answer in answers):
            self.changes.add(Change.PARTIAL_CREDIT)
        right = [at for at, answer in enumerate(answers) if answer.credit >= 1 or (shares and answer.credit > 0)]
        if not right:
            raise InvalidError("It has no key: no answer earns full marks.")
        return right

    def _choices(self, answers: Choices) -> tuple[str, dict[str, Any]]:
        if len(answers.options) > MAX_CHOICES:
            raise InvalidError(f"It has more than {MAX_CHOICES} choices.")
        # A choice is inline Markdown, which has line breaks but no paragraphs.
        texts = [re.sub(r"\n{2,}", "  \n", self._markdown(option.text)) for option in answers.options]
        kept = [
            (text, option) for text, option in zip(texts, answers.options, strict=True) if text or option.credit > 0
        ]
        if len(kept) < len(texts):
            self.changes.add(Change.BLANK_CHOICE)
        key = [ascii_lowercase[at] for at in self._right([option for _, option in kept], shares=answers.several)]
        choices = [{"id": letter, "text": text} for letter, (text, _) in zip(ascii_lowercase, kept, strict=False)]
        if answers.several:
            return "multiple", {"choices": choices, "key": key}
        if len(key) > 1:
            raise InvalidError("Only one choice may be picked, but several earn full marks.")
        return "choice", {"choices": choices, "key": key[0]}

    def _phrases(self, answers: Phrases) -> dict[str, Any]:
        key = list(dict.fromkeys(answers.phrases[at].text for at in self._right(answers.phrases)))
        return {"key": key} | ({"case_sensitive": True} if answers.case_sensitive else {})

    def _number(self, answers: Intervals) -> dict[str, Any]:
        if answers.has_unit:
            self.changes.add(Change.UNIT)
        (low, high, _), *others = sorted(answers.intervals[at] for at in self._right(answers.intervals))
        for other in others:
            if other.low > high:
                raise InvalidError("It accepts several separate numbers or ranges, and a question has one key.")
            high = max(high, other.high)
        # Exports show the error of binary floats: 0.00050000000000017.
        tolerance = float(f"{float((high - low) / 2):.10g}")
        return {"key": _written((low + high) / 2)} | ({"tolerance": tolerance} if tolerance else {})


def _written(value: Fraction) -> str:
    decimal = _DIGITS.divide(value.numerator, value.denominator)
    return f"{decimal:f}" if Fraction(decimal) == value else str(value)
