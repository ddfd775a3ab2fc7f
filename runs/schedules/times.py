"""When a cron expression comes round in a time zone, and the simple forms of one."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, time
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

DAYS = {
    "1": "Monday",
    "2": "Tuesday",
    "3": "Wednesday",
    "4": "Thursday",
    "5": "Friday",
    "6": "Saturday",
    "0": "Sunday",
}
# Each simple form as cron, and in words.
_SIMPLE = {
    "hourly": ("{minute} * * * *", "Every hour at :{minute:02}"),
    "daily": ("{at.minute} {at.hour} * * *", "Every day at {at:%H:%M}"),
    "weekdays": ("{at.minute} {at.hour} * * 1-5", "Monday to Friday at {at:%H:%M}"),
    "weekly": ("{at.minute} {at.hour} * * {day}", "Every {day_name} at {at:%H:%M}"),
}
_MAYBE_SIMPLE = re.compile(r"(\d+) (\d+|\*) \* \* (\*|1-5|[0-6])")


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"Factory", "localtime"})


def times_after(cron: str, zone: str, moment: datetime) -> Iterator[datetime]:
    """In UTC. A fixed time that the clocks jump over comes as they land, and one that they repeat comes once."""
    for local in CronSim(cron, moment.astimezone(ZoneInfo(zone))):
        # From within a repeated hour, cronsim offers times of its first round, which are past.
        if (found := local.astimezone(UTC)) > moment:
            yield (moment := found)


def next_time(cron: str, zone: str, moment: datetime) -> datetime:
    return next(times_after(cron, zone, moment))


def checked_cron(text: str) -> str:
    """Raises ValueError."""
    cron = " ".join(text.split())
    if len(cron.split()) != 5:
        raise ValueError("It needs five parts: minute, hour, day of the month, month and day of the week.")
    try:
        next_time(cron, "UTC", datetime.now(UTC))
    except CronSimError as error:
        raise ValueError(f"{error}.") from None
    except StopIteration:
        raise ValueError("That time never comes.") from None
    return cron


def as_cron(choices: dict[str, Any]) -> str:
    return _SIMPLE[choices["every"]][0].format(**choices) if choices["every"] in _SIMPLE else str(choices["cron"])


def as_choices(cron: str) -> dict[str, Any]:
    """What the form shows for it."""
    if found := _MAYBE_SIMPLE.fullmatch(cron):
        minute, hour, day = found.groups()
        if hour != "*":
            every = {"*": "daily", "1-5": "weekdays"}.get(day, "weekly")
            return {"every": every, "at": time(int(hour), int(minute)), "day": day if day in DAYS else "1"}
        if day == "*":
            return {"every": "hourly", "minute": int(minute)}
    return {"every": "cron"}


def in_words(cron: str) -> str:
    choices = as_choices(cron)
    if choices["every"] not in _SIMPLE:
        return CronSim(cron, datetime.now(UTC)).explain()
    return _SIMPLE[choices["every"]][1].format(**choices, day_name=DAYS.get(choices.get("day", "")))


def local(moment: datetime, zone: str) -> str:
    there = moment.astimezone(ZoneInfo(zone))
    return f"{there:%a} {there.day} {there:%b %Y, %H:%M %Z}"
