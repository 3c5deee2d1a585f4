"""The recorded cases of DDXPlus, at default settings."""

from statistics import fmean

import pytest

from benchmarks.network_samples import misled, read_folder, replayed


@pytest.fixture(scope="module")
def ddxplus(data):
    return read_folder(data / "networks/ddxplus", exclusive=True), data / "networks/ddxplus/cases.jsonl"


def test_cases_end_right_and_soon(ddxplus):
    trials, right = replayed(*ddxplus)
    assert right >= 0.985
    assert fmean(trial.run.length for trial in trials) <= 6.5


def test_a_condition_off_the_list_is_seldom_taken_for_another(ddxplus):
    assert misled(*ddxplus) <= 0.35
