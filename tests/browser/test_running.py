import asyncio
import threading

from playwright.sync_api import expect

from tests.support.browser import make_first_admin
from tests.support.model import model_handler, verdict
from tests.support.processes import wait_until
from tests.support.suites import bot_data, case, echo, messages_by_session, suite, turn

PASSES = {"contains": "You said"}


def run_suite(page, studio):
    page.goto(studio.url)
    page.get_by_role("link", name="Suite", exact=True).click()
    page.get_by_role("button", name="Run suite").click()
    page.wait_for_url("**/runs/*/")


def test_a_semantic_condition_leads_to_the_models_and_then_shows_its_reasoning(studio, page, serve):
    model = serve(model_handler(lambda *_: verdict(False, "It only repeats the user.", "You said")))
    studio.load(suite(serve(echo), case("Helps", turn("Help me", {"semantic": "Does it help?"}))))
    run_suite(page, studio)
    page.get_by_role("link", name="Set up a model").click()
    page.get_by_role("link", name="OpenAI-compatible").click()
    page.get_by_label("Name", exact=True).fill("Local")
    page.get_by_label("Model", exact=True).fill("stand-in")
    page.get_by_label("Address", exact=True).fill(f"{model.url}/v1")
    page.get_by_role("button", name="Test connection").click()
    expect(page.locator("#trial")).to_contain_text("✓ Connected")
    page.get_by_role("button", name="Save").click()
    page.wait_for_url("**/models/")

    page.goto(f"{studio.url}/runs/1/")
    page.get_by_role("button", name="Run failed again").click()
    expect(page.get_by_text("It only repeats the user.", exact=True)).to_be_visible()
    expect(page.locator(".bubble.bot mark")).to_have_text("You said")
    page.get_by_text("What the judge saw").click()
    expect(page.locator(".why pre").nth(1)).to_contain_text("Does it help?")


def test_a_live_result_fills_in_without_closing_what_is_open_or_moving_the_focus(studio, page, serve):
    may_answer = threading.Event()

    async def bot(received):
        if received.json["message"] == "Pay with card":
            await asyncio.to_thread(may_answer.wait, 60)
        return echo(received)

    turns = turn("Fly to Oslo", PASSES), turn("Pay with card", {"slot": "word", "value": "cash"})
    studio.load(suite(serve(bot), case("Pays by cash", *turns)))
    run_suite(page, studio)
    expect(page.locator("#turn-1 .status")).to_contain_text("Passed")
    expect(page.locator("#turn-2 .status")).to_contain_text("Waiting")
    page.locator("#turn-1").get_by_text("What the bot did").click()
    expect(page.locator("#turn-1 .wire")).to_contain_text("POST")
    page.get_by_label("Search tests and replies").focus()
    may_answer.set()
    expect(page.locator("#turn-2 .comparison p")).to_have_text(["cash", "card"])
    expect(page.locator("#turn-1 .wire")).to_be_visible()
    expect(page.get_by_label("Search tests and replies")).to_be_focused()


def test_results_and_attempts_have_links_and_the_back_button_works(studio, page, serve):
    answers = iter(["no", "yes"])
    bot = serve(lambda received: {"replies": [next(answers) if received.json["message"] == "1" else "Pay\u00a0now"]})
    flaky, failing = (
        case("Flaky", turn("1", {"exact": "yes"}), retries=1),
        case("Space", turn("2", {"exact": "Pay now"})),
    )
    studio.load(suite(bot, flaky, failing))
    run_suite(page, studio)
    expect(page.locator("#run-outcome")).to_contain_text("Failed")
    expect(page.locator(".comparison ins")).to_have_text("NBSP")
    page.locator("#results").get_by_role("link", name="Passed Flaky").click()
    expect(page.locator(".bubble.bot")).to_have_text("yes")
    page.get_by_role("link", name="Attempt 1").click()
    expect(page.locator(".bubble.bot")).to_have_text("no")
    page.reload()
    expect(page.locator(".bubble.bot")).to_have_text("no")
    page.go_back()
    expect(page.locator(".bubble.bot")).to_have_text("yes")


def test_cancel_ends_a_run_and_updates_keep_the_scroll(studio, page, serve):
    async def slow(received):
        await asyncio.sleep(0.3)
        return echo(received)

    studio.load(suite(bot_data(serve(slow), concurrency=1), *(case(f"T{n}", turn("Hi", PASSES)) for n in range(200))))
    run_suite(page, studio)
    page.set_viewport_size({"width": 1280, "height": 500})
    # The list is shorter for a moment, when it first has several groups.
    expect(page.locator("#group-passed a").nth(6)).to_be_attached()
    page.locator("#results").evaluate("list => list.scrollTop = 300")
    expect(page.locator(".progress")).to_contain_text("left")
    before = page.locator(".progress").inner_text()
    expect(page.locator(".progress")).not_to_have_text(before, use_inner_text=True)
    # The browser keeps the same rows in view, while a running test or two come and go above them.
    assert page.locator("#results").evaluate("list => list.scrollTop") > 200
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#banners")).to_contain_text("Test admin cancelled the run")
    expect(page.locator("#run-outcome")).to_contain_text("Error")


def test_a_missing_or_killed_worker_shows_and_finished_results_stay(home, blank_page, serve):
    async def hangs_once(received):
        is_first_time = sum(earlier.json["message"] == "pay" for earlier in bot.received) == 1
        await asyncio.sleep(120 * (received.json["message"] == "pay" and is_first_time))
        return echo(received)

    page, bot = blank_page, serve(hangs_once)
    home.load(suite(bot, case("Quick", turn("Hi", PASSES)), case("Cut", turn("find"), turn("pay", PASSES))))
    make_first_admin(page, home.serve("--no-worker"))
    run_suite(page, home)
    expect(page.locator("#banners")).to_contain_text("No worker is running")

    worker = home.start("worker")
    wait_until(lambda: len(bot.received) == 3, 60)
    expect(page.locator("#group-passed")).to_contain_text("Quick")
    expect(page.locator("#banners")).to_be_empty()
    worker.kill()
    expect(page.locator("#banners")).to_contain_text("No worker is running", timeout=30_000)

    home.start("worker")
    expect(page.locator("#run-outcome")).to_contain_text("Passed", timeout=60_000)
    page.locator("#results").get_by_role("link", name="Cut").click()
    expect(page.locator(".detail")).to_contain_text("started again in a new session")
    assert sorted(messages_by_session(bot)) == [["Hi"], ["find", "pay"], ["find", "pay"]]
