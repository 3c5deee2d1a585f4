"""Taking a log one step on, in memory: whether an entry may go there, and the offer or result that follows it."""

from collections.abc import Sequence

from app.accounts.actor import Actor
from app.columns import now
from app.errors import ConflictError
from app.sessions import keys, rounds, views
from app.sessions.log import Conclusion, Log
from app.sessions.tables import Entry
from app.sessions.views import Offer, Ranked, Reason


def new_entry(kind: str, actor: Actor | None, **columns: object) -> Entry:
    return Entry(kind=kind, author=actor and actor.name, author_id=actor and actor.user_id, created_at=now(), **columns)


def is_repeat(log: Log, step: int, entry: Entry) -> bool:
    """Whether this very entry is logged at `step` already. If not, the step must be free to use."""
    if is_logged(log, step, entry):
        return True
    (must_be_at if entry.kind == "correction" else must_be_open_at)(log, step)
    return False


def is_logged(log: Log, step: int, entry: Entry) -> bool:
    parts = "kind", "item", "outcome", "target", "details"
    return step < log.step and all(getattr(log.changes[step], part) == getattr(entry, part) for part in parts)


def must_be_open_at(log: Log, step: int) -> None:
    if log.closings:
        raise ConflictError("The session is closed. Its responses can still be corrected.")
    must_be_at(log, step)


def must_be_at(log: Log, step: int) -> None:
    if step != log.step:
        raise ConflictError(f"Nothing was recorded: this was sent for step {step}, but the session is at {log.step}.")


def with_offer(log: Log, entry: Entry) -> Log:
    if log.instrument.pooling:
        return with_round(log, [entry], _outstanding(log, entry))
    log = log.extended(entry)
    entry.offer = log.path.offer(log.session.seed, keys.void_in(log.amendments)).model_dump()
    return log


def _outstanding(log: Log, entry: Entry) -> list[Ranked]:
    """After this entry. A pool that was offered awaits a result again when its own is withdrawn."""
    if entry.kind == "start":
        return []
    if entry.kind == "undo" and entry.target is not None:
        name = log.changes[entry.target].item
        return [*[ranked for ranked in log.offer_at(entry.target).next if ranked.item == name][:1], *log.offer.next]
    return rounds.without(log.offer.next, [entry.item] if entry.item else [])


def with_round(log: Log, entries: Sequence[Entry], outstanding: Sequence[Ranked]) -> Log:
    current = log.offer.round if outstanding else None
    for entry in entries:
        log = log.extended(entry)
    offer = rounds.ask(log.instrument, log.strategy, log.session.seed, log.responses, outstanding, current)
    entries[-1].offer = offer.model_dump()
    return log


def closed(log: Log, actor: Actor | None, conclusion: Conclusion | None = None, early: Reason = "cut_short") -> Log:
    """`early` is the reason if no stopping rule holds. A revision keeps that of the close before it."""
    if log.closings:
        last = next(closing for closing in reversed(log.closings) if not log.why_revised(closing))
        reason = views.View.model_validate(last.result).reason
        early = reason if reason in ("cut_short", "out_of_time") else "corrected"
    result = log.view_with(Offer(next=[], reason=log.offer.reason or early))
    details = (conclusion or log.conclusion).model_dump(exclude_defaults=True) or None
    return log.extended(new_entry("close", actor, result=result.model_dump(), details=details))
