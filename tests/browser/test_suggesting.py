import json

from playwright.sync_api import expect

from tests.support.changing import calls
from tests.support.model import model_handler, provider_data, verdict
from tests.support.suites import case, suite, turn


def run_suite(page, studio, outcome):
    page.goto(studio.url)
    page.get_by_role("link", name="Suite", exact=True).click()
    page.get_by_role("button", name="Run suite").click()
    expect(page.locator("#run-outcome")).to_contain_text(outcome)


def test_a_gap_in_coverage_is_closed_with_suggested_conditions(studio, page, serve):
    def model(prompt, body):
        return json.dumps({"criteria": ["Does the bot confirm the trip?"]}) if "You write" in prompt else verdict(True)

    says = {"replies": ["Booked for Oslo."], "slots": {"city": "Oslo", "order": "BK-40112"}, **calls("book")}
    test = case("Book", turn("To Oslo", {"contains": "Booked"}))
    studio.load(suite(serve(lambda _: says), test, providers=[provider_data(serve(model_handler(model)))]))
    run_suite(page, studio, "Passed")
    page.get_by_role("link", name="Bots").click()
    page.get_by_role("row", name="/chat").get_by_role("link", name="Coverage").click()
    coverage = page.url
    page.get_by_role("button", name="Enter names").click()
    page.get_by_label("Slots").press_sequentially("city\nseat")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Slots: 0 of 3 checked")).to_be_visible()
    page.get_by_label("See where city was used").click()
    page.get_by_role("link", name="Edit test").click()

    page.get_by_role("button", name="Suggest conditions").click()
    expect(page.get_by_role("checkbox", name="Slot city equals Oslo")).to_be_focused()
    page.get_by_role("checkbox", name="Slot order is set").uncheck()
    page.get_by_role("checkbox", name="Does the bot confirm the trip?").check()
    page.get_by_role("button", name="Add the ticked ones").click()
    expect(page.locator(".conditions > li")).to_have_count(4)
    expect(page.locator(".suggestions")).to_have_count(0)
    page.goto(coverage)
    expect(page.get_by_text("Slots: 1 of 3 checked")).to_be_visible()


def test_a_new_value_is_accepted_for_a_group_undone_and_accepted_singly(studio, page, serve):
    bot = serve(lambda _: {"replies": ["It is $35."], "slots": {"fee": 35}})
    studio.load(suite(bot, *(case(name, turn(name, {"slot": "fee", "value": 30})) for name in ("Bag", "Pet"))))
    run_suite(page, studio, "Failed")
    page.locator("#causes a").click()
    page.get_by_role("button", name="Accept the new value in 2 tests").click()
    expect(page.locator("#dialog")).to_contain_text("Slot fee equals 35")
    page.get_by_role("button", name="Update 2 conditions").click()
    page.locator("#banners").get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Gave 2 conditions the old value again.")).to_be_visible()

    page.get_by_role("button", name="Accept the new value", exact=True).click()
    page.get_by_role("button", name="Update 1 condition").click()
    expect(page.locator("#banners")).to_contain_text("accepted a new value")
    page.get_by_role("button", name="Re-grade").click()
    expect(page.get_by_text("1 of 2 passed")).to_be_visible()


def test_the_names_that_a_bot_gives_show_without_a_reload(studio, page, serve):
    studio.load(suite({"name": "Rasa", "kind": "rasa", "url": serve(lambda _: {"intents": ["greet"]}).url}))
    page.get_by_role("link", name="Bots").click()
    page.get_by_role("row", name="Rasa").get_by_role("link", name="Coverage").click()
    page.get_by_role("button", name="Ask the bot what it has").click()
    expect(page.get_by_role("row", name="greet")).to_contain_text("Not checked")
