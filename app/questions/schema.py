"""The `question` of an item in an instrument document: what is shown, and its key."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    TypeAdapter,
    field_validator,
    model_validator,
)

from app.errors import InvalidError, listing
from app.questions.images import MAX_IMAGES, content_of, data_uri
from app.questions.numbers import parse_number

MAX_CHOICES = 26
MAX_TEXT_ANSWER = 200


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("This text cannot be blank.")
    return text


def _checked_image(uri: str) -> str:
    try:
        return data_uri(content_of(uri))
    except InvalidError as error:
        raise ValueError(str(error)) from None


ImageName = Annotated[str, Field(max_length=200), AfterValidator(_not_blank)]
Image = Annotated[str, AfterValidator(_checked_image)]
ChoiceId = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=64)]
AcceptedAnswer = Annotated[str, Field(max_length=MAX_TEXT_ANSWER), AfterValidator(_not_blank)]
AcceptedAnswers = Annotated[tuple[AcceptedAnswer, ...], Field(min_length=1, max_length=100)]


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Choice(_Model):
    """One of the answers on offer."""

    id: ChoiceId = Field(description="Unique in the question. It is in the page, so must not hint at the key.")
    text: Annotated[str, Field(max_length=1_000), AfterValidator(_not_blank)] = Field(
        description="Inline Markdown, with $...$ formulas."
    )


class _Question(_Model):
    text: Annotated[str, Field(max_length=10_000), AfterValidator(_not_blank)] = Field(
        description="What is asked: Markdown, with LaTeX formulas between $...$ or $$...$$.",
    )
    images: dict[ImageName, Image] = Field(
        default={},
        max_length=MAX_IMAGES,
        repr=False,
        description="By file name, each a base64 data URI of a PNG, JPEG, GIF or WebP file of at most 1 MB. "
        "The text or a choice shows one with ![description](name).",
    )

    def __hash__(self) -> int:
        return hash(self.text)


class _ChoiceQuestion(_Question):
    choices: tuple[Choice, ...] = Field(
        min_length=2, max_length=MAX_CHOICES, description="The answers on offer, in the order shown."
    )

    def _check_ids(self, key: Iterable[str]) -> None:
        ids = Counter(choice.id for choice in self.choices)
        if repeated := [repr(name) for name, count in ids.items() if count > 1]:
            raise ValueError(f"Duplicate choice id {listing(repeated)}. Give each choice its own id.")
        if unknown := [repr(name) for name in key if name not in ids]:
            raise ValueError(f"The key {listing(unknown)} is not among the choices, whose ids are {listing(ids)}.")


class SingleChoice(_ChoiceQuestion):
    """The examinee picks one choice."""

    type: Literal["choice"] = "choice"
    key: ChoiceId = Field(description="The id of the right choice.")

    @model_validator(mode="after")
    def _check_key(self) -> Self:
        self._check_ids([self.key])
        return self


class MultipleChoice(_ChoiceQuestion):
    """The examinee picks every choice that applies."""

    type: Literal["multiple"] = "multiple"
    key: tuple[ChoiceId, ...] = Field(
        min_length=1,
        max_length=MAX_CHOICES,
        description="The ids of the right choices. An answer is wholly right only if it is exactly this set.",
    )

    @model_validator(mode="after")
    def _check_key(self) -> Self:
        self._check_ids(self.key)
        return self


class Number(_Question):
    """The examinee types an integer, a decimal, a fraction or a mixed number."""

    type: Literal["number"] = "number"
    key: str = Field(description='The right value: a number, or text such as "3/4", "1 1/2" or "0.75".')
    tolerance: float | None = Field(
        default=None,
        ge=0,
        description="How far from the key an answer may be, either way. Exact if left out.",
    )
    simplest: bool = Field(
        default=False,
        description="Count only an integer, or a fraction or mixed number in lowest terms, as right.",
    )

    @field_validator("key", mode="before", json_schema_input_type=str | float)
    @classmethod
    def _spell_out(cls, key: object) -> object:
        """A JSON number stands for the decimal that was written, not for the nearest binary float."""
        return f"{Decimal(str(key)):f}" if type(key) in (int, float) else key

    @field_validator("key")
    @classmethod
    def _check_key(cls, key: str) -> str:
        try:
            parse_number(key)
        except ValueError as error:
            raise ValueError(f"The key {key[:40]!r} cannot be read as a number. {error}") from None
        return key


class ShortText(_Question):
    """The examinee types a word or a short phrase."""

    type: Literal["text"] = "text"
    key: AcceptedAnswers = Field(description="The accepted answer, or a list of them.")
    case_sensitive: bool = Field(default=False, description="Whether capital and small letters differ.")

    @field_validator("key", mode="before", json_schema_input_type=AcceptedAnswers | AcceptedAnswer)
    @classmethod
    def _as_list(cls, key: object) -> object:
        return (key,) if isinstance(key, str) else key


Question = Annotated[SingleChoice | MultipleChoice | Number | ShortText, Field(discriminator="type")]
QUESTION: TypeAdapter[Question] = TypeAdapter(Question)
