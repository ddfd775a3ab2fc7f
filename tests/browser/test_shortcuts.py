from playwright.sync_api import expect

CONTROLS = """
  <p><button data-shortcut="F" name="first">Fold</button></p>
  <p><input aria-label="Note" data-shortcut="/"><button data-shortcut="F" name="second">Fold</button></p>
  <button data-shortcut="Ctrl+Enter" name="send" data-shortcut-label="Send the note">Send</button>
  <button data-shortcut="Z" name="off" disabled>Off</button>
"""
ADD = """html => {
  document.querySelector(".sheet").innerHTML = html;
  window.presses = [];
  document.querySelector(".sheet").addEventListener("click", ({ target }) => presses.push(target.name));
}"""


def test_a_shortcut_presses_the_closest_control_and_leaves_typing_alone(page):
    page.evaluate(ADD, CONTROLS)
    note = page.get_by_label("Note")

    for key in ["f", "z", "/", "f", "?", "Control+Enter"]:
        page.keyboard.press(key)
    expect(note).to_have_value("f?")
    expect(note).to_be_focused()
    for key in ["Tab", "f", "?"]:
        page.keyboard.press(key)
    listed = page.get_by_role("dialog", name="Keyboard shortcuts")
    expect(listed.locator("dd")).to_contain_text(["Show this list", "Fold", "Note", "Send the note", "Off"])
    page.keyboard.press("f")
    listed.get_by_label("Use shortcuts of a single key").uncheck()
    for key in ["Escape", "f"]:
        page.keyboard.press(key)
    expect(page.locator("[name=second]")).to_be_focused()

    assert page.evaluate("presses") == ["first", "send", "second"]
    expect(page.get_by_role("button", name="Shortcuts")).to_have_attribute("aria-keyshortcuts", "?")
