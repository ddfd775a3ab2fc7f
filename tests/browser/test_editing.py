import asyncio

import pytest
from playwright.sync_api import expect

from tests.support.browser import PASSWORD
from tests.support.suites import case, suite, turn


@pytest.fixture
def editor(studio, page, serve):
    bot = serve(lambda _: {"replies": ["Line one\nLine two"]})
    first = turn("one", {"contains": "Line"}, {"contains": "two"})
    studio.load(suite(bot, case("Edited", first, turn("two"), turn("three"))))
    page.goto(f"{studio.url}/?q=Edited")
    page.get_by_role("link", name="Edited").click()
    page.wait_for_load_state()
    return page


def messages(page):
    return page.locator(".message textarea")


def expect_saved(page, texts):
    expect(page.locator(".said > .handle")).to_have_text([f"⠿ Turn {n + 1}" for n in range(len(texts))])
    expect(page.locator("#save-state")).to_have_text("Saved")
    page.reload()
    assert [box.input_value() for box in messages(page).all()] == texts


def drag(page, handle, target):
    start, end = handle.bounding_box(), target.bounding_box()
    page.mouse.move(start["x"] + 4, start["y"] + 8)
    page.mouse.down()
    for step in range(1, 11):
        page.mouse.move(start["x"] + 4, start["y"] + (end["y"] + 6 - start["y"]) * step / 10)
        page.wait_for_timeout(60)
    page.mouse.up()


def test_turns_are_edited_inserted_deleted_and_brought_back(editor):
    messages(editor).nth(1).fill("TWO")
    editor.get_by_label("More for turn 2").click()
    editor.get_by_role("button", name="Insert a turn above").click()
    editor.get_by_label("What the user says here").fill("between")
    editor.keyboard.press("Enter")
    expect(messages(editor)).to_have_count(4)
    editor.get_by_label("More for turn 1").click()
    editor.get_by_role("button", name="Delete turn").click()
    expect(messages(editor)).to_have_count(3)
    editor.get_by_role("button", name="Undo").click()
    expect_saved(editor, ["one", "between", "TWO", "three"])
    expect(editor.locator(".sentence")).to_have_count(2)


def test_turns_and_conditions_move_by_keyboard(editor):
    editor.get_by_label("Move this condition").first.focus()
    editor.keyboard.press("ArrowDown")
    editor.keyboard.press("ArrowDown")
    editor.get_by_label("Move turn 3").focus()
    editor.keyboard.press("ArrowUp")
    expect(editor.get_by_label("Move turn 2")).to_be_focused()
    expect_saved(editor, ["one", "three", "two"])
    expect(editor.locator(".turn").nth(2).locator(".sentence")).to_have_text("Reply contains Line")


def test_turns_and_conditions_move_by_drag(editor):
    drag(editor, editor.get_by_label("Move this condition").last, editor.locator(".conditions > li").first)
    expect(editor.locator("#save-state")).to_have_text("Saved")
    drag(editor, editor.get_by_label("Move turn 3"), editor.locator(".turn").nth(1))
    expect_saved(editor, ["one", "three", "two"])
    expect(editor.locator(".sentence code")).to_have_text(["two", "Line"])


def test_waiting_for_a_slow_bot_does_not_pull_the_page_down(studio, page, serve):
    studio.load(suite(serve(lambda _: asyncio.sleep(60)), case("Long", *[turn("Hi")] * 20)))
    page.goto(f"{studio.url}/?q=Long")
    page.get_by_role("link", name="Long").click()
    page.wait_for_url("**/tests/*/")
    page.get_by_label("What the user says next").fill("One more")
    page.keyboard.press("Enter")
    expect(page.locator(".turn")).to_have_count(21)
    with page.expect_response("**/poll/**"):
        pass
    page.locator("#conversation").evaluate("pane => pane.scrollTop = 0")
    for _ in range(3):
        with page.expect_response("**/poll/**"):
            pass
    assert page.locator("#conversation").evaluate("pane => pane.scrollTop") == 0


def test_choosing_a_turn_shows_what_the_bot_did_in_it(editor):
    editor.get_by_role("button", name="Run test").click()
    expect(editor.locator("#news")).to_contain_text("Passed")
    editor.locator(".turn .bubble.bot").nth(1).click()
    expect(editor.locator("#panel h2")).to_have_text("What the bot did in turn 2")
    expect(editor.locator(".turn.selected .said > .handle")).to_contain_text("Turn 2")


def test_a_two_line_exact_from_a_textarea_is_tried_at_once_and_goes_stale(editor):
    editor.get_by_role("button", name="Send up to turn 1").click()
    expect(editor.locator(".turn .status").first).to_contain_text("Passed")
    editor.get_by_role("button", name="Add condition").first.click()
    editor.get_by_label("Text", exact=True).fill("(Line one")
    editor.get_by_label("Kind of condition").select_option("regex")
    expect(editor.get_by_label("Pattern")).to_have_value("(Line one")
    editor.get_by_role("button", name="Add", exact=True).click()
    expect(editor.locator(".condition-form .fault")).to_be_visible()
    editor.get_by_label("Kind of condition").select_option("exact")
    editor.get_by_label("Text", exact=True).fill("Line one")
    expect(editor.locator(".preview")).to_contain_text("Fails on the last reply")
    editor.keyboard.press("Shift+Enter")
    editor.keyboard.type("Line two")
    expect(editor.locator(".preview")).to_contain_text("Passes on the last reply")
    editor.keyboard.press("Enter")
    expect(editor.locator(".conditions .mark.passed")).to_have_count(3)

    messages(editor).first.fill("other")
    editor.keyboard.press("Enter")
    expect(editor.locator(".turn .status").first).to_contain_text("Out of date")
    editor.get_by_role("button", name="Run test").click()
    expect(editor.locator("#news")).to_contain_text("Passed")


