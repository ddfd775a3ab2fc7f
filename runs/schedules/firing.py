"""Starts the runs that are due. Any number of workers may try at once."""

import logging
from datetime import datetime, timedelta
from itertools import islice, takewhile

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, QuerySet

from runs.choosing import Wishes, gather, tagged
from runs.engine.plan import Options
from runs.models import Firing, Run, Schedule
from runs.planning import CannotStartError
from runs.schedules.times import local, next_time, times_after
from runs.starting import hand_over
from studio.accounts.audit import Actor, Channel, acting_as
from studio.lib.fields import UnreadableSecretError
from studio.lib.text import count

LATE = timedelta(minutes=2)
MOST_COUNTED = 1000

logger = logging.getLogger(__name__)


def due_schedules(now: datetime) -> QuerySet[Schedule]:
    return Schedule.objects.filter(next_at__lte=now).defer("standing").order_by("next_at")


def lock(schedule_id: int) -> bool:
    """Takes the schedule's row for this transaction, if it is still there."""
    return bool(Schedule.objects.filter(pk=schedule_id).update(next_at=F("next_at")))


def whats_gone(schedule: Schedule) -> str:
    if schedule.suite is None or schedule.suite.deleted_at:
        return "Its suite has been deleted."
    return "" if schedule.bot_id else "Its bot has been deleted."


def obstacle(schedule: Schedule) -> str:
    """What would keep it from starting, as far as can be told without trying."""
    return whats_gone(schedule) or (tagged(schedule.suite, schedule.tags)[1].lack if schedule.suite else "")


def going_run(schedule: Schedule) -> int | None:
    going = schedule.firings.filter(is_open=True, run__isnull=False, run__finished_at=None)
    return going.values_list("run", flat=True).first()


@transaction.atomic
def _start(schedule: Schedule) -> Run:
    if cause := obstacle(schedule):
        raise CannotStartError(cause)
    assert schedule.suite
    wishes = Wishes(Options(**schedule.options))
    run, plan, tests = gather(schedule.suite, *tagged(schedule.suite, schedule.tags), schedule.bot, wishes)
    run.started_by_name = f"Schedule “{schedule.name[:180]}”"
    return hand_over(run, plan, tests, None)


def _fire(schedule: Schedule, due_at: datetime | None, note: str) -> Firing:
    firing = Firing(schedule=schedule, due_at=due_at, note=note, status=Firing.Status.ERROR, is_open=True)
    if going := going_run(schedule):
        firing.status, firing.is_open, firing.cause = Firing.Status.SKIPPED, False, f"Run {going} was still going."
    else:
        try:
            firing.run, firing.status = _start(schedule), Firing.Status.STARTED
        except (CannotStartError, UnreadableSecretError) as error:
            firing.cause = str(error)
        except (OperationalError, InterfaceError):
            # Nothing is kept, so the time is still due at the next tick.
            raise
        except Exception:
            logger.exception("Schedule %s could not start.", schedule.pk)
            firing.cause = "Turnproof broke while starting it. The worker's log says why."
    firing.save()
    return firing


def _missed(schedule: Schedule, due_at: datetime, now: datetime) -> str:
    zone = schedule.time_zone
    missed = list(islice(takewhile(now.__ge__, times_after(schedule.cron, zone, due_at)), MOST_COUNTED + 1))
    if not missed and now - due_at < LATE:
        return ""
    late = f"This was due on {local(due_at, zone)}, when no scheduler or no worker was running."
    if len(missed) > MOST_COUNTED:
        return f"{late} Skipped since then: over {MOST_COUNTED:,} more times."
    if missed:
        return f"{late} Skipped since then: {count(len(missed), 'more time')}, up to {local(missed[-1], zone)}."
    return late


@transaction.atomic
def fire(seen: Schedule, now: datetime) -> None:
    """Fires the time that `seen` was waiting for, unless it has been fired, paused or changed since it was read."""
    assert seen.next_at
    unchanged = Schedule.objects.filter(pk=seen.pk, next_at=seen.next_at, cron=seen.cron, time_zone=seen.time_zone)
    if unchanged.update(next_at=next_time(seen.cron, seen.time_zone, now)):
        schedule = Schedule.objects.get(pk=seen.pk)
        # A machine whose clock is behind could have set it to a time that was fired already.
        if not schedule.firings.filter(due_at=seen.next_at).exists():
            with acting_as(Actor(Channel.SCHEDULE, name=f"The schedule “{schedule.name[:180]}”")):
                _fire(schedule, seen.next_at, _missed(schedule, seen.next_at, now))


@transaction.atomic
def run_now(schedule: Schedule, person: str) -> Firing:
    """Raises CannotStartError if it would overlap."""
    if not lock(schedule.pk):
        raise CannotStartError("This schedule has been deleted.")
    if going := going_run(schedule):
        raise CannotStartError(f"Run {going} of this schedule is still going.")
    return _fire(schedule, None, f"{person} chose Run now.")
