"""One subject's data and the retention period over REST, for administrators. Names go in bodies, never in addresses."""

from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, Field

from app.accounts.access import Caller
from app.accounts.routing import api_router
from app.instruments.fields import Name, Part
from app.privacy import erasure, export, finding, retention
from app.privacy.finding import MAX_RECORDS, Found
from app.web.context import Transaction

router = api_router("Privacy")


class SubjectSearch(Part):
    text: Name = Field(description="An id, or words of a name.")


class Matches(BaseModel):
    records: list[Found]


class Chosen(Part):
    records: list[Name] = Field(min_length=1, max_length=MAX_RECORDS, description="Ids from the search.")


class Confirmed(Chosen):
    confirmation: Name = Field(description="From the preview of the same records.")
    same_person: bool = Field(default=False, description="You have checked that all are one person's.")


class Period(Part):
    days: int | None = Field(description="Null keeps everything.")


class NewPeriod(Period):
    sessions: int = Field(default=0, ge=0, description="From the preview. It is refused if more would be deleted now.")


@router.post("/subjects/search")
def search_subjects(asked: SubjectSearch, actor: Caller, db: Transaction) -> Matches:
    """The records that may be one person's, in every group and outside any. Namesakes are among them."""
    return Matches(records=finding.search(db, actor, asked.text))


@router.post("/subjects/export")
def export_subject(asked: Chosen, actor: Caller, db: Transaction) -> export.Export:
    """All that is held in these records."""
    return export.gather(db, actor, asked.records)


@router.post("/subjects/preview")
def preview_erasure(asked: Chosen, actor: Caller, db: Transaction) -> erasure.Preview:
    """What erasing these records would remove. Nothing is changed."""
    return erasure.preview(db, actor, asked.records)


@router.post("/subjects/erase")
def erase_subject(asked: Confirmed, actor: Caller, db: Transaction) -> erasure.Erased:
    """This cannot be undone. It gets 409 if the records have changed since their preview."""
    return erasure.erase(db, actor, asked.records, asked.confirmation, same_person=asked.same_person)


@router.get("/retention")
def get_retention(actor: Caller, db: Transaction) -> Period:
    """How long results are kept after their last change."""
    return Period(days=retention.period(db, actor))


@router.get("/retention/preview")
def preview_retention(
    actor: Caller, db: Transaction, days: Annotated[int, Query(ge=retention.FEWEST_DAYS, le=retention.MOST_DAYS)] = 365
) -> retention.Expiring:
    """What this period would delete now. Nothing is changed."""
    return retention.preview(db, actor, days)


@router.put("/retention")
def set_retention(asked: NewPeriod, actor: Caller, db: Transaction) -> Period:
    """Deleting starts within ten minutes, and cannot be undone."""
    retention.set_period(db, actor, asked.days, asked.sessions)
    return Period(days=asked.days)
