"""Exports over REST."""

from fastapi import APIRouter

from app.accounts.access import Caller
from app.reports.results import results_csv
from app.web.context import Transaction
from app.web.downloads import CsvResponse

router = APIRouter(tags=["Instruments"])


@router.get("/instruments/{instrument_id}/results.csv", response_class=CsvResponse)
def get_results(instrument_id: str, actor: Caller, db: Transaction) -> str:
    """One row a session: its result, the probability of each skill, and the outcome of each item."""
    return results_csv(db, actor, instrument_id)
