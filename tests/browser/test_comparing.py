import asyncio
import threading

from playwright.sync_api import expect

from tests.support.suites import case, suite, turn


def test_a_live_run_is_compared_and_the_choice_of_another_run_stays(studio, page, serve):
    says, held = {}, threading.Event()

    async def answer(received):
        message = received.json["message"]
        while message == "Slow" and held.is_set():  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        return {"replies": [says.get(message, "yes, at nine")]}

    def run_suite():
        page.goto(f"{studio.url}/suites/{suite_id}/")
        page.get_by_role("button", name="Run suite").click()
        page.wait_for_url("**/runs/*/")

    studio.load(suite(serve(answer), *(case(name, turn(name, {"contains": "yes"})) for name in ("Bag", "Pet", "Slow"))))
    page.goto(studio.url)
    suite_id = page.get_by_role("link", name="Suite", exact=True).get_attribute("href").split("/")[-2]
    run_suite()
    expect(page.locator("#run-outcome")).to_contain_text("Passed")
    says["Slow"] = "no"
    run_suite()
    expect(page.locator("#run-outcome")).to_contain_text("Failed")

    says = {"Bag": "no, at nine", "Pet": "never"}
    held.set()
    run_suite()
    expect(page.locator("#group-newly-failing a")).to_have_count(2)
    then, now = page.locator(".earlier .bubble"), page.locator(".reply .bubble")
    expect(then).to_have_text("yes, at nine")
    assert then.bounding_box()["y"] == now.bounding_box()["y"]
    assert then.bounding_box()["x"] + then.bounding_box()["width"] < now.bounding_box()["x"]
    page.get_by_text("Compare: run 2").click()
    page.get_by_label("Number of the run to compare with").fill("1")
    held.clear()
    expect(page.locator("#group-recovered")).to_contain_text("Slow")
    page.keyboard.press("Enter")

    expect(page.locator("#summary")).to_contain_text("Compared with run 1")
    page.locator("#causes").get_by_role("link", name="Reply contains yes").click()
    expect(page.locator("#group-passed")).to_have_count(0)
    page.locator("#results").get_by_role("link", name="Pet").click()
    expect(now).to_have_text("never")
    page.reload()
    expect(page.locator("#changes")).to_contain_text("In run 1 this test passed")

    page.goto(f"{studio.url}/suites/{suite_id}/")
    page.get_by_role("group", name="Pass rate over runs").get_by_role("link", name="Run 1,").click()
    page.locator("#compare summary").click()
    page.get_by_role("button", name="Pin this run as the baseline").click()
    expect(page.locator("h1")).to_contain_text("baseline")
    page.goto(f"{studio.url}/runs/3/")
    expect(page.locator("#summary")).to_contain_text("run 1, the pinned baseline")
