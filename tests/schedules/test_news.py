import re

import pytest
from django.urls import reverse
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from runs.ending import stop_run
from runs.models import Delivery, Destination, Run, Schedule
from runs.notifications import news
from runs.schedules.firing import fire
from studio.bots.models import Bot
from tests.people.conftest import at_once
from tests.schedules.conftest import make_due, tick
from tests.support.suites import case, suite, turn

STATUSES = {"p": "passed", "f": "failed", "e": "error"}
ERRS, BACK = "has tests that could not be checked", "runs again, but still has failures"
LEFT_OUT = "passes, with tests left out that did not pass before"


def told(runs):
    """A run is a letter for each test's outcome, with "!" if it was cut short. "!" alone could not start."""
    standing, said = news.Standing(), []
    for run in runs:
        tests = {str(n): news.Test(STATUSES[letter], "", "") for n, letter in enumerate(run.rstrip("!"))}
        headline, standing = news.weigh(standing, tests, "Stopped." if "!" in run else "")
        said.append(headline)
    return said


@pytest.mark.parametrize(
    ("runs", "said"),
    [
        ("pp pp", ["", ""]),
        ("fp fp pp pp", ["is failing", "", "has recovered", ""]),
        ("fp ff pf fp", ["is failing", "has new failures", "", "has new failures"]),
        ("pe pe ee pp", [ERRS, "", ERRS, "has recovered"]),
        ("fp ee fp", ["is failing", ERRS, BACK]),
        ("fp pe! pe! pp", ["is failing", "was cut short", "", "has recovered"]),
        ("pf pe! pf", ["is failing", "was cut short", BACK]),
        ("fp pp!", ["is failing", "was cut short"]),
        ("pp fe! fp", ["", "is failing", BACK]),
        ("pf p p", ["is failing", LEFT_OUT, ""]),
        ("pe p", [ERRS, LEFT_OUT]),
        ("fp p", ["is failing", "has recovered"]),
        ("! ! pp", ["could not start", "", "has recovered"]),
    ],
)
def test_only_a_change_is_news(runs, said):
    assert told(runs.split()) == said


@given(st.lists(st.from_regex(r"[pfe]{3}!?|!", fullmatch=True), min_size=1, max_size=8))
def test_only_a_whole_pass_recovers_and_nothing_goes_wrong_in_silence(runs):
    is_trouble_known = False
    for run, headline in zip(runs, told(runs), strict=True):
        assert (headline == "has recovered") == (run == "ppp" and is_trouble_known)
        assert headline or run == "ppp" or is_trouble_known
        is_trouble_known = run != "ppp"


def headlines(webhook):
    return [re.search(r"\*(.+?)\*", received.json["text"])[1] for received in webhook.received]


def test_a_webhook_hears_of_each_new_failure_and_of_the_recovery(webhook, make, come_round):
    make()
    for says in ({}, {"A": "no"}, {"A": "no"}, {"A": "no", "B": "no"}, {}, {}):
        come_round(**says)
    assert headlines(webhook) == ["is failing", "has new failures", "has recovered"]
    text, run = webhook.received[1].json["text"], Run.objects.get(failed=2)
    assert re.findall(r"• `(\w)", text) == ["B"]
    assert f"<http://testserver{run.get_absolute_url()}|" in text


def test_a_data_row_is_named_with_its_values(webhook, make, come_round, load, bot):
    load(suite(bot, case("Cities", turn("{{ city }}", {"exact": "never"}), rows=[{"city": "Lima"}])))
    make()
    come_round()
    assert "• `Cities [1] (Lima): " in webhook.received[0].json["text"]


def test_a_run_that_was_cut_short_does_not_recover(webhook, make, come_round, settings):
    settings.PUBLIC_URL = "https://studio.example"
    make()
    come_round(A="no")
    make_due()
    tick()
    stop_run(Run.objects.first().pk, "Someone cancelled the run.")
    tick()
    assert headlines(webhook) == ["is failing", "was cut short"]
    assert "Someone cancelled" in webhook.received[1].json["text"]
    assert "<https://studio.example/runs/" in webhook.received[1].json["text"]


def test_a_failing_test_that_was_deleted_is_not_called_passing(webhook, make, come_round, saved):
    make()
    come_round(A="no")
    saved.cases.first().discard()
    come_round()
    text = webhook.received[1].json["text"]
    assert ("1 test that had been failing" in text, "Passing again" in text) == (True, False)
    assert headlines(webhook) == ["is failing", LEFT_OUT]


def test_a_failure_on_the_bot_that_it_had_before_does_not_recover_on_the_new_one(
    webhook, make, come_round, work, bot, author, entries
):
    schedule, other = make(), Bot.objects.create(name="Other", settings=Bot.objects.get().settings | {"name": "Other"})
    bot.says = {"A": "no"}
    make_due()
    tick()
    changes = {"bot": other.pk, "destinations": [Destination.objects.get().pk]}
    assert author.post(reverse("edit-schedule", args=[schedule.pk]), entries | changes).status_code == 302
    work()
    tick()
    come_round()
    assert (Run.objects.first().outcome, headlines(webhook)) == ("passed", ["is failing"])


def test_a_run_that_someone_starts_from_the_suite_tells_nobody(webhook, make, saved, bot, author, work):
    make()
    bot.says = {"A": "no"}
    author.post(reverse("run-suite", args=[saved.pk]))
    work()
    tick()
    assert (Run.objects.get().failed, webhook.received) == (1, [])


def test_four_workers_at_once_queue_one_notification(webhook, make, saved):
    schedule = make()
    saved.discard()
    make_due()
    fire(Schedule.objects.get(), timezone.now())
    at_once(*[lambda: news.settle(schedule.pk)] * 4)
    assert Delivery.objects.count() == 1
