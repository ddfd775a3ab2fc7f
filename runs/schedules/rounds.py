"""What a worker does when the scheduler wakes it. Each step is safe to repeat, and to do in several workers at once."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from django.db import connection
from django.utils import timezone

from runs.models import a_scheduler_is_alive
from runs.notifications.delivering import deliver, due_deliveries
from runs.notifications.news import ended_firings, settle
from runs.schedules.firing import due_schedules, fire
from runs.work.database import in_database

UNPROMPTED_SECONDS = 10

logger = logging.getLogger(__name__)
# Apart from Celery's threads and from each other, so that a slow mail server holds up no run.
_rounds, _senders = ThreadPoolExecutor(1, "schedules"), ThreadPoolExecutor(4, "notifications")


def has_work() -> bool:
    now = timezone.now()
    return any(rows.exists() for rows in (due_schedules(now), ended_firings(), due_deliveries(now)))


def _alone(work: Callable[..., None], *args: Any) -> None:
    """One schedule's trouble must not keep the others waiting."""
    try:
        work(*args)
    except Exception:
        logger.exception("A step of keeping the schedules broke, and will be made again.")
    finally:
        connection.close()


def _make_round(sending: list[Future[None]]) -> None:
    for schedule in due_schedules(now := timezone.now()):
        _alone(fire, schedule, now)
    for schedule_id in set(ended_firings().values_list("schedule", flat=True)):
        _alone(settle, schedule_id)
    sending += [_senders.submit(_alone, deliver, delivery) for delivery in due_deliveries(timezone.now())]


def begin_round() -> Callable[[], None]:
    """Returns at once, with a function that waits for the round's end."""
    sending: list[Future[None]] = []
    begun = _rounds.submit(_alone, _make_round, sending)

    def wait() -> None:
        begun.result()
        for future in sending:
            future.result()

    return wait


async def look_unprompted() -> None:
    """A broker that is down brings no wake-up, and must only delay the schedules. With no scheduler, they rest."""
    while True:
        await asyncio.sleep(UNPROMPTED_SECONDS)
        try:
            if await in_database(lambda: a_scheduler_is_alive() and has_work()):
                begin_round()
        except Exception:
            logger.exception("Looking for schedules broke, and will be tried again.")
