"""Exports over REST."""

from fastapi import APIRouter, Response

from app.accounts.access import Caller
from app.reports import results
from app.web.context import Transaction
from app.web.downloads import CsvResponse, Storage, streamed

router = APIRouter(tags=["Instruments"])


@router.get("/instruments/{instrument_id}/results.csv", response_class=CsvResponse)
def get_results(instrument_id: str, actor: Caller, db: Transaction, database: Storage) -> Response:
    """One row a session: its result, the probability of each skill, and the outcome of each item."""
    return streamed(results.of_instrument(database, db, actor, instrument_id), "results", "csv", marked=False)
