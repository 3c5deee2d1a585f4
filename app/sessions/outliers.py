"""Scores so far from what an instrument expects that they count for little, and should be looked at again."""

import numpy as np
from pydantic import BaseModel

from app.instruments.instrument import Instrument
from app.instruments.outcomes import Outcome, score_of, worded
from core.poset.model import PosetModel
from core.poset.responses import Scores


class Outlier(BaseModel):
    item: str
    outcome: Outcome
    message: str


def outlier(instrument: Instrument, name: str, outcome: Outcome) -> Outlier | None:
    item = instrument.item(name)
    if outcome is None or not score_of(item):
        return None
    model = instrument.model
    assert isinstance(model, PosetModel)
    scores = model.bank.items[model.item_code(name)].response
    if not isinstance(scores, Scores) or not scores.outlying(np.array([outcome], np.float64))[0]:
        return None
    message = (
        f"{instrument.title_of(name)}: {worded(item, outcome)} is far from what this instrument expects of anyone, "
        "so it counts for little. Check that it was entered correctly."
    )
    return Outlier(item=name, outcome=outcome, message=message)
