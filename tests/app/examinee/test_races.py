"""An order that arrives while a student's Start is being served."""

import pytest

from app.examinee import service


@pytest.fixture
def start_during(class_of, student_of):
    def start(method, path, **body):
        group = class_of(1)
        with group.transaction() as db:
            person = service.seated(db, group.seats[0].id)
            group.api.request(method, f"/api/v1{group.page}{path}", json=body).raise_for_status()
            service.start(db, person, 1)
        return student_of(group.seats[0])

    return start


@pytest.mark.parametrize("order", ["pause", "end"])
def test_no_attempt_slips_past_a_pause_or_the_end(start_during, order):
    assert start_during("POST", f"/monitor/{order}").logs == []


def test_an_attempt_misses_neither_a_new_key_nor_a_new_limit(start_during):
    assert start_during("PUT", "/items/q0/scoring", action="void").logs[0].amendments == {"q0": None}
    assert start_during("PATCH", "", minutes=5).minutes_left == 5
