from playwright.sync_api import expect

from tests.calibration.conftest import reply_in
from tests.support.browser import follow, press
from tests.support.model import model_handler, provider_data, verdict
from tests.support.suites import suite

STOCK = "We apologise for any inconvenience."


def test_examples_are_loaded_checked_and_removed(page, studio, serve, bot):
    model = serve(model_handler(lambda prompt, _: verdict(True)))
    studio.load(suite(bot, providers=[provider_data(model)], judges=[{"name": "Empathy", "instructions": "Kind?"}]))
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
