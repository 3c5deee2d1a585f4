import re


def create(browser, name):
    return re.search(r"asc_[\w-]+", browser.submit("/account/keys", name=name).text)[0]


def revoke_paths(browser):
    return re.findall(r"/account/keys/\w+/revoke", browser.get("/account").text)


def works(client, key):
    return client.get("/api/v1/caller", headers={"Authorization": f"Bearer {key}"}).is_success


def test_a_key_is_shown_once_and_works_until_revoked(browser_of, stranger):
    browser = browser_of("viewer")
    key = create(browser, "Export")
    page = browser.get("/account").text
    assert "Export" in page
    assert key not in page
    assert works(stranger, key)
    (path,) = revoke_paths(browser)
    assert "is revoked" in browser.submit(path).text
    assert not works(stranger, key)


def test_a_key_needs_a_name(admin):
    assert 'id="name-error"' in admin.submit("/account/keys", name=" ").text
    assert revoke_paths(admin) == []


def test_only_its_person_and_their_administrators_manage_a_key(admin, api, browser_of, stranger):
    owner = browser_of("examiner")
    key = create(owner, "Export")
    (path,) = revoke_paths(owner)
    for other in (browser_of("examiner"), browser_of("administrator", "Clinic")):
        assert revoke_paths(other) == []
        assert other.submit(path).status_code == 404
    assert len(revoke_paths(admin)) == 2
    assert "on the command line" in admin.get("/account").text
    admin.submit(path)
    assert not works(stranger, key)
