import pytest
from playwright.sync_api import expect

from tests.support.browser import follow
from tests.support.suites import case, echo, suite, turn


@pytest.fixture
def opened(studio, page, serve):
    def on(*turns, bot=echo):
        studio.load(suite(serve(bot), case("Edited", *turns)))
        follow(page, "Suites", "Suite", "Edited")
        page.wait_for_url("**/tests/*/")
        return page

    return on


def card(page, number):
    return page.get_by_role("region", name=f"Turn {number}", exact=True)


def keys(page, *pressed, then):
    for key in pressed:
        page.keyboard.press(key)
    expect(then).to_be_focused()


def test_a_test_is_written_put_right_and_run_without_the_mouse(opened):
    page = opened(turn("one"))
    composer, text = page.get_by_label("What the user says next"), page.get_by_label("Text", exact=True)
    keys(page, "n", *"two", "Enter", then=composer)
    expect(card(page, 2)).to_contain_text("You said: two")
    keys(page, "Escape", "c", then=text)
    keys(page, *"zebra", "Escape", then=text)
    expect(page.get_by_role("alert")).to_contain_text("Press Escape again")
    keys(page, "Enter", then=card(page, 2).get_by_text("+ Add condition"))
    keys(page, "k", "c", then=text)
    keys(page, "x", "Escape", "Escape", then=card(page, 1).get_by_text("+ Add condition"))
    expect(page.locator(".sentence")).to_have_text(["Reply contains zebra"])

    page.keyboard.press("Control+Enter")
    expect(page.locator("#news")).to_contain_text("Failed")
    expect(card(page, 2)).to_be_focused()
    page.get_by_label("More for turn 2").focus()
    keys(page, "Enter", "Tab", "Tab", "Enter", then=page.get_by_label("What the user says here"))
    keys(page, *"mid", "Enter", then=card(page, 2))
    expect(card(page, 2).get_by_role("textbox")).to_have_value("mid")
    for action, place in (("Move up", page.get_by_label("More for turn 1")), ("Delete turn", card(page, 1))):
        page.locator(".turn.selected summary").press("Enter")
        page.get_by_role("button", name=action).press("Enter")
        expect(place).to_be_focused()
    page.keyboard.press("u")
    expect(card(page, 1).get_by_role("textbox")).to_have_value("mid")
    expect(card(page, 1)).to_be_focused()
    keys(page, "Shift+N", then=composer)
    expect(page.get_by_text("Start the conversation")).to_be_visible()
    keys(page, *"hi", "Enter", then=composer)
    page.get_by_label("Check the words You said").press("Enter")
    expect(page.locator("#panel").get_by_text("Checked")).to_be_focused()

    page.locator("#add-simulated").press("Enter")
    page.get_by_label("Goal").fill("A long story")
    keys(page, "Escape", then=page.get_by_label("Goal"))
    keys(page, "Escape", then=page.locator("#add-simulated"))


def test_a_long_test_shows_where_it_failed_and_keeps_its_place(opened):
    page = opened(*(turn(f"say {n}", {"contains": "zebra" if n == 20 else "said"}) for n in range(1, 31)))
    page.keyboard.press("Control+Enter")
    expect(card(page, 20).get_by_text("does not contain")).to_be_in_viewport()
    keys(page, *"kkkkkkkk", then=card(page, 12))
    page.get_by_role("link", name="run 1").click()
    page.wait_for_url("**/results/**")
    page.go_back()
    expect(page.locator("#panel h2")).to_contain_text("turn 12")
    expect(card(page, 12)).to_be_in_viewport()

    # Turn 16 is folded.
    card(page, 15).get_by_label("Move this condition").press("ArrowDown")
    expect(card(page, 16).get_by_label("Move this condition").first).to_be_focused()
    expect(card(page, 16).locator(".sentence")).to_have_count(2)
    keys(page, "f", then=card(page, 20))


def test_a_failed_save_shows_and_is_tried_again_and_quoted_words_hold_on_the_real_text(opened):
    said = ["It is **$35** a [bag](https://example.com/a).\n\n- رحلة إلى دبي\n- 改签 🙂", "And _more_."]
    page = opened(turn("one"), bot=lambda _: {"replies": said})
    page.route("**/turns/*/", lambda route: route.abort(), times=1)
    card(page, 1).get_by_role("textbox").fill("edited")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Not saved. Enter tries again")).to_be_visible()
    page.keyboard.press("Control+Enter")
    expect(page.locator(".markdown")).to_have_count(2)
    expect(page.locator("#save-state")).to_have_text("Saved")

    for count, (start, end) in enumerate([("strong", "a"), ("a", "li:last-child"), ("li", "em")], 1):
        page.evaluate(
            """(ends) => {
              const [start, end] = ends.map((end) => document.querySelector(`.markdown ${end}`));
              getSelection().setBaseAndExtent(start, 0, end, end.childNodes.length);
            }""",
            [start, end],
        )
        page.get_by_role("button", name="Check this text").click()
        expect(page.locator(".conditions .mark.passed")).to_have_count(count)
