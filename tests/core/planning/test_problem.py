from itertools import combinations

import numpy as np
import pytest

from core.errors import ModelError
from core.planning.problem import Nodes, Problem
from core.planning.search import Search
from core.progress import Progress
from tests import samples
from tests.core.test_constraints import RIVAL_SCANS


def problem_of(document):
    instrument = samples.instrument(document)
    return Problem(instrument.model, instrument.loss, enemies=instrument.bank_rules.enemy_table)


def test_beliefs_of_round_numbers_have_keys_of_their_own():
    problem = problem_of(samples.skills("abcdefg", "abcdefg", guess=0, slip=0, repeatable=True))
    halves = np.eye(128)[np.array(list(combinations(range(128), 2)))].mean(axis=1)
    keys = problem.keys(Nodes(halves, problem.root.left.repeat(len(halves), axis=0)))
    assert len(np.unique(keys)) == len(halves)


def test_a_factor_excludes_nothing_where_findings_exclude_each_other():
    problem = problem_of(RIVAL_SCANS)
    told = Progress.start(problem.model).after((problem.model.item_code("smoker"), 1))
    assert problem.nodes_of(told).left.tolist() == [[1, 1, 0]]
    assert problem.nodes_of(told.after((0, 1))).left.tolist() == [[0, 0, 0]]


def test_a_large_loss_table_counts_as_work():
    document = samples.skills("abcdefghi", "abcdefghi")
    plain, tabled = (problem_of(document | {"loss": loss}) for loss in (1, {"table": []}))
    assert Search(tabled, tabled.root, 9).work > 5 * Search(plain, plain.root, 9).work


def test_an_instrument_without_items_is_refused():
    with pytest.raises(ModelError, match="no items"):
        problem_of(samples.skills("a", []))
