from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.questions.schema import Choice
from app.questions.shuffling import shuffled


def order(texts, key):
    return tuple(choice.text for choice in shuffled([Choice(id=text, text=text) for text in texts], str(key)))


def test_every_order_is_about_as_likely():
    counts = Counter(order(["x", "y", "z"], key) for key in range(1200))
    assert len(counts) == 6
    assert 150 < min(counts.values()) < max(counts.values()) < 250


@pytest.mark.parametrize(
    "texts",
    [
        ["True", "False"],
        ["Yes", "No", "Cannot tell"],
        ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"],
        ["1 - Never", "2 - Sometimes", "3 - Always"],
        ["Iron", "Zinc", "Salt", "Both A and B"],
    ],
)
def test_scales_and_choices_that_name_others_keep_their_order(texts):
    assert {order(texts, key) for key in range(20)} == {tuple(texts)}


@given(st.integers(), st.integers(0, 4), st.sampled_from(["All of the above", "**None** of these.", "Other"]))
def test_nothing_moves_across_all_of_the_above(key, place, anchor):
    texts = ["p", "q", "r", "s"]
    texts.insert(place, anchor)
    found = order(texts, key)
    assert (sorted(found[:place]), found[place], sorted(found[place + 1 :])) == (
        texts[:place],
        anchor,
        texts[place + 1 :],
    )
