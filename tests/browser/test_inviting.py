from playwright.sync_api import expect

from tests.support.browser import PASSWORD


def test_an_invitation_is_used_without_its_secret_being_in_any_address_or_header(page, studio):
    page.goto(f"{studio.url}/team/invite/")
    page.get_by_label("Email").fill("new@example.com")
    page.keyboard.press("Enter")
    link = page.get_by_label("Their link").input_value()
    page.context.clear_cookies()
    requests = []
    page.on("request", lambda request: requests.append([request.url, request.headers]))
    page.goto(link[:-3])
    expect(page.get_by_role("heading")).to_have_text("This link does not work")
    page.goto(link)
    page.get_by_label("Name").fill("Test author")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("navigation", name="Main")).to_contain_text("Test author")
    assert link.partition("#")[2][:20] not in f"{requests} {studio.server.output()}"
