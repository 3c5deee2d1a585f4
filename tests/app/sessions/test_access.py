import pytest

from tests import samples

QUESTION = {"type": "number", "text": "Six times 707?", "key": "4242"}
CHANGES = {
    "responses": {"item": "q1", "outcome": 1},
    "corrections": {"response": 0, "outcome": 0},
    "undo": {"response": 0},
    "close": {},
}


@pytest.fixture
def owned(sitting_of, api_of, stranger):
    sitting = sitting_of(samples.skills("a", ["a"] * 4, question=QUESTION), api_of("examiner"))
    stranger.post(sitting.link, data={"step": 0, "answer": "4242"})
    sitting.fetch()
    return sitting


def statuses_of_changes(sitting, api, browser):
    found = set()
    for action, body in CHANGES.items():
        found.add(api.post(f"/api/v1{sitting.page}/{action}", json={"step": 1, **body}).status_code)
        found.add(browser.submit(f"{sitting.page}/{action}", step=1, **body).status_code)
    found.add(api.put(f"/api/v1{sitting.page}/shares/{sitting.api.user.email}").status_code)
    return found | {browser.get(f"{sitting.page}/desk").status_code}


@pytest.mark.parametrize(("role", "workspace"), [("examiner", None), ("viewer", None), ("administrator", "Elsewhere")])
def test_a_session_does_not_exist_for_those_it_is_not_shared_with(owned, api_of, browser_of, role, workspace):
    api = api_of(role, workspace)
    browser = browser_of(api.user)
    assert api.get(f"/api/v1{owned.page}").status_code == browser.get(owned.page).status_code == 404
    assert statuses_of_changes(owned, api, browser) == {404}
    assert api.get("/api/v1/sessions").json()["items"] == []
    assert owned.view["id"] not in api.get(f"/api/v1/instruments/{owned.instrument}/results.csv").text


def test_an_administrator_sees_and_changes_every_session(owned, api_of):
    assert api_of("administrator").post(f"/api/v1{owned.page}/close").status_code == 200


def test_a_viewer_sees_what_is_shared_but_no_key_or_link(owned, api_of, browser_of):
    api = api_of("viewer")
    browser, share = browser_of(api.user), f"/api/v1{owned.page}/shares/{api.user.email}"
    assert [owned.api.put(share).status_code for _ in range(2)] == [204, 204]
    seen = [api.get(f"/api/v1{owned.page}"), browser.get(owned.page)]
    assert statuses_of_changes(owned, api, browser) == {403}
    owned.finish()
    seen += [api.get(f"/api/v1{owned.page}"), browser.get(owned.page), browser.get("/sessions")]
    for reply in seen:
        assert reply.status_code == 200
        assert '"4242"' not in reply.text
        assert ">4242" not in "".join(reply.text.split())
        assert owned.link.rpartition("/")[2] not in reply.text
    owned.api.delete(share)
    assert browser.get(owned.page).status_code == 404


@pytest.mark.parametrize(("role", "workspace", "status"), [("viewer", None, 403), ("administrator", "Elsewhere", 404)])
def test_instruments_are_for_the_examiners_of_their_workspace(owned, api_of, browser_of, role, workspace, status):
    api, path = api_of(role, workspace), f"/instruments/{owned.instrument}"
    replies = [api.get(f"/api/v1{path}{tail}") for tail in ("", "/results.csv")]
    replies += [browser_of(api.user).get(path + tail) for tail in ("", "/items", "/document.json", "/results.csv")]
    replies.append(api.post("/api/v1/sessions", json={"instrument": owned.instrument}))
    assert {reply.status_code for reply in replies} == {status}


def test_a_session_is_shared_only_within_its_workspace(owned, user_of):
    assert owned.api.put(f"/api/v1{owned.page}/shares/{user_of('viewer', 'Elsewhere').email}").status_code == 422
