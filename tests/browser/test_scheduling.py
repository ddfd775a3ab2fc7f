import sqlite3
from contextlib import closing

from aiohttp import web
from playwright.sync_api import expect

from tests.people.conftest import inbox  # noqa: F401
from tests.support.browser import make_first_admin
from tests.support.processes import wait_until


def turn_back(home, table):
    """As if its time had come while the studio was down."""
    with closing(sqlite3.connect(home.data / "turnproof.sqlite3")) as database, database:
        database.execute(f"UPDATE {table} SET next_at = datetime('now', '-8 days')")


def test_a_schedule_catches_up_and_its_notifications_outlive_a_restart(home, browser, serve, inbox, settings):  # noqa: F811
    statuses = iter([200, 503, 200])
    webhook = serve(lambda _: web.Response(status=next(statuses)))
    home.environment["TURNPROOF_EMAIL_URL"] = f"smtp://127.0.0.1:{settings.EMAIL_PORT}"
    page = browser.new_context(timezone_id="Asia/Tokyo").new_page()
    make_first_admin(page, home.serve())

    page.get_by_role("link", name="Notifications").click()
    page.get_by_role("button", name="Add a webhook").click()
    page.get_by_label("Webhook address").fill(f"{webhook.url}/hook")
    page.get_by_label("Name").fill(" ")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("This field is required.")).to_be_visible()
    page.get_by_label("Name").fill("Alerts")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Send a test").click()
    expect(page.get_by_text("✓ Sent")).to_be_visible()
    page.get_by_role("button", name="Add email addresses").click()
    page.get_by_label("Name").fill("Testers")
    page.get_by_label("Email addresses", exact=True).fill("qa@example.com")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved Testers.")).to_be_visible()

    page.goto(home.url)
    page.get_by_role("link", name="Flight support").click()
    page.get_by_text("More", exact=True).click()
    page.get_by_role("link", name="Run on a schedule").click()
    expect(page.get_by_label("Cron expression")).to_be_hidden()
    page.get_by_label("Weekly").check()
    page.get_by_label("Day", exact=True).select_option("Friday")
    expect(page.locator("#times")).to_contain_text("Every Friday at 06:00 (Asia/Tokyo)")
    page.get_by_label("Alerts").check()
    page.get_by_label("Testers").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("It has not run yet.")).to_be_visible()
    expect(page.get_by_text("No scheduler is running")).to_be_hidden()

    home.stop()
    turn_back(home, "runs_schedule")
    page.goto(f"{home.serve().url}/schedules/1/")
    expect(page.get_by_text("The webhook answered 503")).to_be_visible()
    expect(page.get_by_text("Skipped since then:")).to_be_visible()
    expect(page.get_by_text("✓ Sent")).to_be_visible()

    home.stop()
    turn_back(home, "runs_delivery")
    schedulers = [home.start("scheduler") for _ in range(2)]
    page.goto(f"{home.serve('--no-scheduler').url}/schedules/1/")
    expect(page.get_by_text("on attempt 2")).to_be_visible()
    expect(page.locator("#history tbody tr")).to_have_count(1)
    wait_until(lambda: all("is running" in scheduler.output() for scheduler in schedulers))
    page.close()
    home.stop()
    assert [mail["Subject"].endswith("is failing") for mail in inbox] == [True]
    assert ["/runs/1/|" in received.json["text"] for received in webhook.received] == [False, True, True]
    assert not any("Traceback" in log.read_text() for log in home.folder.glob("*.log"))
