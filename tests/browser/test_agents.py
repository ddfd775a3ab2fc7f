import json

import pytest
from playwright.sync_api import expect

from tests.agents.conftest import EMPATHY, LIMITS, criterion
from tests.support.browser import follow, press
from tests.support.model import model_handler, provider_data, verdict
from tests.support.suites import case, suite, turn

DEMO = {"name": "Demo bot", "kind": "demo"}
REWRITE = "Does the reply name the problem in a {{ tone }} tone?"


def answer(prompt, _):
    if prompt.startswith("You improve"):
        return json.dumps({"instructions": REWRITE})
    return verdict("refund" not in criterion(prompt), f"Asked: {criterion(prompt)}")


@pytest.fixture
def add_suite(studio, serve):
    shared = {"providers": [provider_data(serve(model_handler(answer)))], "judges": [EMPATHY], "scripts": [LIMITS]}

    def add(name, **conditions):
        tests = [case(test, turn("My flight was cancelled", condition)) for test, condition in conditions.items()]
        studio.load(suite(DEMO, *tests, name=name, **shared))

    return add


def write(page, label, text):
    page.get_by_role("textbox", name=label, exact=True).press("ControlOrMeta+a")
    page.keyboard.press("Delete")
    page.keyboard.insert_text(text)


def test_one_edit_to_a_shared_judge_reaches_two_suites_but_not_an_override_or_a_finished_run(page, add_suite):
    def run(name, summary):
        follow(page, "Suites", name)
        press(page, "Run suite")
        expect(page.get_by_text(summary)).to_be_visible()
        return page.url

    def shows(test, *texts):
        page.locator("#results").get_by_text(test).click()
        for text in texts:
            expect(page.get_by_text(text).filter(visible=True).first).to_be_visible()

    add_suite("North", Shared={"judge": "Empathy"}, Separate={"judge": "Empathy", "instructions": "Is it brief?"})
    add_suite("South", Warm={"judge": "Empathy", "variables": {"tone": "warm"}})
    finished = run("North", "2 of 2 passed")

    follow(page, "LLM Judges", "Empathy")
    write(page, "Instructions", "Is a refund offered in a {{ tone }} tone?")
    press(page, "Publish")
    expect(page.get_by_role("dialog")).to_contain_text("This affects 3 tests in 2 suites")
    page.get_by_label("Note").fill("Refunds matter")
    page.get_by_label("Note").press("Enter")
    expect(page.locator("#version")).to_have_text("Version 2")

    run("South", "0 of 1 passed")
    shows("Warm", "Asked: Is a refund offered in a warm tone?", "version 2")
    run("North", "1 of 2 passed")
    shows("Shared", "Asked: Is a refund offered in a calm tone?", "version 2")
    shows("Separate", "Asked: Is it brief?")
    page.goto(finished)
    expect(page.get_by_text("2 of 2 passed")).to_be_visible()
    shows("Shared", "Asked: Is the tone calm?", "version 1")

    follow(page, "LLM Judges", "Empathy", "History")
    press(page, "Restore…")
    press(page, "Restore")
    expect(page.locator("#version")).to_have_text("Version 3")


def test_a_judge_is_written_with_completion_advice_a_rewrite_and_a_trial(page, add_suite):
    add_suite("North")
    follow(page, "LLM Judges")
    press(page, "New judge")
    page.get_by_label("Name", exact=True).fill("Warmth")
    text = page.get_by_role("textbox", name="Instructions")
    text.press_sequentially("Was it good and {{ tone }}?")
    expect(page.locator(".cm-template")).to_have_text("{{ tone }}")
    expect(page.get_by_text("“good” is vague")).to_be_visible()
    page.locator(".cm-lintRange").hover()
    page.get_by_text("Add it as a variable", exact=True).click()
    page.keyboard.type("gentle")
    expect(page.locator(".cm-lintRange")).to_have_count(0)

    text.press("ControlOrMeta+End")
    text.press_sequentially(" {{ t")
    page.get_by_role("option", name="tone").click()
    expect(text).to_have_text("Was it good and {{ tone }}? {{ tone }}")
    text.press("ControlOrMeta+a")
    page.keyboard.type("Good and {{ tone }}?")

    press(page, "Make it specific")
    press(page, "Use this")
    expect(text).to_have_text(REWRITE)
    page.get_by_label("On a reply that you type").check()
    page.get_by_label("The bot replies").fill("Sorry about the bag.")
    press(page, "Try it")
    expect(page.locator("#trial .why")).to_contain_text("Asked: Does the reply name the problem in a gentle tone?")

    text.press("ControlOrMeta+End")
    page.keyboard.type(" Last words.")
    follow(page, "LLM Judges", "Warmth")
    expect(text).to_have_text(f"{REWRITE} Last words.")


