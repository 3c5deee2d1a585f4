"""The figures about one item. A share is of right answers or, for a graded item, of the credit."""

from typing import Literal

from pydantic import BaseModel, Field

from app.instruments.outcomes import Outcome

Fault = Literal["key", "backwards", "harder", "easier", "dont_know"]


class Flag(BaseModel):
    fault: Fault
    title: str
    detail: str
    answer: list[str] | None = Field(default=None, description="The answer that may be the right one.")


class AnswerCount(BaseModel):
    answer: list[str] | None = Field(description='Empty for "I don\'t know"; null where staff entered the outcome.')
    outcome: Outcome
    count: int
    with_skills: float | None = Field(description="The share of those with the item's skills who gave it.")
    without_skills: float | None


class ItemFigures(BaseModel):
    id: str
    pilot: bool = False
    given: int = 0
    dont_know: int = 0
    observed: float | None = None
    expected: float | None = Field(default=None, description="By the model, of those who were given the item.")
    z: float = Field(default=0, description="Their difference in standard errors.")
    with_skills: float | None = Field(default=None, description="An estimate; null if too few had the skills.")
    without_skills: float | None = None
    flags: list[Flag] = []
    answers: list[AnswerCount] = Field(default=[], description="The commonest first.")
