"""From a roster file to printed slips, in a browser."""

from playwright.sync_api import expect


def test_a_roster_file_becomes_slips_in_the_browsers_time_zone(administrator, new_page, server):
    page = new_page(storage_state=administrator.context.storage_state(), timezone_id="Europe/Lisbon")
    page.goto(server.url)
    page.get_by_role("link", name="Give a test to a class").click()
    page.get_by_role("link", name="Fraction subtraction").click()
    expect(page.get_by_label("Time zone")).to_have_value("Europe/Lisbon")
    roster = {"name": "6B.csv", "mimeType": "text/csv", "buffer": b"Class list\nID\n007\n008\n"}
    page.get_by_label("Roster file").set_input_files(roster)
    page.get_by_label("Closes").fill("2099-07-01T15:00")
    page.get_by_role("button", name="Create the assignment").click()
    expect(page.get_by_text("1 Jul 2099, 15:00 WEST")).to_be_visible()
    page.get_by_role("link", name="Print the slips").click()
    expect(page.locator(".slip h2")).to_have_text(["007", "008"])
