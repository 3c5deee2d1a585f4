"""A question for a program that shows it itself: as written and as HTML, without its key."""

from pydantic import BaseModel, Field

from app.questions.markup import render, render_inline
from app.questions.prompt import Prompt


class ShownChoice(BaseModel):
    value: str = Field(description="What to send back. It is the choice's place, so it gives no hint of the key.")
    text: str
    html: str


class ShownQuestion(BaseModel):
    type: str = Field(description="`choice`, `multiple`, `number` or `text`.")
    text: str = Field(description="Markdown, with LaTeX between dollar signs.")
    html: str = Field(description="Sanitised, with formulas as MathML and the images embedded.")
    choices: list[ShownChoice] = Field(description="In the order to show.")
    simplest: bool = Field(description="Whether a fraction must be in its simplest form. Tell the examinee.")
    images: dict[str, str] = Field(description="A data URI for each image that the Markdown names.")


def shown(prompt: Prompt) -> ShownQuestion:
    choices = [
        ShownChoice(value=str(place), text=text, html=render_inline(text, prompt.images))
        for place, text in enumerate(prompt.choices)
    ]
    html = render(prompt.text, prompt.images)
    return ShownQuestion.model_validate(prompt._asdict() | {"html": html, "choices": choices})
