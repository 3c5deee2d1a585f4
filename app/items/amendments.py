"""A change to how an item is scored: checking it, foreseeing what it does, and carrying it to the next version."""

from functools import cache
from typing import Annotated, Any, Literal, cast

import numpy as np
from pydantic import BaseModel, Field, StringConstraints

from app.accounts.actor import Actor
from app.assignments.access import Assigned
from app.database import Db
from app.drafts import service as drafts
from app.drafts.tables import Draft
from app.errors import InvalidError, NotFoundError
from app.instruments import outcomes
from app.instruments import service as instruments
from app.instruments.documents import as_json
from app.instruments.fields import Part
from app.instruments.instrument import Instrument
from app.instruments.kinds.base import Item
from app.instruments.outcomes import Outcome
from app.items import evidence
from app.questions.schema import MAX_CHOICES, MAX_TEXT_ANSWER, MultipleChoice, ShortText
from app.questions.scoring import score
from app.sessions import keys
from app.sessions.digest import Digest
from app.sessions.keys import Amendments, Key
from app.sessions.marking import delivered, rates_choices
from app.sessions.views import Reason, decision_of
from core.simulation import batch_size

_FORCED = "cut_short", "exhausted"
"""Reasons for stopping that hold whatever the outcomes were."""

_Written = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_TEXT_ANSWER)]


class Change(Part):
    action: Literal["rescore", "void", "restore"] = Field(description="`restore` undoes either of the others.")
    key: list[_Written | Annotated[list[_Written], Field(max_length=MAX_CHOICES)]] = Field(
        [],
        max_length=100,
        description="To rescore, every answer that counts as right: a choice's id, a number, a text, or for a "
        "question with several right choices a list of their ids.",
    )


class Preview(BaseModel):
    """Of the finished attempts."""

    given: int = Field(description="Those that had the item.")
    revised: int = Field(description="Those whose outcome changes. Each gets a new revision.")
    raised: int
    lowered: int
    results: int = Field(description="Those whose verdict on a skill changes, or is lost or gained.")
    by_hand: int = Field(description="Those whose outcome staff entered or corrected. Only voiding sets it aside.")


def item_of(assigned: Assigned, name: str) -> Item:
    if name not in assigned.instrument.items:
        raise NotFoundError("This assignment has no such item.")
    return assigned.instrument.items[name]


def has_key(item: Item) -> bool:
    question = delivered(item)
    return question is not None and not rates_choices(item, question)


def after(assigned: Assigned, name: str, change: Change) -> Amendments:
    """All the amendments that would be in force."""
    item = item_of(assigned, name)
    amendments = {other: key for other, key in (assigned.assignment.amendments or {}).items() if other != name}
    if change.action != "rescore":
        if change.key:
            raise InvalidError("A key goes with the action rescore only.", "key")
        return amendments | {name: None} if change.action == "void" else amendments
    key = _checked(item, change)
    assert item.question
    return amendments if key == sorted(keys.key_of(item.question)) else amendments | {name: key}


def _checked(item: Item, change: Change) -> Key:
    if not (item.question and has_key(item)):
        raise InvalidError(f"Item {item.id} is not scored by a key. It can be voided.", "key")
    answers = {tuple(sorted({*([one] if isinstance(one, str) else one)} - {""})) for one in change.key} - {()}
    if not answers:
        raise InvalidError("Give at least one answer that counts as right.", "key")
    for answer in answers:
        try:
            score(item.question, answer)
        except InvalidError as error:
            raise InvalidError(f"“{', '.join(answer)}” cannot be a key. {error}", "key") from None
    return sorted(map(list, answers))


def preview(db: Db, assigned: Assigned, name: str, change: Change) -> Preview:
    amendments, item = after(assigned, name, change), item_of(assigned, name)
    key = amendments.get(name) or (keys.key_of(item.question) if item.question else [])
    remarked = cache(lambda written: keys.remarked(item, key, evidence.answer_of(item, written)))
    given = [digest for digest in evidence.finished(db, assigned.assignment).values() if name in digest["items"]]
    revised, signs, by_hand = [], [], 0
    for digest in given:
        entered, old, new = dict(digest["entered"]), digest["outcomes"], list(digest["outcomes"])
        places = [place for place, other in enumerate(digest["items"]) if other == name]
        by_hand += any(place in entered for place in places)
        for place in places:
            scored = entered[place] if place in entered else remarked(digest["answers"][place])
            new[place] = None if change.action == "void" else scored
        if new != old:
            revised.append((digest, new))
            was, now = (outcomes.coded(item, own[places[0]]) for own in (old, new))
            signs.append(0 if was is None or now is None else np.sign(now - was))
    return Preview(
        given=len(given),
        revised=len(revised),
        raised=signs.count(1),
        lowered=signs.count(-1),
        results=_results_changed(assigned.instrument, revised),
        by_hand=by_hand,
    )


def _results_changed(instrument: Instrument, revised: list[tuple[Digest, list[Outcome]]]) -> int:
    model, changed = instrument.model, 0
    coded = cache(lambda name, outcome: outcomes.coded(instrument.items[name], outcome))
    size = batch_size(model)
    for batch in (revised[start : start + size] for start in range(0, len(revised), size)):
        shape = len(batch), max(len(own) for _, own in batch)
        items, codes = np.zeros(shape, np.intp), np.full(shape, np.nan)
        for row, (digest, own) in enumerate(batch):
            items[row, : len(own)] = [*map(model.item_code, digest["items"])]
            codes[row, : len(own)] = [*map(coded, digest["items"], own)]
        codes[np.isin(items, [*map(model.item_code, instrument.bank_rules.pilots)])] = np.nan
        decisions = instrument.loss.decisions(model.prior(len(batch)).tell(items, codes))
        for (digest, _), estimate, known in zip(batch, decisions, np.isfinite(codes).sum(axis=1).tolist(), strict=True):
            reason = cast(Reason, digest["reason"]) if digest["reason"] in _FORCED else "corrected"
            new = decision_of(instrument, estimate, None, reason, known)
            moved = (new.holds, new.undetermined) != (digest["holds"], digest["undetermined"])
            changed += new.conclusive != digest["conclusive"] or (new.conclusive and moved)
    return changed


def draft_with(db: Db, actor: Actor, assigned: Assigned) -> tuple[Draft, list[str]]:
    """A draft of the next version with the new keys, in which void items are pilots, and what is left to its author.

    An item that has been edited since is left alone, as is a key that a document cannot hold.
    """
    amendments: Amendments = assigned.assignment.amendments or {}
    if not amendments:
        raise InvalidError("No item of this assignment has been rescored or voided.")
    latest = instruments.latest(db, instruments.find(db, actor, assigned.assignment.instrument_id))
    instrument = instruments.load(db, latest.id)
    document, left = as_json(instrument.document), []
    written: dict[str, dict[str, Any]] = {item["id"]: item for item in document["items"]}
    for name, key in amendments.items():
        question = assigned.instrument.items[name].question
        if name not in written or instrument.items[name].question != question:
            left.append(name)
        elif key is None and name not in instrument.strategy.constraints.start:
            written[name]["pilot"] = True
        elif key and isinstance(question, ShortText):
            written[name]["question"]["key"] = [text for [text] in key]
        elif key and len(key) == 1:
            written[name]["question"]["key"] = key[0] if isinstance(question, MultipleChoice) else key[0][0]
        else:
            left.append(name)
    return drafts.create(db, actor, document, latest.id), left
