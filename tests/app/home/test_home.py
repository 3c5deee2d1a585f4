def test_a_newcomer_is_told_what_to_do_first(browser_of):
    assert "Give a test to a class" in browser_of("examiner").get("/").text
    assert "Invite colleagues" in browser_of("administrator").get("/").text
    assert "Nothing has been shared" in browser_of("viewer").get("/").text


def test_each_sees_their_own_work(class_of, sitting_of, browser_of):
    given, viewer = class_of(4, attempts=2), browser_of("viewer")
    given.take(0)
    given.take(0, [1])
    given.take(1, [1])
    shared = sitting_of(api=given.api, subject="Under way")
    sitting_of(api=given.api, subject="Over").finish()
    given.api.put(f"/api/v1{shared.page}/shares/{viewer.user.email}").raise_for_status()
    draft = given.api.post("/api/v1/drafts", json={"instrument": shared.instrument}).json()["id"]

    home = given.teacher.get("/").text
    assert all(shown in home for shown in ("1 of 4 done, 1 working", "Under way", f"/drafts/{draft}"))
    assert not any(hidden in home for hidden in ("Over<", "Student 2"))
    assert "Under way" in viewer.get("/").text
    assert "Year 6" not in viewer.get("/").text
    assert "Welcome" in browser_of("examiner").get("/").text
