"""Schedules and `turnproof run --server` on PostgreSQL and Redis, with the broker up and down."""

import re

import psycopg
import pytest

from tests.faults.site import Team
from tests.support.processes import wait_until
from tests.support.suites import case, suite, turn


@pytest.fixture
def team(tmp_path):
    site = Team(tmp_path, workers=2)
    yield site
    site.stop()


@pytest.mark.timeout(400)
def test_schedules_and_remote_runs_go_on_through_an_outage_of_the_broker(team, serve):
    says = {"replies": ["no"]}
    bot, webhook = serve(lambda _: says), serve(lambda _: {})
    team.start(suite(bot, case("T", turn("Hi", {"exact": "yes"}))))
    home, token = team.home, team.home.admin_token()
    home.start("scheduler")
    team.studio.open("/notifications/new/?kind=webhook", name="Alerts", url=f"{webhook.url}/hook")
    [(suite_id, bot_id)] = team.rows("SELECT id, bot_id FROM suites_suite WHERE name = 'Suite'")
    timing = {"every": "cron", "cron": "0 0 29 2 *", "time_zone": "UTC"}
    team.studio.open("/schedules/new/", suite=suite_id, bot=bot_id, destinations=1, **timing)

    def come_round():
        heard = len(webhook.received)
        with psycopg.connect(team.postgres.url()) as database:
            database.execute("UPDATE runs_schedule SET next_at = now() - interval '1 second'")
        return re.search(r"\*(.+?)\*", wait_until(lambda: webhook.received[heard:], 90)[0].json["text"])[1]

    def run_there():
        return home.command("run", "Suite", "--server", home.url, TURNPROOF_TOKEN=token).returncode

    assert (come_round(), run_there()) == ("is failing", 1)
    team.redis.stop()
    says["replies"] = ["yes"]
    assert (run_there(), come_round()) == (0, "has recovered")
    team.redis.start()
    says["replies"] = ["no"]
    assert (come_round(), run_there()) == ("is failing", 1)
    assert (len(bot.received), len(webhook.received)) == (6, 3)
