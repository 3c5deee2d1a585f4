"""Questions and raw answers over REST, for a program that shows the items itself.

A reply holds only what the examinee's own page does, so it can be passed on to their device as it is.
"""

from typing import Annotated, Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from app.accounts.access import Caller, Secret
from app.accounts.routing import api_router
from app.examinee import relaying
from app.questions.schema import MAX_CHOICES
from app.questions.shown import ShownQuestion, shown
from app.sessions import sheet
from app.sessions.api import Change, counter_of
from app.sessions.doors import ByKey
from app.sessions.log import Log
from app.web.context import Transaction

router = api_router("Questions")
answers = APIRouter(tags=["Questions"])

Value = Annotated[str, Field(max_length=1000)]


class NewAnswer(Change):
    answer: Value | Annotated[list[Value], Field(max_length=MAX_CHOICES)] | None = Field(
        description="What was typed, the `value` of a choice, or a list of values. Null is “I don't know”."
    )


class Turn(BaseModel):
    state: Literal["asking", "with_examiner", "paused", "finished"] = Field(
        description="`with_examiner` if the item has no question to answer alone: post its outcome to `/responses`."
    )
    step: int = Field(description="Send it back with the answer.")
    number: int = Field(description="Of the question, from 1.")
    seconds_left: float | None = Field(description="Null if there is no time limit.")
    question: ShownQuestion | None = Field(description="Null unless the state is `asking`.")


def _turn(log: Log) -> Turn:
    asked = sheet.sheet_of(log)
    if asked is None:
        return Turn(state="finished", step=log.step, number=len(log.responses), seconds_left=None, question=None)
    return Turn(
        state="asking" if asked.prompt else "with_examiner" if asked.clock.state == "running" else "paused",
        step=asked.step,
        number=asked.number,
        seconds_left=asked.clock.seconds,
        question=shown(asked.prompt) if asked.prompt else None,
    )


@router.get("/sessions/{session_id}/question")
def get_question(session_id: str, actor: Caller, db: Transaction) -> Turn:
    """The question to show now, without its key, its item's id or anything of the result."""
    return _turn(relaying.find(db, actor, session_id))


@answers.post("/sessions/{session_id}/answers")
async def add_answer(session_id: str, told: NewAnswer, secret: Secret, request: Request) -> Turn:
    """Score and log the examinee's answer, and get the next question. The last answer closes the session.

    Safe to retry. Another answer for a used step gets 409, and one that cannot be read gets 422 and can be given again.
    """
    posted = [told.answer] if isinstance(told.answer, str) else told.answer
    return await counter_of(request).serve(
        ByKey(secret), session_id, lambda _, log: relaying.answered(log, told.step, posted), lambda _, log: _turn(log)
    )
