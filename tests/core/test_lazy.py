from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from core.lazy import cached_property


def test_two_instances_work_theirs_out_at_once_and_keep_it():
    both = Barrier(2)

    class Case:
        @cached_property
        def result(self):
            return both.wait(timeout=30)

    cases = [Case(), Case()]
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(lambda case: case.result, cases)) == [0, 1]
    assert sorted(case.result for case in cases) == [0, 1]
