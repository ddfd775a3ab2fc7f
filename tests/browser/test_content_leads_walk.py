"""A reviewer who does not program goes from a link to a result to a published judge, and then through the queue."""

import asyncio
import re
import threading

import pytest
from playwright.sync_api import expect

from tests.browser.test_agents import write
from tests.calibration.conftest import criterion, reply_in
from tests.support.browser import PASSWORD, follow, press, scrolls_sideways
from tests.support.model import model_error, model_handler, provider_data, verdict
from tests.support.suites import case, suite, turn

LENIENT = "Pass if the bot acknowledges how the user feels, in a {{ tone }} tone."
STOCK = "We apologise for any inconvenience."
REPLIES = {
    "Bag": f"{STOCK} Booking code?",
    "Flight": "Oh no, how stressful!",
    "Charge": "Send your card number.",
    "Refund": "Send your passport.",
    "Trouble": "Hm.",
}
TRIP = {"trip": {"via": ["OPO", 5]}}
TROUBLES = [
    {"slot": "trip", "value": {"via": ["OPO"]}},
    {"tool": "find", "arguments": {"trip": [1]}},
    {"event": "lost", "details": {"trip": {"via": []}}},
    {"script": "Broken"},
]
NOT_FOR_THEM = re.compile(
    r'[{\[]\s*["\[]|\[\{|"\s*:|\bnull\b|Traceback|[a-z]Error\b|JSON|Jinja|provider|\btokens?\b|schema'
)


@pytest.fixture
def model(serve):
    """It answers only while `is_free` is set."""

    async def answer(prompt, _):
        await asyncio.to_thread(server.is_free.wait, 60)
        reply = reply_in(prompt)
        if reply == REPLIES["Trouble"]:
            return model_error(400, '{"loc": ["body"]}')
        if STOCK in reply and "stock" in criterion(prompt):
            return verdict(False, "A stock apology; the problem is never mentioned.", STOCK)
        return verdict(False, "It only makes a demand.") if "Send" in reply else verdict(True, "It apologises.")

    server = serve(model_handler(answer))
    server.is_free = threading.Event()
    server.is_free.set()
    return server


@pytest.fixture
def bot(serve):
    did = {
        "slots": TRIP,
        "tool_calls": [{"name": "find", "arguments": TRIP, "result": '{"found": [true]}'}],
        "events": [{"type": "intent", "name": "lost", **TRIP}],
    }
    return serve(lambda received: {"replies": [REPLIES[received.json["message"]]], **did})


@pytest.fixture
def link(page, studio, bot, model):
    """To a result that the judge wrongly passed. A reviewer has an account, and nobody is signed in."""
    tests = [case(name, turn(name, {"judge": "Empathy"}, *TROUBLES * (name == "Trouble"))) for name in REPLIES]
    judges = [{"name": "Empathy", "instructions": LENIENT, "variables": {"tone": "calm"}}]
    scripts = [{"name": "Broken", "code": "print({'a': 1})\nreturn {}['a']"}]
    studio.load(suite(bot, *tests, providers=[provider_data(model)], judges=judges, scripts=scripts))
    page.reload()
    follow(page, "Suite")
    press(page, "Run suite")
    expect(page.get_by_text("2 of 5 passed")).to_be_visible()
    result = page.locator("#results a", has_text="Bag").evaluate("link => link.href")
    page.goto(f"{studio.url}/team/invite/")
    page.get_by_label("Email").fill("reviewer@example.com")
    page.get_by_label("Reviewer").check()
    page.get_by_label("Email").press("Enter")
    invitation = page.get_by_label("Their link").input_value()
    page.context.clear_cookies()
    page.goto(invitation)
    page.get_by_label("Name").fill("Test reviewer")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Create account")
    page.wait_for_url(f"{studio.url}/")
    page.context.clear_cookies()
    bot.received.clear()
    return result


def sees(page, *texts):
    """And nothing that is only for programmers."""
    for text in texts:
        expect(page.locator("body")).to_contain_text(text, use_inner_text=True)
    assert NOT_FOR_THEM.findall(page.locator("body").inner_text()) == []


