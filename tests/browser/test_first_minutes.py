import asyncio
import threading

from playwright.sync_api import expect

from tests.support.browser import make_first_admin
from tests.support.processes import Home
from tests.support.suites import echo


def select_words(page, bubble, words):
    """Drags the mouse across the words."""
    box = bubble.evaluate(
        """(bubble, words) => {
            const range = new Range(), start = bubble.textContent.indexOf(words);
            range.setStart(bubble.firstChild, start);
            range.setEnd(bubble.firstChild, start + words.length);
            return range.getBoundingClientRect().toJSON();
        }""",
        words,
    )
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["left"] + 1, middle)
    page.mouse.down()
    page.mouse.move(box["right"] - 1, middle, steps=4)
    page.mouse.up()


def test_from_an_empty_data_folder_to_reading_a_failure_live(tmp_path, blank_page, serve, request):
    may_answer = threading.Event()

    async def bot(received):
        if received.json["message"] == "Pay with card":
            await asyncio.to_thread(may_answer.wait, 60)
        return echo(received)

    page, studio, server = blank_page, Home(tmp_path), serve(bot)
    request.addfinalizer(studio.stop)
    make_first_admin(page, studio.serve())
    expect(page.get_by_role("link", name="Flight support (sample)")).to_be_visible()

    page.get_by_role("link", name="Bots", exact=True).click()
    page.get_by_role("link", name="HTTP bot").click()
    page.get_by_label("Name", exact=True).fill("Staging")
    page.get_by_label("Address", exact=True).fill(server.url)
    page.get_by_label("Name of secret header").fill("Authorization")
    page.get_by_label("Value of secret header").fill("Bearer very-secret-token")
    page.get_by_role("button", name="Test connection").click()
    expect(page.locator("#trial")).to_contain_text("It reports tool calls")
    page.get_by_role("button", name="Save").click()
    page.wait_for_url("**/bots/")

    page.get_by_role("link", name="Suites").click()
    page.get_by_role("button", name="New suite").click()
    page.get_by_role("dialog").get_by_label("Name").fill("Checkout")
    page.get_by_role("button", name="Create").click()
    page.get_by_label("Name of a new test").fill("Pays by cash")
    page.get_by_role("button", name="New test").click()
    for number, message in enumerate(["Fly to Oslo", "Pay with card"]):
        page.get_by_label("What the user says next").fill(message)
        page.get_by_role("button", name="Add turn").click()
        page.locator(".turn").nth(number).get_by_role("button", name="Add condition").click()
        page.get_by_label("Kind of condition").select_option("slot")
        page.get_by_label("Slot name").fill("word")
        page.get_by_label("Value", exact=True).fill(["Oslo", "cash"][number])
        page.get_by_role("button", name="Add", exact=True).click()
        expect(page.locator(".condition-form")).to_have_count(0)

    page.get_by_role("link", name="Checkout").click()
    page.get_by_role("button", name="Run suite").click()
    expect(page.locator("#turn-1 .status")).to_contain_text("Passed")
    expect(page.locator("#turn-2 .status")).to_contain_text("Waiting")
    page.locator("#turn-1").get_by_text("What the bot did").click()
    expect(page.locator("#turn-1 .wire")).to_contain_text("Authorization: [secret]")
    page.get_by_label("Search tests and replies").focus()
    may_answer.set()

    expect(page.locator("#run-outcome")).to_contain_text("Failed")
    expect(page.locator("#turn-2 .comparison del")).to_be_visible()
    expect(page.locator("#turn-2 .comparison p")).to_have_text(["cash", "card"])
    expect(page.locator("#turn-1 .wire")).to_be_visible()
    expect(page.get_by_label("Search tests and replies")).to_be_focused()
    assert {received.headers["Authorization"] for received in server.received} == {"Bearer very-secret-token"}
    assert "Traceback" not in studio.server.output()


def test_three_turns_with_a_slot_a_tool_and_a_text_check_take_at_most_twelve_clicks(page):
    clicks = []
    page.expose_function("countClick", lambda: clicks.append(1))
    page.add_init_script("addEventListener('pointerdown', () => countClick(), true)")
    page.reload()

    def say(message, reply):
        page.keyboard.type(message)
        page.get_by_role("button", name="Add and send").click()
        expect(page.locator(".turn").last).to_contain_text(reply)
        expect(page.locator("#poll")).to_have_count(0)
        expect(page.locator("#composer")).to_be_in_viewport(ratio=0.9)

    page.get_by_role("link", name="Flight support").click()
    page.get_by_label("Name of a new test").click()
    page.keyboard.type("Rebook")
    page.get_by_role("button", name="New test").click()
    page.wait_for_url("**/tests/*/")
    expect(page.get_by_label("What the user says next")).to_be_focused()
    say("My flight to Oslo was cancelled", "booking code")
    page.get_by_role("button", name="Check destination").click()
    say("AB12CD", "two flights")
    page.get_by_role("button", name="Check search_flights").click()
    say("The second", "rebooked")
    select_words(page, page.locator("[data-quotable]").last, "rebooked on TP1357")
    page.get_by_role("button", name="Check this text").click()

    expect(page.locator(".sentence")).to_have_text(
        [
            "Slot destination equals Oslo",
            "Tool search_flights is called with to OSL and day tomorrow",
            "Reply contains rebooked on TP1357",
        ]
    )
    expect(page.locator(".turn .status")).to_have_text(["✓ Passed"] * 3)
    assert 0 < len(clicks) <= 12
    page.get_by_role("button", name="Run test").click()
    expect(page.locator("#news")).to_contain_text("Passed")
