import json

import numpy as np
import pytest

from core import simulation
from core.poset.selection import RULES
from core.progress import Progress, seeds_for
from core.stopping import Stopping
from core.strategy import Strategy
from tests import samples

MODEL = samples.model(json.loads(samples.FRACTIONS.read_text("utf-8")))


def test_stated_probabilities_come_true():
    trials = list(simulation.simulate(MODEL, Strategy(RULES["information"], Stopping(0.8)), 5000, seed=1))
    stated = np.mean([trial.run.decision.probability for trial in trials])
    assert np.mean([trial.run.decision.label == trial.reference for trial in trials]) == pytest.approx(
        stated, abs=0.015
    )


def test_results_do_not_depend_on_the_batches(monkeypatch):
    def outcomes():
        trials = simulation.simulate(MODEL, Strategy(RULES["random"], Stopping(0.9)), 30, seed=2)
        return [(trial.run.length, trial.run.decision.label, trial.reference) for trial in trials]

    together = outcomes()
    monkeypatch.setattr(simulation, "_BATCH_NUMBERS", 1)
    assert outcomes() == together


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_replay_is_a_live_session_for_each_subject(rule):
    recorded = np.random.default_rng(3).choice([0, 1, np.nan], (6, len(MODEL.bank.items)))
    strategy = Strategy(rule, Stopping(0.9, max_items=25))
    for row, seed, trial in zip(
        recorded, seeds_for(4, 6), simulation.replay(MODEL, strategy, recorded, 4), strict=True
    ):
        start = Progress.start(MODEL)
        progress = Progress(start.belief.limited_to(~np.isnan(row)[None]), start.items, start.outcomes)
        while not (advice := strategy.ask(progress, np.array([seed]))).reasons[0]:
            progress = progress.after((advice.items[0, 0], row[advice.items[0, 0]]))
        assert not np.isnan(progress.outcomes).any()
        assert (progress.given, progress.belief.decisions()[0].label) == (trial.run.length, trial.run.decision.label)
        assert start.after(*enumerate(row)).belief.decisions()[0].label == trial.reference
