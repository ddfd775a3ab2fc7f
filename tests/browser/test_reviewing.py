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
