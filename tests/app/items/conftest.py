"""A small class on a test of fixed length."""

import pytest

from tests.app.assignments.conftest import class_of  # noqa: F401

WHOLE = {"select": "fixed", "stop": {"min_items": 8, "max_items": 8}, "constraints": {"variety": 0}}


@pytest.fixture
def whole_test_for(class_of):  # noqa: F811
    """Makes a class in which everyone gets all eight items, in order."""
    return lambda size, document=None, **terms: class_of(size, document, strategy=WHOLE, **terms)
