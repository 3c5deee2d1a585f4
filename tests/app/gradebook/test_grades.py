import json
import re

import httpx2
import pytest

from app.assignments.access import Assigned
from app.assignments.standings import Attempt
from app.assignments.tables import Assignment
from app.lms import grades
from app.lms.tables import Activity
from app.outbox.courier import NothingToSendError
from tests import samples


def test_a_grade_arrives_in_the_form_that_platforms_insist_on(linked, platform, post):
    """The platform refuses an `iss` that is not the `sub`, a second audience, a lost query and a missing zone."""
    platform.audience = "https://auth.lms.test/token"
    group = linked()
    group.take(0, 0)
    group.take(1)
    group.take(2, [1])
    post.send()
    assert (group.column.grades, platform.refusals) == ({"11": 20, "12": 20}, [])
    assert re.fullmatch(r"[\d-]+T[\d:]+\.\d{3}\+00:00", group.column.scores[0]["timestamp"])
    assert [call.path for call in platform.calls].count("/mod/lti/token.php") == 1
    assert str(post.requests[-1].url).endswith("/lineitem/scores?type_id=7")
    assert all(request.headers["user-agent"].startswith("Ascertain/") for request in post.requests)


def test_mastery_follows_retakes_within_one_second_and_is_never_erased(linked, platform, post):
    group, seen = linked("mastery", attempts=5), []
    for held in ({"a"}, {"a", "b"}, set()):
        group.take(0, held)
        post.send()
        seen.append(group.column.grades["11"])
    group.take(0, [1])
    group.teacher.submit(f"{group.page}/grades/resend")
    post.send()
    assert ([*seen, group.column.grades["11"]], platform.refusals) == ([10, 20, 0, 0], [])


def test_an_attempt_cut_short_sends_no_mastery_and_the_teacher_sees_why(linked, post):
    group = linked("mastery")
    group.api.post(f"/api/v1/sessions/{group.take(0, [1]).session.id}/close", json={}).raise_for_status()
    post.send()
    assert post.requests == []
    assert "The attempt was cut short." in group.teacher.get(f"{group.page}/grades").text


@pytest.mark.parametrize(
    ("holds", "reason", "conclusive", "share"),
    [
        (["0"], "probability", True, 0),
        (["0", "A"], "probability", True, 1 / 3),
        (["0", "A", "B", "1"], "settled", True, 1),
        (["0", "A"], "out_of_time", True, None),
        (["0", "A"], "max_items", False, None),
    ],
)
def test_the_share_of_a_poset_leaves_its_bottom_out(holds, reason, conclusive, share):
    diamond = json.loads(samples.FRACTIONS.with_name("diamond.json").read_text("utf-8"))
    assigned = Assigned(Assignment(counting="last"), None, samples.instrument(diamond))
    digest = {"holds": holds, "reason": reason, "conclusive": conclusive, "closed": None}
    attempts = [Attempt(1, "s", "closed", 3, None, None, None, None, digest)]
    if share is None:
        with pytest.raises(NothingToSendError):
            grades.score_of(assigned, "mastery", attempts)
    else:
        assert grades.score_of(assigned, "mastery", attempts).share == share


@pytest.mark.parametrize("counting", ["first", "last", "best"])
def test_an_attempt_that_ran_out_of_time_hides_no_finished_one(counting):
    assigned = Assigned(Assignment(counting=counting), None, samples.instrument(samples.two_skills()))
    skills = list(assigned.instrument.names)
    late = {"holds": skills, "reason": "out_of_time", "conclusive": True, "closed": None}
    digests = late, late | {"holds": skills[:1], "reason": "probability"}, late
    attempts = [Attempt(1, "s", "closed", 3, None, None, None, None, digest) for digest in digests]
    assert grades.score_of(assigned, "mastery", attempts).share == 0.5


def test_a_rescoring_sends_the_grade_again(linked, post):
    group = linked("mastery")
    log = group.take(0, 0)
    post.send()
    for item in group.instrument.items:
        group.api.put(
            f"/api/v1{group.page}/items/{item}/scoring", json={"action": "rescore", "key": ["wrong"]}
        ).raise_for_status()
    post.send()
    holds = group.api.get(f"/api/v1/sessions/{log.session.id}").json()["decision"]["holds"]
    assert holds
    assert [score["scoreGiven"] for score in group.column.scores] == [0, 50 * len(holds)]


