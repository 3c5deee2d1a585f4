from playwright.sync_api import expect

PIXEL = bytes.fromhex("47494638396101000100800000000000ffffff21f90400000000002c00000000010001000002024401003b")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def tab(page, name):
    page.get_by_role("navigation", name="Draft").get_by_role("link", name=name).click()


def test_an_instrument_is_built_from_blank_and_published(administrator, server):
    page = administrator
    csrf = page.locator("[name=csrf]").first.input_value()
    page.goto(page.request.post(f"{server.url}/drafts", form={"csrf": csrf, "kind": "skills"}).url)

    tab(page, "Skills")
    page.get_by_role("link", name="First skill", exact=True).click()
    page.get_by_label("Name").fill("Counting")
    press(page, "Save")
    page.get_by_role("link", name="Add a skill").click()
    page.get_by_label("Name").fill("Adding")
    page.get_by_label("Counting").check()
    press(page, "Save")

    tab(page, "Questions")
    page.get_by_role("link", name="Add a question").click()
    expect(page.get_by_label("Right answer")).to_be_hidden()
    page.get_by_label("Question", exact=True).fill("How many dots are there?")
    page.get_by_label("Choice 1", exact=True).fill("One")
    page.get_by_label("Choice 2", exact=True).fill("Two")
    page.get_by_label("Choice 1 is right").check()
    page.get_by_text("Add a picture").click()
    page.get_by_label("Picture file").set_input_files({"name": "dot.gif", "mimeType": "image/gif", "buffer": PIXEL})
    page.get_by_label("What the picture shows").fill("Some dots")
    press(page, "Preview")
    expect(page.locator("#preview").get_by_alt_text("Some dots")).to_have_js_property("naturalWidth", 1)
    page.get_by_label("Counting").check()
    press(page, "Save and add another")
    page.get_by_label("Type").select_option("A number")
    page.get_by_label("Question", exact=True).fill("Work out $2 + 3$.")
    page.get_by_label("Right answer").fill("5")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Questions")).to_be_visible()

    tab(page, "Q-matrix")
    page.wait_for_load_state()
    page.get_by_label("q1 needs Counting").focus()
    for key in "ArrowDown", "ArrowRight", "Space", "ArrowRight", ".", "3", "Enter":
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_have_text("Saved.")
    expect(page.get_by_label("q2 needs Adding")).to_be_checked()
    expect(page.get_by_label("Guess of q2")).to_have_value("0.3")

    tab(page, "Overview")
    page.get_by_label("Title").fill("First sums")
    press(page, "Publish")
    expect(page.get_by_role("status")).to_have_text("Version 1 is published.")
    expect(page.get_by_role("heading", level=1)).to_contain_text("First sums")
