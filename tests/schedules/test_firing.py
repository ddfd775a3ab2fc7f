from datetime import UTC, datetime, timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from runs.models import Firing, Run, Schedule
from runs.schedules.firing import fire
from runs.schedules.rounds import has_work
from studio.accounts.models import AuditEntry
from studio.bots.models import Bot
from studio.lib.fields import seal
from studio.suites.models import Tag
from tests.people.conftest import at_once
from tests.schedules.conftest import make_due, tick
from tests.support.pages import words


def test_nothing_starts_before_its_time(make):
    make()
    tick()
    assert (has_work(), Run.objects.count()) == (False, 0)


def test_a_due_schedule_runs_its_tags_with_its_options(make, come_round):
    schedule = make(tags="smoke", reuse="on", max_calls=7, name="Nightly")
    come_round()
    run = Run.objects.get()
    assert (run.outcome, run.total, run.extent, run.started_by_name) == (
        "passed",
        1,
        "Tag: smoke",
        "Schedule “Nightly”",
    )
    assert run.plan["options"] == {"reuse": True, "max_calls": 7, "max_cost": None}
    assert Schedule.objects.get().next_at >= schedule.next_at
    assert AuditEntry.objects.filter(channel="schedule").count() == 1
    assert not has_work()


def test_a_wake_up_that_comes_again_after_the_run_starts_nothing(make, work):
    make()
    make_due()
    seen = Schedule.objects.get()
    tick()
    work()
    tick()
    fire(seen, timezone.now())
    assert (Run.objects.count(), Firing.objects.count()) == (1, 1)


def test_four_workers_at_once_fire_one_time_once(make):
    make()
    make_due()
    seen = Schedule.objects.get()
    at_once(*[lambda: fire(seen, timezone.now())] * 4)
    assert (Run.objects.count(), Firing.objects.count()) == (1, 1)


def test_run_now_and_a_due_time_at_once_start_one_run(make, author, admin):
    schedule = make()
    make_due()
    url = reverse("run-schedule", args=[schedule.pk])
    at_once(tick, lambda: author.post(url), lambda: admin.post(url))
    assert Run.objects.count() == 1


def test_a_time_is_skipped_while_the_last_run_is_going(make, author, work):
    schedule = make()
    for _ in range(2):
        make_due()
        tick()
    going = Run.objects.get()
    assert f"Skipped Run {going.pk} was still going." in words(author.get(schedule.get_absolute_url()))
    assert "is still going" in author.post(reverse("run-schedule", args=[schedule.pk]), follow=True).text
    work()
    make_due()
    tick()
    assert Run.objects.count() == 2


@pytest.mark.parametrize(
    ("down", "skipped"),
    [
        (timedelta(hours=5, minutes=30), "5 more times, up to Mon 7 Jun 2027, 15:00 CEST"),
        (timedelta(900), "over 1,000"),
    ],
)
def test_downtime_is_caught_up_once_and_says_what_was_skipped(make, author, down, skipped):
    schedule, due = make(), datetime(2027, 6, 7, 8, tzinfo=UTC)
    Schedule.objects.update(next_at=due)
    fire(Schedule.objects.get(), due + down)
    assert (Run.objects.count(), Schedule.objects.get().next_at > due + down) == (1, True)
    page = words(author.get(schedule.get_absolute_url()))
    assert "This was due on Mon 7 Jun 2027, 10:00 CEST" in page
    assert f"Skipped since then: {skipped}" in page


def test_a_pause_holds_through_an_edit_and_a_tick_under_way_and_is_not_caught_up(make, author, entries):
    schedule = make()
    make_due(timedelta(days=1))
    seen = Schedule.objects.get()
    author.post(reverse("pause-schedule", args=[schedule.pk]))
    fire(seen, timezone.now())
    author.post(reverse("edit-schedule", args=[schedule.pk]), entries | {"minute": 30})
    assert Schedule.objects.get().next_at is None
    author.post(reverse("resume-schedule", args=[schedule.pk]))
    tick()
    assert (Run.objects.count(), Schedule.objects.get().next_at.minute) == (0, 30)


def test_renaming_a_schedule_does_not_lose_a_time_that_is_due(make, author, entries):
    schedule = make()
    make_due()
    author.post(reverse("edit-schedule", args=[schedule.pk]), entries | {"name": "Other"})
    tick()
    assert Run.objects.get().started_by_name == "Schedule “Other”"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda suite: suite.bot.delete(), "Its bot has been deleted."),
        (lambda suite: suite.discard(), "Its suite has been deleted."),
        (lambda _: Tag.objects.all().delete(), "No test has the tag smoke"),
        (lambda _: Bot.objects.update(sealed_secrets=seal({"a": "b"})[:-8]), "Saved secrets cannot be read"),
        (lambda _: Bot.objects.update(settings={"kind": "no such kind"}), "Turnproof broke while starting it."),
    ],
    ids=["bot", "suite", "tag", "secret", "bug"],
)
def test_one_that_cannot_start_is_shown_and_notified_once(webhook, make, saved, come_round, author, spoil, cause):
    schedule = make(tags="smoke")
    spoil(saved)
    come_round()
    come_round()
    assert not Run.objects.exists()
    assert f"Error Could not start {cause}" in words(author.get(schedule.get_absolute_url()))
    assert "Could not start" in author.get(reverse("schedules")).text
    [notice] = webhook.received
    assert all(part in notice.json["text"] for part in ("could not start", cause, schedule.get_absolute_url()))
