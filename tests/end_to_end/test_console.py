from playwright.sync_api import expect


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
