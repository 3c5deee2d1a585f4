import pytest

from app.errors import InvalidError
from app.instruments.strategies import DEFAULT, Stop, StrategyInForce
from app.instruments.strategy_form import read_strategy


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"probability": "0.95"}, "for 95%, write 95"),
        ({"exposure": "0.3"}, "for 30%, write 30"),
        ({"exposure": "3"}, "at least 5%"),
        ({"confidence": "40"}, "more than 50%"),
        ({"variety": "100"}, "less than 100%"),
        ({"max_items": "0"}, "at least 1"),
        ({"min_items": "9", "max_items": "3"}, "fewest items, 9, is more than the most, 3"),
    ],
)
def test_a_slip_is_refused_at_its_field_and_in_its_units(typed, message):
    with pytest.raises(InvalidError, match=message) as refusal:
        read_strategy({f"A-{name}": text for name, text in typed.items()}, DEFAULT, "A-")
    assert refusal.value.field == f"A-{next(iter(typed))}"


def test_an_instruments_own_small_percentage_stands():
    own = StrategyInForce(stop=Stop(probability=0.005))
    assert read_strategy({"probability": "0.5", "settled": "90"}, own).stop == Stop(probability=0.005, settled=0.9)
