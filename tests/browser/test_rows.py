import json

import pytest
from playwright.sync_api import expect

from tests.support.model import model_handler, provider_data
from tests.support.suites import case, echo, suite, turn

PASTE = """(box, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""


@pytest.fixture
def open_test(studio, page, serve):
    def with_message(message, **settings):
        model = serve(model_handler(lambda prompt, body: json.dumps({"rewordings": ["to Oslo", "Oslo pls"]})))
        test = case("Trip", turn(message, {"contains": "You said"}), **settings)
        studio.load(suite(serve(echo), test, providers=[provider_data(model)]))
        page.goto(f"{studio.url}/?q=Trip")
        page.get_by_role("link", name="Trip").click()
        page.wait_for_load_state()

    return with_message


def open_data(page):
    page.get_by_role("link", name="Data", exact=True).click()
    expect(page.get_by_label("Name of column 1")).to_be_visible()


def cell(page, name):
    return page.get_by_label(name, exact=True)


def test_rows_are_pasted_uploaded_typed_run_and_looked_at_one_by_one(page, open_test):
    open_test("Fly to {{ city }}")
    open_data(page)
    page.get_by_label("Name of column 1").evaluate(PASTE, "city\twanted\r\nOslo\tOslo\r\n007\t007\r\n")
    expect(cell(page, "Row 2, city")).to_have_value("007")
    upload = {"name": "more.csv", "mimeType": "text/csv", "buffer": b"wanted;city\nLima;Cusco\n"}
    page.get_by_label("File of rows").set_input_files(upload)
    expect(cell(page, "Row 3, city")).to_have_value("Cusco")
    cell(page, "Row 3, city").press("Enter")
    page.keyboard.type("Pune")
    page.keyboard.press("ArrowUp")
    expect(cell(page, "Row 3, city")).to_be_focused()
    page.keyboard.press("ArrowDown")
    expect(cell(page, "Row 4, city")).to_be_focused()
    cell(page, "Row 4, wanted").evaluate(PASTE, "Pune\nNice\n")
    expect(cell(page, "Row 5, wanted")).to_have_value("Nice")
    page.get_by_label("Remove row 5").click()
    page.keyboard.press("Control+Enter")

    page.get_by_role("button", name="+ Add condition").click()
    page.locator(".condition-form [name=text]").fill("{{ wnated }}")
    page.keyboard.press("Enter")
    expect(page.get_by_text("{{ wnated }} is not a variable of this test")).to_be_visible()
    page.locator(".condition-form [name=text]").fill("{{ wanted }}")
    page.keyboard.press("Enter")
    expect(page.locator(".condition-form")).to_have_count(0)
    page.get_by_role("button", name="Run test").click()
    expect(page.locator("#rows-standing")).to_contain_text("3 of 4 rows passed")
    page.locator("#rows-standing").get_by_role("link", name="Row 3").click()
    expect(page.locator(".bubble.bot")).to_have_text("You said: Fly to Cusco")

    page.get_by_label("Row to show and send").select_option(index=1)
    expect(page.locator(".bubble.bot")).to_have_text("You said: Fly to 007")
    page.get_by_label("What the user says next").fill("Yes, {{ city }}")
    page.keyboard.press("Enter")
    expect(page.locator(".bubble.bot").last).to_have_text("You said: Yes, 007")


def test_the_raw_request_is_that_of_the_row_that_is_shown(page, open_test):
    open_test("Fly to {{ city }}", rows=[{"city": "Oslo"}, {"city": "Lima"}])
    page.get_by_role("button", name="Run test").click()
    expect(page.locator("#rows-standing")).to_contain_text("2 of 2 rows passed")
    page.get_by_label("Row to show and send").select_option(index=1)
    expect(page.locator(".bubble.bot")).to_have_text("You said: Fly to Lima")
    page.get_by_text("Raw request and response").click()
    expect(page.locator("#panel details")).to_contain_text("Fly to Lima")


def test_a_clash_of_two_edits_keeps_what_was_typed(page, open_test):
    open_test("Fly to {{ city }}", rows=[{"city": "Oslo"}])
    open_data(page)
    other = page.context.new_page()
    other.goto(page.url)
    cell(other, "Row 1, city").fill("Narvik")
    other.get_by_role("button", name="Save").click()
    expect(other.get_by_text("Sent as: Fly to Narvik")).to_be_visible()
    cell(page, "Row 1, city").fill("Bergen")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Narvik")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Sent as: Fly to Bergen")).to_be_visible()


def test_rewordings_that_are_ticked_become_rows(page, open_test):
    open_test("Fly to Oslo")
    page.get_by_label("More for turn 1").click()
    page.get_by_role("button", name="Say it differently").click()
    page.get_by_role("button", name="Ask Stand-in").click()
    page.get_by_label("Use: Oslo pls").check()
    page.get_by_role("button", name="Add as rows").click()
    expect(page.locator("#row-picker option")).to_have_text(["Row 1: Fly to Oslo", "Row 2: Oslo pls"])
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.locator(".message textarea")).to_have_value("{{ message }}")
