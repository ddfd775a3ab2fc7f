from playwright.sync_api import expect


def test_a_token_is_made_tried_in_the_reference_and_revoked(page, studio):
    page.goto(f"{studio.url}/tokens/")
    page.get_by_label("What is it for?").fill("Pipeline")
    page.keyboard.press("Enter")
    secret = page.get_by_label("Copy your token now")
    expect(secret).to_be_focused()
    token, asked = secret.input_value(), []

    page.on("request", lambda request: asked.append(request.url))
    page.get_by_role("link", name="API reference").click()
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill(token)
    page.get_by_role("button", name="Apply credentials").click()
    page.get_by_role("button", name="Close", exact=True).click()
    page.get_by_text("List suites").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("Flight support")
    assert all(url.removeprefix("blob:").startswith(studio.url) for url in asked)

    page.get_by_role("link", name="API tokens").click()
    expect(page.get_by_role("row", name="Pipeline")).not_to_contain_text("Never")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Revoke Pipeline").click()
    expect(page.get_by_text("No tokens yet")).to_be_visible()


def test_runs_are_found_by_typing_a_label(page, studio):
    for commit in ("abc123", "def456"):
        studio.command("run", "Flight support (sample)", "--label", f"commit={commit}")
    page.goto(f"{studio.url}/runs/")
    page.get_by_label("Search labels").press_sequentially("def")
    expect(page.locator("#runs tbody tr")).to_have_count(1)
    expect(page.locator("#runs")).to_contain_text("commit: def456")
    page.get_by_label("Search labels").fill("")
    expect(page.locator("#runs tbody tr")).to_have_count(2)
    page.get_by_label("Filter: Any outcome").select_option("passed")
    expect(page.get_by_text("No run matches")).to_be_visible()
