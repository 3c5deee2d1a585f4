import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from core import intervals


@given(st.integers(1, 500), st.floats(0, 1))
def test_a_share_has_wilsons_interval(count, part):
    hits = round(part * count)
    assert intervals.share(hits, count)[1:] == pytest.approx(stats.binomtest(hits, count).proportion_ci(0.95, "wilson"))


@given(st.lists(st.integers(0, 60), min_size=2, unique=True))
def test_a_mean_has_students_interval(values):
    found = intervals.mean(sum(values), sum(np.square(values)), len(values))
    assert found[1:] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


@given(st.lists(st.integers(0, 60), min_size=40, max_size=200), st.sampled_from([0.1, 0.5, 0.9]))
def test_a_quantile_lies_between_order_statistics(values, level):
    found = intervals.quantile(np.bincount(values), level)
    assert found.value == np.quantile(values, level, method="inverted_cdf")
    assert found[1:] == tuple(stats.quantile_test(values, p=level).confidence_interval())


@pytest.mark.parametrize("gains", [(0.1, 0.04), (0.01, 0.0), (0.3, 0.3)])
def test_a_paired_difference_covers_the_truth(gains):
    draws = np.random.default_rng(0).multinomial(200, [*gains, 1 - sum(gains)], 2000)
    found = np.array([intervals.shift(won - lost, won + lost, 200) for won, lost, _ in draws])
    assert np.mean((found[:, 1] <= gains[0] - gains[1]) & (gains[0] - gains[1] <= found[:, 2])) > 0.935
