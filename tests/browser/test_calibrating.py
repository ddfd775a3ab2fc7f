import asyncio
import threading

import pytest
from playwright.sync_api import expect

from tests.browser.test_agents import follow, press, write
from tests.calibration.conftest import criterion, reply_in
from tests.support.browser import PASSWORD
from tests.support.model import model_handler, provider_data, verdict
from tests.support.suites import case, suite, turn

LENIENT = "Pass if the bot acknowledges how the user feels."
STRICT = f"{LENIENT} A stock apology is not enough."
STOCK = "We apologise for any inconvenience."
REPLIES = {"My bag is lost.": f"{STOCK} Booking code?", "I missed my flight.": "Oh no, how stressful! Let me fix that."}


@pytest.fixture
def model(serve):
    """It answers only while `is_free` is set."""

    async def answer(prompt, _):
        await asyncio.to_thread(server.is_free.wait, 60)
        if STOCK not in reply_in(prompt):
            return verdict(True, "It names the feeling.")
        if "stock" in criterion(prompt):
            return verdict(False, "A stock apology; the problem is never mentioned.", STOCK)
        return verdict(True, "It apologises.", STOCK)

    server = serve(model_handler(answer))
    server.is_free = threading.Event()
    server.is_free.set()
    return server


@pytest.fixture
def bot(studio, serve, model):
    server = serve(lambda received: {"replies": [REPLIES[received.json["message"]]]})
    tests = [
        case(name, turn(user, {"judge": "Empathy"})) for name, user in zip(("Bag", "Flight"), REPLIES, strict=True)
    ]
    judges = [{"name": "Empathy", "instructions": LENIENT}]
    studio.load(suite(server, *tests, name="Support", providers=[provider_data(model)], judges=judges))
    return server


def become_a_reviewer(page, studio):
    page.goto(f"{studio.url}/team/invite/")
    page.get_by_label("Email").fill("reviewer@example.com")
    page.get_by_label("Reviewer").check()
    page.get_by_label("Email").press("Enter")
    link = page.get_by_label("Their link").input_value()
    page.context.clear_cookies()
    page.goto(link)
    page.get_by_label("Name").fill("Test reviewer")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Create account")
    page.wait_for_url(f"{studio.url}/")


def test_a_reviewer_disagrees_edits_previews_publishes_and_regrades_without_the_bot(page, studio, bot, model):
    follow(page, "Suites", "Support")
    press(page, "Run suite")
    expect(page.get_by_text("2 of 2 passed")).to_be_visible()
    run = page.url
    bot.received.clear()
    become_a_reviewer(page, studio)

    page.goto(run)
    page.locator("#results").get_by_text("Bag").click()
    expect(page.get_by_text("It apologises.")).to_be_visible()
    press(page, "Disagree")
    page.get_by_label("Reason").fill("It never mentions the bag.")
    press(page, "Save review")
    expect(page.get_by_text("Test reviewer disagreed")).to_be_visible()

    follow(page, "LLM Judges", "Empathy")
    expect(page.get_by_text("agrees with 0 of 1 review: too few")).to_be_visible()
    write(page, "Instructions", STRICT)
    press(page, "See what would change")
    preview = page.locator("#preview")
    expect(preview).to_contain_text("This takes 2 model calls")
    assert len(model.received) == 2
    model.is_free.clear()
    press(page, "Start")
    expect(preview).to_contain_text("0 of 2 done")
    press(page, "Stop")
    expect(preview).to_contain_text("Stopped after 0 of 2")
    model.is_free.set()
    press(page, "See what would change")
    press(page, "Start")
    expect(preview).to_contain_text("1 verdict flips 0 → 1 of 1 review agrees 1 → 0 wrong passes")
    flipped = page.get_by_role("region", name="Flipped")
    for text in ("Pass → ✕ Fail the reviewer said fail", "It apologises.", "the problem is never mentioned"):
        expect(flipped).to_contain_text(text)
    expect(flipped.locator("mark")).to_have_text(STOCK)

    write(page, "Instructions", f"{STRICT} Really.")
    expect(preview).to_contain_text("The draft has changed since this preview")
    write(page, "Instructions", STRICT)
    expect(preview).not_to_contain_text("The draft has changed")
    press(page, "Publish")
    page.get_by_label("Note").press("Enter")
    expect(page.locator("#version")).to_have_text("Version 2")

    model.received.clear()
    page.goto(run)
    press(page, "Re-grade")
    expect(page.get_by_text("1 of 2 passed")).to_be_visible()
    expect(page.get_by_text("the problem is never mentioned").first).to_be_visible()
    assert (bot.received, model.received) == ([], [])


def test_examples_are_loaded_checked_and_removed(page, studio, bot, model):
    text = f'Labels;;\r\nuser;Antwort;label\r\nHi;"Oh no!\r\nSorry.";gut\r\nHi;{STOCK};schlecht\r\n'
    follow(page, "LLM Judges", "Empathy", "Agreement and examples", "Load examples")
    page.get_by_label("CSV, TSV or XLSX file").set_input_files(studio.write(text, "labels.csv"))
    press(page, "Next")
    for field, choice, then in (
        ("Antwort", "The bot’s reply", "Line 3: Choose what the label “gut” means"),
        ("gut", "Should pass", "Line 5: Choose what the label “schlecht” means"),
        ("schlecht", "Should fail", "2 new examples: 1 should pass and 1 should fail"),
    ):
        page.get_by_label(field).select_option(label=choice)
        expect(page.get_by_text(then)).to_be_visible()
    press(page, "Load examples")
    press(page, "Check this version on its examples")
    press(page, "Start")
    expect(page.locator("#figures")).to_contain_text("50% agrees with 1 of 2 reviews")
    assert sorted(reply_in(sent.json["messages"][-1]["content"]) for sent in model.received) == [
        "Oh no!\nSorry.",
        STOCK,
    ]

    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Remove all of labels.csv")
    expect(page.get_by_text("No reviews yet")).to_be_visible()
