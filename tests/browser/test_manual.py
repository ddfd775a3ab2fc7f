from playwright.sync_api import expect

from tests.support.browser import follow, press


def test_help_opens_its_section_in_a_new_tab_and_what_was_typed_stays(page):
    press(page, "New suite")
    expect(page.locator("#dialog").get_by_label("Name")).to_be_focused()
    page.keyboard.type("Half a nam")
    with page.context.expect_page() as opened:
        page.locator("#dialog").get_by_role("link", name="Help with this").click()
    manual = opened.value
    expect(manual.get_by_role("heading", name="Suites", exact=True)).to_be_in_viewport()
    expect(page.locator("#dialog").get_by_label("Name")).to_have_value("Half a nam")

    manual.get_by_label("Contents of the manual").get_by_role("link", name="Runs", exact=True).click()
    expect(manual.get_by_role("img", name="A run")).not_to_have_js_property("naturalWidth", 0)
    follow(manual, "Manual", "your first test")
    expect(manual.get_by_role("heading", level=1)).to_have_text("Writing tests")
