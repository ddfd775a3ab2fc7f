import asyncio
import threading

from playwright.sync_api import expect

from tests.support.browser import follow, press
from tests.support.model import model_handler, provider_data
from tests.support.simulation import FACTS, from_its_prompt, order_bot, simulated, tagged, with_simulator
from tests.support.suites import case, suite, turn

KNOWN = "\n".join(f"{name}: {value}" for name, value in FACTS.items())


def test_a_simulated_turn_is_written_talked_through_and_run_in_the_editor(page, studio, serve):
    providers = [provider_data(serve(model_handler(from_its_prompt)))]
    studio.load(suite(serve(order_bot()), case("Cake", turn("Hello")), name="Bakery", providers=providers))
    follow(page, "Suites", "Bakery", "Cake")
    press(page, "+ Add a simulated turn")
    page.get_by_role("combobox", name="Simulated user").select_option("Hurried")
    page.get_by_label("Goal").fill("I want to order a cake")
    page.get_by_label("What the user knows").fill(KNOWN)
    press(page, "Save")
    press(page, "Send up to turn 2")
    played = page.get_by_role("region", name="Turn 2")
    expect(played.get_by_text("believed that it had reached")).to_be_visible()

    page.get_by_label("Check place_order").click()
    expect(played.get_by_text("on some reply")).to_be_visible()
    played.get_by_text("+ Add condition").click()
    page.get_by_label("Text", exact=True).fill("Which")
    expect(page.get_by_text("Fails on the last exchange")).to_be_visible()
    page.get_by_label("When it is checked").select_option("some")
    expect(page.get_by_text("Passes on the last exchange")).to_be_visible()
    press(page, "Add")
    expect(played.locator(".conditions > li")).to_have_count(2)
    page.locator("#run-test").click()
    expect(page.locator(".outcome-line")).to_contain_text("Passed")

    follow(page, "Simulated Users", "Hurried")
    expect(page.get_by_text("used by 1 test")).to_be_visible()
    page.get_by_label("Goal").fill("I want to order a cake")
    page.get_by_label("What the user knows").fill(KNOWN)
    page.get_by_label("Bot", exact=True).select_option(label="Bot")
    press(page, "Try it")
    expect(page.locator("#trial .bubble.bot").last).to_have_text("Your order is placed.")


def test_an_exchange_streams_into_the_run_page_and_is_kept_as_a_scripted_test(page, studio, serve):
    may_go_on = threading.Event()

    async def pausing(prompt, body):
        if len(tagged("bot", prompt)) == 2:
            await asyncio.to_thread(may_go_on.wait, 60)
        return from_its_prompt(prompt, body)

    bot = serve(order_bot(lambda name, answer: "Lima" if name == "city" else answer))
    checks = [{"slot": "city", "value": "Oslo"}, {"tool": "place_order", "times": 1}]
    test = case("Cake", simulated(*checks, facts=FACTS))
    studio.load(with_simulator(bot, serve(model_handler(pausing)), test, name="Bakery"))
    follow(page, "Suites", "Bakery")
    press(page, "Run suite")
    expect(page.get_by_text("Waiting for the simulated user")).to_be_visible()
    expect(page.locator(".simulated .bubble.bot:not(.absent)")).to_have_count(2)
    may_go_on.set()
    expect(page.get_by_text("1 of 2 conditions passed")).to_be_visible()
    expect(page.locator(".simulated .bubble.bot")).to_have_count(5)
    page.get_by_text("What the simulated user saw").click()
    expect(page.get_by_text("Answer 6, as it came")).to_be_visible()

    press(page, "Keep as a scripted test")
    press(page, "Make test")
    expect(page.locator(".turn")).to_have_count(5)
    expect(page.get_by_text("which no single turn holds").first).to_be_visible()
    page.locator("#run-test").click()
    expect(page.locator(".outcome-line")).to_contain_text("Failed")