def test_the_second_editor_of_a_draft_is_told_and_keeps_their_text(page, add_suite):
    add_suite("North")
    follow(page, "LLM Judges", "Empathy")
    other = page.context.new_page()
    other.goto(page.url)
    write(other, "Instructions", "Their words")
    expect(other.locator("#version")).to_have_text("Draft of version 2")

    write(page, "Instructions", "My text")
    expect(page.get_by_role("alert")).to_contain_text("changed this judge while you were editing")
    expect(page.locator("#save-state")).to_have_text("Not saved")
    expect(page.get_by_role("textbox", name="Instructions")).to_have_text("My text")
    press(page, "Save mine over theirs")
    expect(page.locator("#save-state")).to_have_text("Saved")

    write(other, "Instructions", "More of theirs")
    press(other, "Drop mine and load theirs")
    expect(other.get_by_role("textbox", name="Instructions")).to_have_text("My text")


def test_a_script_is_completed_and_its_errors_are_shown_on_their_line(page, add_suite, studio):
    add_suite("North", Stored={"contains": "sorry"})
    studio.command("run", "North")
    follow(page, "Scripts", "Limits")
    write(page, "Python", "x = 1\nreturn (x")
    expect(page.locator(".cm-lintRange").first).to_contain_text("return")
    expect(page.locator(".tok-keyword")).to_have_text("return")

    write(page, "Python", "said = ")
    page.keyboard.type("conversation_state.la")
    page.get_by_role("option", name="conversation_state.latest_message").click()
    page.keyboard.insert_text("\nprint(said, variables['strict'])\nmissing = said[999]\nreturn True")
    page.locator(".variable").nth(2).get_by_label("Default answer").select_option("No")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#trial pre")).to_have_text("My flight was cancelled False")
    expect(page.locator("#save-state")).to_have_text("Saved")
    expect(page.locator(".cm-line:has(.cm-lintRange)")).to_have_text("missing = said[999]")


def test_a_condition_overrides_and_resets_and_a_criterion_becomes_a_judge(page, add_suite):
    add_suite("North", Edited={"semantic": "Is it kind?"})
    follow(page, "Suites", "North", "Edited")
    sentences = page.locator(".conditions .sentence")
    press(page, "Edit")
    page.get_by_text("Save as a judge").click()
    page.get_by_label("Name of the judge").fill("Kindness")
    page.get_by_label("Name of the judge").press("Enter")
    expect(sentences).to_have_text(["Judge Kindness approves"])
    expect(page.locator(".condition-form")).to_have_count(0)

    press(page, "Edit")
    page.get_by_label("LLM Judge", exact=True).select_option("Empathy")
    page.get_by_label("tone", exact=True).fill("warm")
    page.get_by_label("Override the instructions").check()
    expect(page.get_by_label("Instructions for this test", exact=True)).to_have_value(EMPATHY["instructions"])
    press(page, "Save")
    expect(sentences).to_have_text(["Judge Empathy approves own instructions tone: warm"])
    press(page, "Edit")
    press(page, "Reset the instructions")
    press(page, "Reset tone")
    expect(page.get_by_label("tone", exact=True)).to_have_value("calm")
    press(page, "Save")
    expect(sentences).to_have_text(["Judge Empathy approves"])

    press(page, "+ Add condition")
    page.get_by_label("Kind of condition").select_option("script")
    page.get_by_label("Custom Script", exact=True).select_option("Limits")
    page.get_by_label("strict", exact=True).select_option("No")
    page.get_by_label("wanted", exact=True).fill("a\nb")
    press(page, "Add")
    expect(sentences.last).to_have_text('Script Limits passes strict: false wanted: a list of "a", "b"')
