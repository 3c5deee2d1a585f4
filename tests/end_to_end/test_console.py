from playwright.sync_api import expect

from tests.core.network.reference import abdomen


def test_a_case_from_complaint_to_report_with_a_correction(administrator):
    page = administrator

    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)

    def click(control):
        """Waits for the next page's scripts, without which keys do nothing."""
        with page.expect_navigation():
            control.click()

    def enter(words, key="Enter"):
        page.get_by_role("searchbox").fill(words)
        press(key)

    click(page.get_by_role("link", name="Start a session on Chest pain"))
    page.get_by_label("Recent surgery").check()
    click(page.get_by_role("button", name="Open the console"))
    expect(page.get_by_role("searchbox")).to_be_focused()
    enter("pleuritic")
    enter("sob")
    enter("fever")
    leading = page.locator("section", has_text="Differential").locator("li").first

    page.locator("summary", has_text="Fever").click()
    click(page.get_by_role("button", name="Absent: Fever"))
    expect(leading).to_contain_text("Pulmonary embolism")
    expect(leading).to_contain_text("Against: Fever")

    page.get_by_role("searchbox").fill("ctpa")
    click(page.locator("#matches").get_by_role("button", name="Pending: Clot on CT"))
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.press("Escape")
    press("1")
    press("-")
    click(page.get_by_role("button", name="Present: Clot on CT"))
    expect(page.get_by_text("Very likely")).to_be_visible()
    while not page.get_by_text("You can stop here").count():
        press("0")

    page.keyboard.type(".Embolism after surgery")
    page.reload()
    click(page.get_by_role("button", name="Finish and see the report"))
    expect(page.get_by_role("heading", name="Embolism after surgery")).to_be_visible()
    for words in ("Ascertain’s result: Pulmonary embolism.", "Inference is exact", "version", "not a certified"):
        expect(page.get_by_text(words)).to_be_visible()


def test_findings_with_values_by_keyboard(administrator, server):
    page, document = administrator, abdomen()
    document["items"].append({"id": "spot", "name": "Rash", "values": [f"zone {letter}" for letter in "abcdefghijklm"]})
    api = server.api()
    instrument = api.post("/instruments", json=document).raise_for_status().json()["id"]
    session = api.post("/sessions", json={"instrument": instrument}).json()["id"]
    page.goto(f"{server.url}/sessions/{session}/console")

    def enter():
        with page.expect_navigation():
            page.keyboard.press("Enter")

    def recorded():
        return {given["item"]: given["outcome"] for given in api.get(f"/sessions/{session}").json()["responses"]}

    def look_up(words):
        page.get_by_role("searchbox").fill(words)
        page.keyboard.press("Enter")
        expect(page.locator("#matches .values :focus")).to_be_visible()

    page.get_by_role("searchbox").press("Escape")
    for key in ("7", "ArrowRight"):
        page.keyboard.press(key)
    enter()
    look_up("strength")
    page.keyboard.type("10")
    enter()
    look_up("rash k")
    enter()
    assert recorded() == {"site": "upper", "strength": "10", "spot": "zone k"}

    for name, button in [("Pain site", "lower right: Pain site"), ("Rash", "Unknown: Rash")]:
        page.locator("summary", has_text=name).click()
        with page.expect_navigation():
            page.get_by_role("button", name=button).click()
    assert recorded() == {"site": "lower right", "strength": "10", "spot": None}
