from playwright.sync_api import expect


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
