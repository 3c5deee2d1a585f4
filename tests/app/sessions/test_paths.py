import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.instruments.strategies import StrategyChoice
from app.sessions import paths, views
from app.sessions.log import Given
from tests import samples

NEEDS = ["a", "b", "ab", "c", "ac", "a", "b", "c"]
PLAIN = samples.instrument(samples.skills("abc", NEEDS))
WITH_PILOTS = samples.skills("abc", NEEDS * 2)
for pilot in WITH_PILOTS["items"][8:]:
    pilot["pilot"] = True


@pytest.mark.parametrize(
    ("instrument", "choice"),
    [
        *((PLAIN, {"select": rule}) for rule in ("agreement", "gdi", "random", "fixed")),
        (PLAIN, {"stop": {"max_items": 2}}),
        (PLAIN, {"constraints": {"variety": 0.5}}),
        (PLAIN, {"constraints": {"exposure": 0.8}}),
        (samples.instrument(WITH_PILOTS), {}),
    ],
)
@given(
    told=st.lists(st.tuples(st.sampled_from([0, 1, None]), st.booleans()), max_size=2),
    seed=st.integers(0, 99),
    void=st.sampled_from([[], ["q5"]]),
)
def test_what_is_shared_is_what_each_would_get_alone(instrument, choice, told, seed, void):
    strategy = instrument.strategy_with(StrategyChoice.model_validate(choice))
    responses = [
        Given(step=step, item=f"q{step}", outcome=outcome, presenting=presenting)
        for step, (outcome, presenting) in enumerate(told)
    ]
    path = paths.Path(instrument, paths.stored(strategy.model_dump()), responses)
    offer = path.offer(seed, void)
    assert offer == views.ask(instrument, strategy, seed, responses, void)
    assert path.view(offer, seed).model_dump() == views.view(instrument, strategy, responses, offer, seed).model_dump()
