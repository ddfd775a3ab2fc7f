"""What holds on every page: progress, failed requests, the back button, the keyboard and a phone's menu."""

import re

from playwright.sync_api import expect

from tests.support.browser import PASSWORD, follow, press


def test_a_plain_form_keeps_its_text_while_signed_out_or_cut_off_and_can_then_be_sent(page, studio):
    page.goto(f"{studio.url}/team/invite/")
    email, toasts = page.get_by_label("Email"), page.locator("#toasts")
    email.fill("new@example.com")

    page.context.set_offline(True)
    press(page, "Make the link")
    expect(toasts).to_contain_text("Turnproof did not answer")
    page.context.set_offline(False)
    page.context.clear_cookies(name="turnproof_session")
    press(page, "Make the link")
    with page.context.expect_page() as opened:
        toasts.get_by_role("link", name="Sign in in a new tab").click()
    expect(email).to_have_value("new@example.com")
    opened.value.get_by_label("Email").fill("admin@example.com")
    opened.value.get_by_label("Password").fill(PASSWORD)
    press(opened.value, "Sign in")
    opened.value.wait_for_url(f"{studio.url}/")

    press(page, "Make the link")
    expect(page.locator("input[readonly]")).to_have_value(re.compile("/welcome/"))


def test_a_double_click_posts_once_and_a_question_is_asked_once(page, studio):
    page.goto(f"{studio.url}/tokens/")
    page.get_by_label("What is it for?").fill("Nightly checks")
    page.evaluate("window.submits = 0; addEventListener('submit', () => submits++, true)")
    page.get_by_role("button", name="Make a token").dblclick()
    expect(page.get_by_role("row", name="Nightly checks")).to_have_count(1)
    assert page.evaluate("submits") == 1
    questions = []
    page.on("dialog", lambda question: (questions.append(question.message), question.accept()))
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_role("row", name="Nightly checks")).to_have_count(0)
    assert len(questions) == 1


def test_a_slow_request_shows_progress_and_its_failure_outlasts_the_polls(page, studio):
    page.goto(f"{studio.url}/system/")
    held, progress = [], page.locator("#progress")
    page.route("**/pruning/", lambda route: held.append(route))
    with page.expect_request("**/pruning/"):
        press(page, "Change")
    expect(progress).to_be_visible()
    expect(progress).to_have_css("opacity", "1")

    held[0].fulfill(status=500, body='<p id="cause">It broke.</p>')
    expect(progress).to_be_hidden()
    with page.expect_request_finished(lambda request: request.url.endswith("/system/")):
        pass
    with page.expect_request("**/system/"):
        pass
    expect(page.locator("#toasts")).to_contain_text("It broke.")


def test_the_keyboard_skips_the_navigation_a_phone_folds_it_and_the_back_button_gives_whole_pages(page):
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_in_viewport()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(page.locator("main :focus-visible")).to_have_css("outline-style", "solid")

    page.set_viewport_size({"width": 390, "height": 700})
    page.get_by_role("searchbox").fill("zebra")
    page.wait_for_url("**/?q=zebra*")
    expect(page.get_by_role("link", name="Bots")).to_be_hidden()
    press(page, "Menu")
    follow(page, "Bots")
    expect(page.get_by_role("heading", level=1)).to_have_text("Bots")
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("Suites")
    expect(page.get_by_role("searchbox")).to_have_value("zebra")


def test_a_page_scrolls_by_keyboard_at_once_and_the_back_button_returns_to_the_same_place(page, studio):
    page.set_viewport_size({"width": 1024, "height": 400})
    page.goto(f"{studio.url}/bots/")
    last = page.locator(".tiles > a").last
    expect(last).not_to_be_in_viewport()
    page.keyboard.press("End")
    expect(last).to_be_in_viewport(ratio=1)
    last.click()
    expect(page.get_by_role("button", name="Save")).to_be_attached()
    page.go_back()
    expect(last).to_be_in_viewport()


def test_a_request_made_as_the_page_loads_waits_for_the_script_that_signs_it(page, studio):
    held = []
    page.route("**/js/requests.js*", lambda route: held.append(route))
    with page.expect_request("**/flakiest/**") as first:
        page.goto(f"{studio.url}/suites/1/", wait_until="commit")
        page.wait_for_function("() => window.htmx")
        # Long enough for an htmx that does not wait to send it.
        page.wait_for_timeout(300)
        held[0].continue_()
    assert first.value.headers.get("x-csrftoken")
