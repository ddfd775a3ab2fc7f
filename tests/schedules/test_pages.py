import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from runs.models import Run, Schedule, SchedulerBeat
from tests.support.pages import words


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"every": "cron", "cron": "* * * * * *"}, "It needs five parts"),
        ({"every": "cron", "cron": "61 * * * *"}, "Bad minute."),
        ({"every": "cron", "cron": "0 0 30 2 *"}, "Bad day-of-month."),
        ({"every": "daily", "at": "25:00"}, "Enter a valid time."),
        ({"time_zone": "../../passwd"}, "There is no such time zone."),
        ({"tags": "smoke, smoek"}, "No test has the tag smoek"),
        ({"max_calls": "-1"}, "greater than or equal to 0"),
        ({"bot": ""}, "This field is required."),
    ],
)
def test_a_bad_entry_is_refused_and_what_was_typed_is_kept(author, entries, changes, fault):
    answer = author.post(reverse("new-schedule"), entries | changes | {"name": "Typed"})
    assert (answer.status_code, fault in answer.text, 'value="Typed"' in answer.text) == (422, True, True)


def test_the_fields_of_other_choices_are_ignored_and_a_city_names_its_zone(make):
    schedule = make(every="weekly", day="2", at="07:15", cron="nonsense", minute="99", time_zone="new york")
    assert (schedule.cron, schedule.time_zone, schedule.name) == ("15 7 * * 2", "America/New_York", "Suite on Bot")


def test_the_next_times_are_shown_in_the_zone(author):
    timing = {"every": "weekly", "day": "1", "at": "09:30", "time_zone": "Asia/Tokyo"}
    shown = words(author.get(reverse("next-times"), timing))
    assert (shown.count("Mon "), shown.count("09:30 JST")) == (5, 5)


def test_the_pages_say_when_no_scheduler_is_running(make, author):
    for url in (reverse("schedules"), make().get_absolute_url()):
        SchedulerBeat.objects.all().delete()
        assert "No scheduler is running" in author.get(url).text
        SchedulerBeat.objects.create(seen_at=timezone.now())
        assert "No scheduler is running" not in author.get(url).text


def test_a_deleted_bot_is_shown_before_the_time_comes(make, saved, author):
    schedule = make()
    saved.bot.delete()
    for url in (reverse("schedules"), schedule.get_absolute_url()):
        assert "Its bot has been deleted." in author.get(url).text


def test_deleting_a_schedule_keeps_its_runs(make, come_round, author):
    schedule = make()
    come_round()
    author.post(reverse("delete-schedule", args=[schedule.pk]))
    assert (Schedule.objects.count(), Run.objects.count()) == (0, 1)


def test_more_schedules_and_history_take_no_more_queries(webhook, make, come_round, admin):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            for url in (reverse("schedules"), reverse("destinations"), first.get_absolute_url()):
                admin.get(url)
        return len(captured)

    first = make()
    come_round(A="no")
    queries()  # shows the toasts, which takes queries of its own
    few = queries()
    make()
    come_round(B="no")
    come_round(C="no")
    assert queries() == few