def test_grades_outlast_an_outage_revoked_tokens_and_a_lost_reply(linked, platform, post):
    group = linked()
    group.take(0)
    post.send()
    platform.down = True
    group.take(1)
    group.take(2)
    post.send()
    assert "2 waiting" in group.teacher.get(group.page).text
    listed = group.api.get(f"/api/v1{group.page}/grades").json()["items"]
    assert ["503" in one["delivery"]["note"] for one in listed] == [False, True, True]
    platform.down, platform.services.lose_replies = False, 1
    platform.services.tokens.clear()
    post.later()
    post.later()
    assert (group.column.grades, post.statuses()) == ({"11": 20, "12": 20, "13": 20}, ["delivered"] * 3)


def test_after_a_refusal_the_result_is_read_back(linked, platform, post):
    group = linked()
    group.column.grades |= {"11": 20, "12": 5}
    group.column.seconds |= {"11": 2**33, "12": 2**33}
    del platform.course.people["13"]
    for seat in range(3):
        group.take(seat)
    post.send()
    by_seat = {delivery.payload["seat"]: delivery.status for delivery in post.deliveries()}
    assert [by_seat[seat.id] for seat in group.seats] == ["delivered", "waiting", "failed"]


@pytest.mark.parametrize(
    ("said", "status"),
    [("The timestamp is before the last one", "waiting"), ('Incorrect score {"timestamp": "2027"}', "failed")],
)
def test_a_400_is_tried_again_only_if_it_is_about_the_time(linked, post, said, status):
    linked().take(0)
    usual = post.reply
    post.reply = lambda request: httpx2.Response(400, text=said) if "/scores" in request.url.path else usual(request)
    post.send()
    assert post.statuses() == [status]


@pytest.mark.parametrize("exists", [False, True])
def test_a_class_without_a_line_item_gets_exactly_one(linked, platform, post, exists):
    group = linked(column=False)
    for tag in ["other", f"ascertain-{group.id}"][: 1 + exists]:
        platform.course.add_line_item({"label": "A column", "scoreMaximum": 100, "tag": tag})
    for seat in range(3):
        group.take(seat)
    post.send()
    other, own = platform.course.line_items.values()
    assert (other.grades, own.grades) == ({}, {"11": 100, "12": 100, "13": 100})


@pytest.mark.parametrize("column", [True, False])
def test_a_deleted_column_is_made_again_with_every_grade(linked, platform, post, column):
    group = linked(column=column)
    group.take(0)
    post.send()
    platform.course.line_items.clear()
    group.take(1)
    group.take(2)
    post.send()
    [made] = platform.course.line_items.values()
    assert made.grades == {"11": 100, "12": 100, "13": 100}
    assert post.statuses("grade") == ["delivered"] * 3


@pytest.mark.parametrize("missing", ["/scores", "/lineitems"])
def test_a_404_for_a_student_or_a_whole_gradebook_makes_no_second_column(linked, platform, post, missing):
    group, usual = linked(), post.reply
    group.take(0)
    post.reply = lambda request: httpx2.Response(404) if missing in request.url.path else usual(request)
    post.send()
    assert post.statuses() == ["waiting"]
    post.reply = usual
    post.later()
    assert (len(platform.course.line_items), group.column.grades) == (1, {"11": 20})


def test_a_platform_that_loses_each_new_column_is_not_flooded_with_them(linked, platform, post):
    linked().take(0)
    usual = post.reply
    post.reply = lambda request: httpx2.Response(404) if "/lineitems/" in request.url.path else usual(request)
    post.send()
    assert (len(platform.course.line_items), post.statuses("line_item")) == (2, ["waiting"])


def test_without_leave_to_add_a_column_the_teacher_is_told_what_to_do(linked, platform, post, transaction):
    group = linked()
    with transaction() as db:
        db.get_one(Activity, group.id).scopes = ["https://purl.imsglobal.org/spec/lti-ags/scope/score"]
    platform.course.line_items.clear()
    group.take(0)
    post.send()
    assert (platform.course.line_items, post.statuses()) == ({}, ["waiting"])
    assert "Give the activity a grade in the platform" in group.teacher.get(f"{group.page}/grades").text


def test_a_refused_token_is_explained_and_tried_again(linked, post):
    linked().take(0)
    post.reply = lambda _: httpx2.Response(400, json={"error": "invalid_client"})
    post.send()
    [delivery] = post.deliveries()
    assert (delivery.status, "invalid_client" in delivery.note) == ("waiting", True)


def test_an_ungraded_activity_sends_nothing_and_grades_are_their_teachers(linked, post, api_of):
    group = linked("none")
    group.take(0)
    post.send()
    assert post.deliveries() == []
    assert api_of("examiner").get(f"/api/v1{group.page}/grades").status_code == 404
