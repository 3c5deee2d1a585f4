import pytest
from sqlalchemy import JSON, literal, select


@pytest.mark.parametrize("value", [{"a": [1, 0.1, 2**70, None, "é"]}, ["\ud800"]])
def test_json_is_read_as_it_was_written(value, transaction):
    with transaction() as db:
        if db.get_bind().dialect.name != "sqlite" and value == ["\ud800"]:
            pytest.skip("PostgreSQL may refuse a lone surrogate.")
        assert db.scalar(select(literal(value, JSON))) == value
