from datetime import UTC, datetime, time, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.schedules.times import as_choices, as_cron, checked_cron, in_words, next_time, times_after


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def coming(cron, after, number):
    return [f"{at:%d %H:%M}" for at in islice(times_after(cron, "Europe/Oslo", utc(after)), number)]


def test_a_time_that_the_clocks_jump_over_comes_once_as_they_land():
    assert coming("30 2 * * *", "2027-03-27 00:00", 3) == ["27 01:30", "28 01:00", "29 00:30"]
    assert coming("0,30 2,3 * * *", "2027-03-28 00:00", 3) == ["28 01:00", "28 01:30", "29 00:00"]


def test_a_time_that_the_clocks_repeat_comes_once():
    assert coming("30 2 * * *", "2027-10-30 12:00", 2) == ["31 00:30", "01 01:30"]
    assert coming("30 2 * * *", "2027-10-31 01:10", 1) == ["01 01:30"]


def test_hourly_is_every_real_hour_through_both_changes():
    assert coming("5 * * * *", "2027-10-31 00:00", 3) == ["31 00:05", "31 01:05", "31 02:05"]
    assert coming("5 * * * *", "2027-03-28 00:00", 3) == ["28 00:05", "28 01:05", "28 02:05"]


CHANGES = [
    ("Europe/Oslo", "2027-03-28"),
    ("Europe/Oslo", "2027-10-31"),
    ("America/New_York", "2027-11-07"),
    ("Australia/Lord_Howe", "2027-04-04"),
    ("Australia/Lord_Howe", "2027-10-03"),
    ("America/Santiago", "2027-09-05"),
]


@given(st.sampled_from(CHANGES), st.integers(0, 4), st.integers(0, 59), st.integers(0, 7200))
def test_a_daily_time_comes_once_a_day_however_late_each_is_fired(change, hour, minute, late):
    zone, day = change
    moment, days = utc(day) - timedelta(days=3), []
    for _ in range(6):
        due = next_time(f"{minute} {hour} * * *", zone, moment)
        days.append(due.astimezone(ZoneInfo(zone)).toordinal())
        moment = due + timedelta(seconds=late)
    assert days == list(range(days[0], days[0] + 6))


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"every": "hourly", "minute": 5}, "Every hour at :05"),
        ({"every": "daily", "at": time(6, 0)}, "Every day at 06:00"),
        ({"every": "weekdays", "at": time(23, 59)}, "Monday to Friday at 23:59"),
        ({"every": "weekly", "at": time(0, 0), "day": "0"}, "Every Sunday at 00:00"),
    ],
)
def test_a_simple_choice_comes_back_as_it_was_made(choices, words):
    assert as_choices(as_cron(choices)).items() >= choices.items()
    assert in_words(as_cron(choices)) == words


@given(st.lists(st.text("0123456789*/,-L#W²٣", min_size=1, max_size=4) | st.just("*"), min_size=4, max_size=6))
def test_cron_is_either_refused_or_can_be_shown(parts):
    try:
        cron = checked_cron(" ".join(parts))
    except ValueError as error:
        assert str(error).endswith(".")
    else:
        assert in_words(cron)
