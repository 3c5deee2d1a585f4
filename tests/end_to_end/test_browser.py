import json
import re

from playwright.sync_api import expect

from tests import samples

ITEMS = {item["id"]: item for item in json.loads(samples.FRACTIONS.read_text("utf-8"))["items"]}
LACKING = {"borrow_from_whole", "column_borrow"}


def answer(page, item):
    question = item["question"]
    if LACKING & set(item["skills"]):
        page.get_by_role("button", name="I don’t know").click()
        return
    keys = question["key"] if isinstance(question["key"], list) else [question["key"]]
    if "choices" in question:
        for choice, control in zip(question["choices"], page.locator("[name=answer]").all(), strict=True):
            if choice["id"] in keys:
                control.check()
    else:
        page.get_by_label("Your answer").fill(str(keys[0]))
    page.get_by_role("button", name="Continue").click()


def test_from_the_first_start_to_a_finished_report(administrator, new_page, server):
    examiner, api = administrator, server.api()
    examiner.get_by_role("link", name="Start a session on Fraction subtraction").click()
    examiner.get_by_label("Who is being tested?").fill("Student 7")
    examiner.get_by_role("button", name="Get a link").click()
    expect(examiner.get_by_text("this computer only")).to_be_visible()
    link, session = examiner.get_by_label("The examinee’s link").input_value(), examiner.url.removeprefix(server.url)

    examinee, fetched = new_page(viewport={"width": 360, "height": 700}, java_script_enabled=False), set()
    examinee.on("request", lambda request: fetched.add(request.url))
    examinee.goto(link)
    while (view := api.get(session).json())["status"] != "closed":
        expect(examinee.get_by_role("heading")).to_have_text(f"Question {view['step'] + 1}")
        if view["step"] == 2:
            expect(examiner.get_by_text("2 responses")).to_be_visible()
            examinee.goto(link)
        item = ITEMS[view["next"][0]["item"]]
        sent = examinee.content()
        assert not re.search("|".join(["guess", "slip", r"\bkey\b", item["id"], *view["marginals"]]), sent)
        assert not re.search(rf"\b({item['guess']}|{item['slip']})\b|\d%|checked", sent)
        answer(examinee, item)
    expect(examinee.get_by_role("heading")).to_have_text("You have finished")
    assert {url for url in fetched if "/static/" not in url} == {link}

    expect(examiner.get_by_role("heading", name="Has mastered 6 of 8 skills")).to_be_visible()
    expect(examiner.get_by_text("Ready to learn next: Borrow from the whole number; Regroup")).to_be_visible()
    expect(examiner.get_by_role("region", name="Responses").locator("tbody tr")).to_have_count(view["step"])


def test_at_the_desk_by_keyboard_with_a_correction(administrator):
    page = administrator
    page.get_by_role("link", name="Start a session on The diamond").click()
    page.get_by_role("button", name="Enter outcomes at the desk").click()
    page.wait_for_url("**/desk")
    page.keyboard.press("1")
    expect(page.get_by_text("1 response")).to_be_visible()
    page.get_by_text("Change eB").click()
    page.get_by_role("button", name="Mark wrong").click()
    page.get_by_role("button", name="Finish and see the report").click()
    expect(page.get_by_role("heading", name="In state A")).to_be_visible()


def test_the_api_docs_load_with_no_outside_help(new_page, server):
    page = new_page()
    page.goto(f"{server.url}/docs")
    expect(page.get_by_text("Publish Instrument")).to_be_visible()


def test_on_a_phone_the_navigation_is_a_menu_that_needs_no_script(administrator, new_page):
    signed_in = administrator.context.storage_state()
    page = new_page(viewport={"width": 360, "height": 700}, java_script_enabled=False, storage_state=signed_in)
    page.goto(administrator.url)
    links = page.get_by_role("navigation", name="Main").get_by_role("link")
    assert (links.count(), page.get_by_role("banner").bounding_box()["height"] < 70) == (0, True)
    page.get_by_role("button", name="Menu").press("Enter")
    expect(links).to_have_count(9)
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url("**/assignments")


def test_the_navigation_keeps_to_one_line_on_a_laptop_or_a_tablet(administrator):
    links = administrator.get_by_role("navigation", name="Main").get_by_role("link")
    for width in (1280, 1000, 900):
        administrator.set_viewport_size({"width": width, "height": 800})
        assert len(set(links.evaluate_all("links => links.map(link => link.offsetTop)"))) == 1, width
