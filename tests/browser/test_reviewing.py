import pytest
from playwright.sync_api import expect

from tests.review.conftest import EMPATHY, JUDGED
from tests.support.browser import press
from tests.support.model import model_handler, provider_data, verdict
from tests.support.suites import case, echo, suite, turn


@pytest.fixture
def finished(page, studio, serve):
    """On the page of a run in which the judge failed two tests and passed one."""
    model = serve(model_handler(lambda prompt, _: verdict("said: rude" not in prompt, "So it reads.")))
    tests = [
        case(name, turn(said, JUDGED, {"contains": "said"}))
        for name, said in (("First", "rude one"), ("Second", "rude two"), ("Third", "kind"))
    ]
    studio.load(suite(serve(echo), *tests, providers=[provider_data(model)], judges=[EMPATHY]))
    page.reload()
    page.get_by_role("link", name="Suite", exact=True).click()
    press(page, "Run suite")
    expect(page.get_by_text("1 of 3 passed")).to_be_visible()
    return page


def test_a_verdict_is_reviewed_and_overruled_on_the_run_page_and_in_the_editor(finished):
    page = finished
    press(page, "Disagree")
    page.get_by_label("Reason").fill("It only repeats the user.")
    press(page, "Save review")
    expect(page.locator("#run").get_by_text("Test admin disagreed just now: It only repeats")).to_be_visible()

    page.locator("#results").get_by_text("Second").click()
    expect(page.get_by_role("heading", name="Second")).to_be_visible()
    page.get_by_role("link", name="Edit test").click()
    page.get_by_label("What the user says next").fill("Half a thought")
    press(page, "Agree")
    expect(page.get_by_text("Test admin agreed")).to_be_visible()
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.get_by_label("What the user says next")).to_have_value("Half a thought")

    page.get_by_role("button", name="Overrule").first.click()
    page.get_by_label("Reason").fill("Rude is the user's word.")
    press(page, "Overrule verdict")
    expect(page.get_by_text("The original verdict: failed")).to_be_visible()
    page.get_by_role("link", name="run 1", exact=True).click()
    expect(page.get_by_text("2 of 3 passed")).to_be_visible()
    press(page, "Take back")
    press(page, "Take it back")
    expect(page.get_by_text("1 of 3 passed")).to_be_visible()


def test_the_queue_is_worked_through_by_keyboard_alone(finished):
    page = finished

    def after(key, shown):
        page.keyboard.press(key)
        expect(page.get_by_role("article", name=shown)).to_be_focused()

    def give_reason(key, reason):
        page.keyboard.press(key)
        expect(page.get_by_label("Reason")).to_be_focused()
        page.keyboard.type(reason)

    page.get_by_role("link", name="Review 3 waiting").press("Enter")
    expect(page.get_by_role("article", name="1 of 3: First")).to_be_focused()
    after("j", "2 of 3: Second")
    after("k", "1 of 3: First")
    after("a", "1 of 2: Second")
    expect(page.get_by_role("link", name="Review 2 waiting")).to_be_visible()
    give_reason("u", "A bad joke, on a second look.")
    page.keyboard.press("Enter")
    expect(page.get_by_role("article").filter(has_text="You last disagreed")).to_be_focused()
    give_reason("d", "Just a kind answer.")
    after("Enter", "1 of 1: Third")
    expect(page.get_by_text("This pass was picked at random")).to_be_visible()
    page.keyboard.press("x")
    expect(page.get_by_text("Nothing is waiting for review")).to_be_visible()
    expect(page.get_by_role("link", name="Review", exact=True)).to_be_visible()
