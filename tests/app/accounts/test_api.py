def test_a_key_is_made_listed_and_revoked(api_of, stranger):
    api = api_of("examiner")
    made = api.post("/api/v1/keys", json={"name": "Second", "scope": "write"}).json()
    bearer = {"Authorization": f"Bearer {made['key']}"}
    assert stranger.get("/api/v1/me", headers=bearer).json()["person"] == api.user.id
    first = api.get("/api/v1/keys", params={"limit": 1})
    assert (first.json()["items"][0]["name"], made["key"] in first.text) == ("Second", False)
    rest = api.get("/api/v1/keys", params={"cursor": first.json()["next_cursor"]}).json()
    assert ([key["name"] for key in rest["items"]], rest["next_cursor"]) == (["Tests"], None)
    assert api_of("examiner").delete(f"/api/v1/keys/{made['id']}").status_code == 404
    assert api.delete(f"/api/v1/keys/{made['id']}").status_code == 204
    assert stranger.get("/api/v1/me", headers=bearer).status_code == 401


def test_someone_is_invited_joins_and_is_managed(api, stranger):
    link = api.post("/api/v1/invitations", json={"email": "New@Example.org", "role": "viewer"}).json()["link"]
    assert [one["email"] for one in api.get("/api/v1/invitations").json()["items"]] == ["new@example.org"]
    stranger.submit(link, name="Viewer", password=stranger.password)
    [person] = api.get("/api/v1/people", params={"role": "viewer"}).json()["items"]
    path = f"/api/v1/people/{person['id']}"
    assert stranger.get(api.post(f"{path}/reset").json()["link"]).status_code == 200
    changed = api.patch(path, json={"role": "examiner", "active": False}).json()
    assert (changed["role"], changed["active"]) == ("examiner", False)
    assert api.get("/api/v1/people", params={"active": True}).json()["items"] == []


def test_only_administrators_manage_people_and_the_last_one_stays(api_of):
    administrator, examiner = api_of("administrator"), api_of("examiner")
    path = f"/api/v1/people/{administrator.user.id}"
    assert administrator.patch(path, json={"active": False}).status_code == 409
    refused = examiner.get("/api/v1/people"), examiner.patch(path, json={}), examiner.get("/api/v1/invitations")
    assert {reply.status_code for reply in refused} == {403}
