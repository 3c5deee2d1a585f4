from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import grouping
from core.grouping import teaching_groups, workable_sizes


def classes(most_students, skills):
    patterns = st.lists(st.integers(1, 2**skills - 1), min_size=1, max_size=most_students)
    return patterns.map(lambda rows: np.array(rows)[:, None] >> np.arange(skills) & 1 > 0)


def suited(ready, groups):
    return sum(ready[members, skill].sum() for skill, members in groups)


def must_be_sound(ready, count, groups):
    assert len(groups) == min(count, len(ready))
    assert sorted(student for group in groups for student in group.members) == list(range(len(ready)))
    least, most = workable_sizes(len(ready), len(groups))
    for skill, members in groups:
        assert least <= len(members) <= most
        assert ready[members, skill].sum() == ready[members].sum(axis=0).max() > 0


@settings(max_examples=150, deadline=None, derandomize=True)
@given(classes(8, 5), st.integers(1, 3))
def test_no_other_groups_of_workable_sizes_suit_more_students(ready, count):
    groups = teaching_groups(ready, count)
    must_be_sound(ready, count, groups)
    least, most = workable_sizes(len(ready), len(groups))
    seatings = np.array([*product(range(len(groups)), repeat=len(ready))])[:, None] == np.arange(len(groups))[:, None]
    sizes = seatings.sum(axis=2)
    workable = seatings[((least <= sizes) & (sizes <= most)).all(axis=1)]
    assert suited(ready, groups) == (workable.astype(int) @ ready).max(axis=2).sum(axis=1).max()


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.sampled_from([2, 8, 20]).flatmap(lambda skills: classes(60, skills)), st.integers(1, 20))
def test_any_class_gets_the_groups_asked_for(ready, count):
    groups = teaching_groups(ready, count)
    must_be_sound(ready, count, groups)
    assert groups == teaching_groups(ready.copy(), count)


@pytest.mark.parametrize("seed", range(10))
def test_the_local_search_comes_within_one_student_of_the_best(seed, monkeypatch):
    random = np.random.default_rng(seed)
    ready = (random.random((30, 8)) < 0.15) | np.eye(8, dtype=bool)[random.integers(8, size=30)]
    best = suited(ready, teaching_groups(ready, 4))
    monkeypatch.setattr(grouping, "_MOST_CUTS", 0)
    assert best - 1 <= suited(ready, teaching_groups(ready, 4)) <= best


def test_a_class_that_is_all_alike_is_split_evenly_on_the_first_skill():
    assert teaching_groups(np.ones((6, 3), bool), 3) == [(0, [0, 1]), (0, [2, 3]), (0, [4, 5])]


def test_nobody_makes_no_group():
    assert teaching_groups(np.ones((0, 3), bool), 4) == []
