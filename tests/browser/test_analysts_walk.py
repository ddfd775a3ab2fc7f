"""From an empty data folder to the cause of a regression, with every click counted."""

import re

from playwright.sync_api import expect

from tests.support.browser import follow, make_first_admin, press
from tests.support.files import as_xlsx
from tests.support.processes import Home

KEY = "sk-pizza-123456"
SHEET = [
    ["Regression pack"],
    [],
    ["TC ID", "Scenario", "Step", "User Input", "Expected Response", "Expected Slots", "Expected Action", "Pass/Fail"],
    ["TC-01", "Weekdays", 1, "When are you open?", "From 11 to 23.", "", "", "Pass"],
    ["TC-02", "Sundays", 1, "Are you open on Sunday?", "Yes, from 12.", "", "", "Pass"],
    ["TC-03", "In two steps", 1, "A small one", "", "size=small", "", "Fail"],
    ["", "", 2, "Where is order 7?", "", "", "track_order", ""],
]


class Pizzeria:
    """Its JSON is its own, and an answer to "Hello" shows no tool call."""

    def __init__(self):
        self.has_regressed, self.sessions = False, {}

    def __call__(self, received):
        assert received.headers["X-Api-Key"] == KEY
        said, memory = received.json["input"]["text"], self.sessions.setdefault(received.json["conversationId"], {})
        text, actions = "What else can I get you?", []
        if size := re.search("small|large", said):
            memory["size"] = size[0][0].upper() if self.has_regressed else size[0]
        elif order := re.search(r"order (\d+)", said):
            actions = [{"fn": "track_order", "params": {"order_id": order[1]}}]
        elif "open" in said:
            text = "Pardon me?" if self.has_regressed else "Yes, from 12." if "Sunday" in said else "From 11 to 23."
        return {"output": {"messages": [{"text": text}]}, "context": {"memory": memory}, "actions": actions}


class Analyst:
    def __init__(self, page):
        self.page, self._clicks = page, []
        page.expose_function("countClick", lambda: self._clicks.append(1))
        page.add_init_script("addEventListener('pointerdown', () => countClick(), true)")

    def clicks(self):
        """Since this was last asked."""
        counted, self._clicks[:] = len(self._clicks), []
        return counted

    def say(self, message):
        expect(self.page.get_by_label("What the user says next")).to_be_focused()
        self.page.keyboard.type(message)
        self.page.keyboard.press("Enter")

    def check(self, name):
        press(self.page, f"Check {name}")
        expect(self.page.locator(".turn .status")).to_contain_text("Passed")


def connect_and_get_a_verdict(analyst, bot):
    page = analyst.page
    follow(page, "Connect your bot")
    page.get_by_role("link", name="HTTP bot").click()
    body = '{"conversationId": "abc-123", "input": {"text": "hi there"}}'
    page.get_by_label("Paste a cURL command").fill(f"curl {bot.url}/v2 -H 'X-Api-Key: {KEY}' --json '{body}'")
    expect(page.locator("#id_url")).not_to_be_empty()
    page.get_by_label("Name", exact=True).fill("Pizza bot")
    press(page, "Test connection")
    expect(page.locator("#trial")).to_contain_text("No tool was called")
    press(page, "Save")
    press(page, "Write the first test")
    analyst.say("Where is order 42?")
    follow(page, "Check the bot’s settings")
    expect(page.locator("#seen")).to_contain_text("track_order")
    press(page, "Save")
    press(page, "Send again")
    analyst.check("track_order")


def import_the_spreadsheet(page):
    follow(page, "Pizza bot tests", "Import")
    workbook = {"name": "Pack.xlsx", "mimeType": "application/octet-stream", "buffer": as_xlsx(Tests=SHEET)}
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Choose files").click()
    chooser.value.set_files(workbook)
    expect(page.locator("#outcome")).to_contain_text("3 tests, with 4 turns and 4 conditions")
    expect(page.locator("#outcome")).not_to_contain_text("not understood")
    press(page, "Import")
    expect(page.locator("#tests tbody tr")).to_have_count(6)


def read_it_on_a_phone(page):
    def fits():
        return page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    page.set_viewport_size({"width": 390, "height": 844})
    page.locator(".crumbs").get_by_role("link", name="Runs").click()
    page.wait_for_url("**/runs/")
    assert page.locator("#run-2").bounding_box()["width"] < 390 and fits()
    follow(page, "Run 2")
    page.locator("#results").get_by_role("link", name="Sundays").click()
    expect(page.locator(".earlier")).to_contain_text("Yes, from 12.")
    expect(page.locator(".reply")).to_be_in_viewport()
    assert fits()
    follow(page, "← All results")
    expect(page.locator("#causes")).to_be_visible()


def test_an_analyst_connects_a_bot_builds_a_suite_and_finds_why_it_regressed(tmp_path, blank_page, serve, request):
    page, studio, pizzeria = blank_page, Home(tmp_path), Pizzeria()
    request.addfinalizer(studio.stop)
    analyst = Analyst(page)
    make_first_admin(page, studio.serve())
    analyst.clicks()

    connect_and_get_a_verdict(analyst, serve(pizzeria))
    assert analyst.clicks() == 9

    for message in ("A small veggie", "A large one"):
        with page.expect_navigation():
            page.get_by_role("button", name="New test").click()
        analyst.say(message)
        analyst.check("size")
    assert analyst.clicks() == 2 * 2

    import_the_spreadsheet(page)
    assert analyst.clicks() == 4

    page.keyboard.press("Shift+R")
    expect(page.locator(".progress")).to_contain_text("6 of 6 passed")
    pizzeria.has_regressed = True
    page.keyboard.press("Shift+R")
    expect(page.locator(".progress")).to_contain_text("1 of 6 passed")
    expect(page.locator("#summary")).to_contain_text("5 newly failing")
    expect(page.locator("#causes a")).to_contain_text(["The slot size", "The same wrong reply: “Pardon me?”"])
    expect(page.locator(".comparison p")).to_have_text(["small", "S"])
    page.keyboard.press("j")
    expect(page.locator(".comparison p")).to_have_text(["large", "L"])
    assert analyst.clicks() == 0

    read_it_on_a_phone(page)
    assert "Traceback" not in studio.server.output()