def test_the_second_to_edit_a_message_is_told_and_loses_no_text(editor):
    messages(editor).first.fill("mine")
    other = editor.context.new_page()
    other.goto(editor.url)
    messages(other).first.fill("theirs")
    other.keyboard.press("Enter")
    expect_saved(other, ["theirs", "two", "three"])

    messages(editor).first.press("Enter")
    expect(editor.get_by_role("alert")).to_contain_text("theirs")
    expect(messages(editor).first).to_have_value("mine")
    editor.get_by_role("button", name="Save mine").click()
    expect(editor.get_by_role("alert")).to_have_count(0)
    expect_saved(editor, ["mine", "two", "three"])


def test_after_being_signed_out_typed_text_is_kept_and_can_be_sent(editor, studio):
    editor.context.clear_cookies(name="turnproof_session")
    editor.get_by_label("What the user says next").fill("four")
    editor.get_by_role("button", name="Add turn").click()
    expect(editor.locator("#toasts")).to_contain_text("You are signed out")
    expect(editor.get_by_label("What the user says next")).to_have_value("four")

    other = editor.context.new_page()
    other.goto(studio.url)
    other.get_by_label("Email").fill("admin@example.com")
    other.get_by_label("Password").fill(PASSWORD)
    other.get_by_role("button", name="Sign in").click()
    other.wait_for_url(f"{studio.url}/")
    editor.get_by_role("button", name="Add turn").click()
    expect_saved(editor, ["one", "two", "three", "four"])


def test_half_typed_text_outlasts_saving_the_settings_and_is_asked_about_on_leaving(editor):
    editor.get_by_role("button", name="Add condition").first.click()
    editor.get_by_label("Text", exact=True).fill("half a condition")
    editor.get_by_label("What the user says next").fill("half a message")
    editor.get_by_role("button", name="Settings", exact=True).click()
    editor.get_by_role("dialog").get_by_label("Name", exact=True).fill("Renamed")
    editor.keyboard.press("Enter")
    expect(editor.locator("h1")).to_have_text("Renamed")
    expect(editor).to_have_title("Renamed · Turnproof")
    expect(editor.get_by_role("dialog")).to_be_hidden()
    expect(editor.get_by_label("Text", exact=True)).to_have_value("half a condition")
    expect(editor.get_by_label("What the user says next")).to_have_value("half a message")
    editor.get_by_label("What the user says next").fill("")
    with editor.expect_event("dialog") as question:
        editor.close(run_before_unload=True)
    assert question.value.type == "beforeunload"
    question.value.accept()


def test_nothing_is_sent_while_a_message_on_the_screen_is_not_the_saved_one(editor):
    messages(editor).first.fill("")
    editor.get_by_role("button", name="Run test").click()
    expect(editor.locator("#toasts")).to_contain_text("A message is not saved yet")
    editor.get_by_label("What the user says next").fill("four")
    editor.keyboard.press("Enter")
    expect(editor.get_by_label("What the user says next")).to_have_value("four")
    messages(editor).first.fill("put right")
    editor.get_by_role("button", name="Run test").click()
    expect(editor.locator("#news")).to_contain_text("Passed in run 1")
    expect(messages(editor)).to_have_count(3)


def test_the_keyboard_keeps_its_place_when_a_button_removes_itself(editor):
    editor.get_by_label("Bot", exact=True).select_option(index=1)
    editor.get_by_role("button", name="Delete", exact=True).first.press("Enter")
    expect(editor.get_by_role("button", name="Add condition").first).to_be_focused()
    editor.get_by_role("button", name="Send up to turn 1").click()
    editor.get_by_role("button", name="Check Add a bag").press("Enter")
    expect(editor.locator("#panel").get_by_text("Checked")).to_be_focused()


def test_a_long_name_leaves_room_for_the_conversation(editor):
    editor.set_viewport_size({"width": 1024, "height": 768})
    editor.get_by_role("button", name="Settings", exact=True).click()
    editor.get_by_role("dialog").get_by_label("Name", exact=True).fill("W" * 200)
    editor.keyboard.press("Enter")
    expect(editor.locator("h1")).to_contain_text("WWW")
    assert editor.locator("#editor").bounding_box()["y"] < 150


def test_a_long_test_unfolds_where_it_is_clicked_and_keeps_what_is_being_typed(studio, page, serve):
    bot = serve(lambda _: {"replies": ["Fine"]})
    studio.load(suite(bot, case("Long", *(turn(f"say {n}", {"contains": "Fine"}) for n in range(1, 21)))))
    page.goto(f"{studio.url}/?q=Long")
    page.get_by_role("link", name="Long").click()
    expect(messages(page)).to_have_count(6)
    page.get_by_role("button", name="+ Add condition").first.click()
    page.locator(".condition-form [name=text]").fill("half typed")
    page.get_by_role("button", name="say 15").press("Enter")
    expect(page.locator("#panel h2")).to_contain_text("turn 15")
    expect(page.locator(".said > .handle")).to_have_text([f"⠿ Turn {n}" for n in (1, *range(13, 19))])
    expect(page.locator(".condition-form [name=text]")).to_have_value("half typed")
    page.get_by_role("button", name="Run test").click()
    expect(page.locator(".folded .badge.passed")).to_have_count(13)
    page.get_by_label("Move turn 18 with").press("ArrowDown")
    expect(page.locator("#turns > li").nth(17)).to_contain_text("say 19")
    expect(page.get_by_label("Move turn 19 with")).to_be_focused()
