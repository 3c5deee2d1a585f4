from playwright.sync_api import expect


def test_from_two_files_to_a_calibrated_instrument_and_a_first_session(data, administrator):
    page = administrator
    page.get_by_role("link", name="Add your own").click()
    page.get_by_label("Files").set_input_files(
        [data / "skills/ecpe" / name for name in ("q_matrix.csv", "responses.csv")]
    )
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("heading", name="28 items and 3 skills were understood")).to_be_visible()
    page.get_by_label("Title").fill("Grammar")
    page.get_by_role("button", name="Calibrate").click()
    expect(page.get_by_role("heading", name="Estimated from 2,922 subjects")).to_be_visible(timeout=60_000)
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_role("heading", name="Grammar")).to_be_visible()
    expect(page.get_by_text("Uncalibrated")).to_have_count(0)
    page.get_by_role("button", name="Enter outcomes at the desk").click()
    page.wait_for_url("**/desk")
    while not page.get_by_text("The test can stop here").count():
        with page.expect_navigation():
            page.keyboard.press("1")
    page.get_by_role("button", name="Finish and see the report").click()
    expect(page.get_by_role("heading", name="Has mastered 3 of 3 skills")).to_be_visible()
