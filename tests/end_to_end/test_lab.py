"""A technician's day: from a file and a scanner to the calls."""

import csv
from pathlib import Path

import pytest
from playwright.sync_api import expect

POSITIVE = "0007"


@pytest.fixture
def database_url(tmp_path):
    return f"sqlite:///{tmp_path / 'test.db'}"


def downloaded(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link, exact=True).click()
    return list(csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines()))


def true_results(page):
    results = {}
    for row in downloaded(page, "CSV for a liquid handler"):
        results[row["Pool"]] = results.get(row["Pool"]) or row["Specimen"] == POSITIVE
    return results


def file_of(text):
    return {"name": "table.csv", "mimeType": "text/csv", "buffer": text.encode()}


def press(page, button):
    with page.expect_navigation():
        page.get_by_role("button", name=button).click()


def test_a_batch_from_file_to_calls_with_a_correction(administrator):
    page = administrator
    page.get_by_role("link", name="Batches").click()
    page.get_by_role("link", name="New batch").click()
    page.get_by_label("From a file").set_input_files(file_of("Sample ID\n" + "\n".join(f"{n:04}" for n in range(10))))
    page.get_by_label("From a scanner").press_sequentially("0010\n0011\n0010\n")
    expect(page.locator("#scans")).to_contain_text("2 scanned. Scanned more than once: 0010.")
    page.get_by_label("From a scanner").fill("0010\n0011\n")
    for label, text in {"Sensitivity": "95", "Specificity": "99", "Most rounds": "8"}.items():
        page.get_by_label(label).fill(text)
    page.get_by_label("Risk (%)").press_sequentially("2\n")
    press(page, "See the forecast")
    expect(page.get_by_role("heading", name="assays for 12 specimens")).to_be_visible(timeout=60_000)
    press(page, "Start the batch")

    first, *_ = results = true_results(page)
    results[first] = not results[first]
    page.locator(".pool input").first.press_sequentially("NP-0007\n")
    expect(page.locator(".pool :checked")).to_have_count(0)
    page.reload()
    page.locator(".pool input").first.focus()
    page.keyboard.type("".join("p" if positive else "n" for positive in results.values()))
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.get_by_role("link", name="Results so far").click()
    page.locator("summary", has_text=first).click()
    press(page, "It was negative" if results[first] else "It was positive")

    while page.get_by_role("heading", name="Type the results").count():
        rows = [f"{pool};{'Detected' if found else 'Not detected'}" for pool, found in true_results(page).items()]
        page.get_by_label("File of results").set_input_files(file_of("\n".join(["Sample Name;Call", *rows])))
        press(page, "Read the file")
        press(page, "Record")
    press(page, "Make the report final")
    expect(page.get_by_role("heading", name="1 positive, 11 negative Final")).to_be_visible()
    assert [row["Specimen"] for row in downloaded(page, "CSV") if row["Call"] != "negative"] == [POSITIVE]