def read_and_disagree_on_a_phone(page, link):
    page.set_viewport_size({"width": 390, "height": 760})
    page.goto(link)
    page.get_by_label("Email").fill("reviewer@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    expect(page.get_by_text("It apologises.")).to_be_in_viewport()
    page.get_by_text("What the judge saw").click()
    page.locator("summary", has_text="What the bot did").click()
    sees(page, "in a calm tone", "It was shown this turn alone", 'via: a list of "OPO", 5', "found: a list of true")
    press(page, "Disagree")
    page.get_by_label("Reason").fill("It never mentions the bag.")
    sees(page, "should have failed")
    press(page, "Save review")
    sees(page, "Test reviewer disagreed")

    page.get_by_role("link", name="All results").click()
    page.locator("#results a", has_text="Trouble").click()
    expect(page.get_by_role("heading", name="Trouble")).to_be_in_viewport()
    sees(page, "refused the request", "The script broke at its line 2.", "A slot is something")
    assert scrolls_sideways(page) == []
    page.set_viewport_size({"width": 1360, "height": 880})


def rewrite_and_preview(page, model):
    page.keyboard.press("w")
    sees(page, "agrees with 0 of 1 review", "It never mentions the bag.")
    page.keyboard.insert_text(" {{ oops")
    sees(page, "The curly brackets here cannot be read")
    page.locator(".cm-lintRange-error").first.hover()
    expect(page.locator(".cm-tooltip-lint")).to_have_text(re.compile(r"The curly brackets .* take them out\.$"))
    write(page, "Instructions", "A stock apology is not enough. The tone must be")
    press(page, "Insert")
    expect(page.get_by_role("textbox", name="Instructions")).to_contain_text("must be {{ tone }}")

    model.received.clear()
    model.is_free.clear()
    press(page, "See what would change")
    sees(page, "This takes 6 model calls")
    assert model.received == []
    press(page, "Start")
    sees(page, "0 of 6 done")
    press(page, "Stop")
    sees(page, "Stopped after 0 of 5")
    model.is_free.set()
    page.keyboard.press("Alt+w")
    sees(page, "This takes")
    page.keyboard.press("Alt+s")
    sees(page, "The draft gave no verdict on 1 of 5")
    expect(page.locator("#preview")).to_contain_text("1 verdict flips 0 → 1 of 1 review agrees 1 → 0 wrong passes")
    flipped = page.get_by_role("region", name="Flipped")
    for text in ("Pass → ✕ Fail the reviewer said fail", "It apologises.", "the problem is never mentioned"):
        expect(flipped).to_contain_text(text)
    expect(flipped.locator("mark")).to_have_text(STOCK)

    page.get_by_role("textbox", name="Instructions").press("!")
    sees(page, "The draft has changed since this preview")
    page.keyboard.press("Backspace")
    expect(page.locator("#preview")).not_to_contain_text("The draft has changed")


def work_through_the_queue_by_keyboard(page):
    def after(key, shown):
        page.keyboard.press(key)
        expect(page.get_by_role("article", name=shown)).to_be_focused()

    def give_reason(key, reason):
        page.keyboard.press(key)
        expect(page.get_by_label("Reason")).to_be_focused()
        page.keyboard.type(reason)

    page.get_by_role("link", name=re.compile("^Review")).press("Enter")
    expect(page.get_by_role("article", name="1 of 3")).to_be_focused()
    sees(page, "Why it is here")
    after("j", "2 of 3")
    after("k", "1 of 3")
    after("a", "1 of 2")
    expect(page.get_by_role("link", name="Review 2 waiting")).to_be_visible()
    give_reason("u", "Fair enough, on a second look.")
    page.keyboard.press("Enter")
    expect(page.get_by_role("article").filter(has_text="You last disagreed")).to_be_focused()
    give_reason("d", "It may ask for that.")
    after("Enter", "1 of 1")
    page.keyboard.press("x")
    sees(page, "Nothing is waiting for review")


def test_a_content_lead_disagrees_rewrites_the_judge_and_publishes_and_meets_no_json(page, link, bot, model):
    read_and_disagree_on_a_phone(page, link)
    page.goto(link)
    expect(page.get_by_role("article", name="Bag")).to_be_focused()
    rewrite_and_preview(page, model)

    press(page, "Publish")
    sees(page, "This affects 5 tests")
    page.get_by_label("Note").press("Enter")
    sees(page, "Version 2 agrees with 1 of 1 review")
    press(page, "Re-grade run 1")
    sees(page, "1 of 5 passed", "the problem is never mentioned")
    assert bot.received == []

    work_through_the_queue_by_keyboard(page)
