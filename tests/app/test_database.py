from sqlalchemy import JSON, literal, select


def test_json_is_read_as_it_was_written(transaction):
    with transaction() as db:
        value = {"a": [1, 0.1, 2**70, None, "é"]}
        if db.get_bind().dialect.name == "sqlite":  # PostgreSQL may refuse a lone surrogate.
            value["b"] = "\ud800"
        assert db.scalar(select(literal(value, JSON))) == value
