"""What passes between a session and its examinee's page: no key, parameter, item id or belief is part of it."""

from collections.abc import Sequence
from typing import NamedTuple

from app.instruments.kinds.base import Item
from app.instruments.outcomes import categories_of
from app.questions.prompt import Prompt, choices_of, prompt_of
from app.questions.schema import Choice
from app.questions.shuffling import shuffled
from app.sessions.clock import Clock, clock_of
from app.sessions.log import Log
from app.sessions.marking import delivered
from app.sessions.tables import Session


class Sheet(NamedTuple):
    number: int
    step: int
    prompt: Prompt | None
    """None during a pause, and for an item that the examiner gives."""
    clock: Clock


class Pulse(NamedTuple):
    """What an open page asks for now and then, to learn of a pause, more time, or an answer given elsewhere."""

    state: str
    seconds: float | None
    number: int


def sheet_of(log: Log, step: int | None = None) -> Sheet | None:
    """None if there is nothing more to answer. With `step`, the question that was shown then, for another try."""
    step = log.step if step is None else step
    item, clock = log.shown_at(step), log.clock
    if item is None or clock.state == "over":
        return None
    question = delivered(item) if clock.state == "running" else None
    prompt = prompt_of(question, _order(log, item)) if question else None
    return Sheet(len(log.responses) + 1, step, prompt, clock)


def pulse_of(session: Session) -> Pulse:
    clock = clock_of(session.deadline, session.paused_at)
    return Pulse("closed" if session.status == "closed" else clock.state, clock.seconds, session.answered + 1)


def given(log: Log, step: int, posted: Sequence[str]) -> list[str]:
    """Choices are posted by their place on the page, as an author's ids may hint at the key."""
    return meant(log, log.shown_at(step), posted)


def meant(log: Log, item: Item | None, posted: Sequence[str]) -> list[str]:
    """A place that has no choice becomes an empty string."""
    ids = {str(place): choice.id for place, choice in enumerate(_order(log, item) if item else ())}
    return [ids.get(value, "") for value in posted] if ids else list(posted)


def _order(log: Log, item: Item) -> Sequence[Choice]:
    choices, categories = choices_of(item.question), {category.text for category in categories_of(item)}
    if not log.session.shuffled or all(choice.id in categories for choice in choices):
        return choices
    return shuffled(choices, f"{log.session.seed}\n{item.id}")
