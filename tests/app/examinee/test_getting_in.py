from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from sqlalchemy import update

from app.accounts import throttle
from app.assignments.tables import Seat
from app.columns import now
from app.groups.tables import Subject


def join(browser, group, code):
    return browser.submit("/join", class_code=group.assignment.code, own_code=code)


def test_codes_are_read_whatever_the_case_spaces_and_dashes_and_the_clock_waits(class_of, stranger, student_of):
    group = class_of(minutes=20)
    seat, code = group.seats[1], group.assignment.code.lower()
    page = stranger.submit("/join", class_code=f" {code[:3]}–{code[3:]} ", own_code=" ".join(seat.code.lower()))
    assert "Are you Student 2?" in page.text
    assert "You have 20 minutes" in page.text
    assert seat.secret not in str(page.url) + page.text
    assert student_of(seat).logs == []


def test_each_wrong_code_is_named_and_a_personal_one_is_not_shown_again(class_of, stranger):
    group = class_of()
    assert "No test has this class code" in stranger.submit("/join", class_code="\0", own_code="").text
    page = join(stranger, group, "QQQQQQ")
    assert ("Nobody in this test" in page.text, group.assignment.code in page.text) == (True, True)
    assert "QQQQQQ" not in page.text


def test_one_who_mistypes_does_not_lock_out_thirty_at_the_same_address(class_of, stranger_at, monkeypatch):
    monkeypatch.setattr(throttle, "CODES_PER_ADDRESS", 12)
    group, clumsy = class_of(30), stranger_at()
    clumsy.get("/join")
    assert [join(clumsy, group, "QQQQQQ").status_code for _ in range(15)] == [422] * 10 + [429] * 5
    assert {join(stranger_at(), group, seat.code).status_code for seat in group.seats} == {200}


def test_guessing_with_ever_new_cookies_is_limited_but_links_and_other_addresses_work(
    class_of, stranger_at, student_of, monkeypatch
):
    monkeypatch.setattr(throttle, "CODES_PER_ADDRESS", 3)
    group, guesser, statuses = class_of(), stranger_at(), []
    for number, code in enumerate(["Q", "Q", "Q", group.seats[0].code]):
        guesser.hold(f"cookie{number}")
        statuses.append(join(guesser, group, code).status_code)
    assert statuses == [422, 422, 422, 429]
    assert join(stranger_at("192.0.2.7"), group, group.seats[0].code).status_code == 200
    assert student_of(group.seats[0]).page.status_code == 200


def test_not_yet_open_and_closed_are_said_and_nothing_starts(class_of, student_of, later):
    group = class_of(opens_at=now() + timedelta(hours=1), closes_at=now() + timedelta(hours=2))
    student = student_of(group.seats[0])
    assert "not open yet" in student.start().page.text
    later(hours=3)
    assert "The test is closed" in student.start().page.text
    assert student.logs == []


def test_clicks_at_the_same_moment_start_one_attempt(class_of, student_of):
    seat = class_of(attempts=3).seats[0]
    tabs = [student_of(seat) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert all("Question 1" in tab.page.text for tab in pool.map(lambda tab: tab.start(), tabs))
    assert len(tabs[0].start(2).logs) == 1


def test_a_retake_prefers_new_items_and_takes_no_answer_from_an_old_page(class_of, student_of):
    student = student_of(class_of(attempts=2, strategy={"stop": {"max_items": 2}}).seats[0]).start()
    old = student.page
    assert "Try again" in student.finish()
    student.start(2)
    assert "Question 1" in student.answer(page=old)
    assert "no attempts left" in student.finish()
    first, second = ({response.item for response in log.responses} for log in student.start(3).logs)
    assert first
    assert second
    assert first.isdisjoint(second)


def test_a_seat_opens_only_for_the_browser_that_holds_it(class_of, student_of, stranger):
    group = class_of()
    for end in (
        lambda browser: browser.get("/join"),
        lambda browser: browser.post(f"/sit/{group.seats[0].id}/leave"),
        lambda browser: student_of(group.seats[1], browser),
    ):
        student = student_of(group.seats[0]).start()
        question = student.page
        end(student.browser)
        assert "Student 1" not in student.look() + student.answer(page=question)
        assert student.browser.get(f"{student.here}/pulse").status_code == 403
    assert stranger.get(student.here).status_code == 403
    assert student.logs[0].responses == []
    stranger.post(f"/sit/{group.seats[2].id}/start", data={"number": 1})
    assert student_of(group.seats[2]).logs == []


def test_a_finished_test_does_not_stay_open_for_long(class_of, student_of):
    student = student_of(class_of().seats[0]).start()
    assert "Max-Age" not in student.page.headers["set-cookie"]
    student.finish()
    assert "Max-Age=180" in student.page.headers["set-cookie"]


def test_a_new_link_or_leaving_the_group_ends_access(class_of, student_of, transaction):
    group = class_of()
    students = [student_of(seat).start() for seat in group.seats[:2]]
    with transaction() as db:
        db.execute(update(Seat).filter_by(id=group.seats[0].id).values(secret="another"))
        db.execute(update(Subject).filter_by(id=group.seats[1].subject_id).values(active=False))
    assert all("Enter your code" in student.look() for student in students)
    assert {student_of(seat).page.status_code for seat in group.seats[:2]} == {404}


def test_staff_are_signed_out_at_the_confirmation_unless_the_box_is_unticked(class_of, student_of):
    group = class_of()
    student_of(group.seats[0], group.teacher).start()
    assert group.teacher.get("/account").url.path == "/account"
    again = student_of(group.seats[0], group.teacher)
    assert 'name="sign_out" value="true" checked' in again.page.text
    assert "Question 1" in again.start(sign_out="true").page.text
    assert group.teacher.get("/account").url.path == "/sign-in"


def test_a_name_stays_text(class_of, student_of, transaction):
    group = class_of()
    with transaction() as db:
        db.execute(update(Subject).values(name="<b>x</b>"))
    student = student_of(group.seats[0])
    pages = [student.page.text, student.start().page.text, student.finish()]
    pages += [group.teacher.get(f"{group.page}/monitor{tail}").text for tail in ("", f"/{student.seat.id}")]
    assert all("&lt;b&gt;x" in page and "<b>x" not in page for page in pages)
