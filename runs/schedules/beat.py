"""The scheduler: Celery beat with one entry, which wakes a worker when the database says that something is due."""

import logging
from typing import Any

from celery.beat import Scheduler, Service
from django.db import connection
from django.db.models.functions import Now

from runs.models import HEARTBEAT_SECONDS, SchedulerBeat, a_worker_is_alive
from runs.schedules.rounds import has_work
from runs.waking import wake
from studio.celery import app

logger = logging.getLogger(__name__)


class _Clock(Scheduler):
    # Beat's own would end the scheduler if the broker were down at the start. `wake` connects by itself.
    producer = None  # type: ignore[assignment]

    def setup_schedule(self) -> None:
        self.add(name="schedules", task="keep_schedules", schedule=HEARTBEAT_SECONDS)

    def apply_entry(self, entry: Any, producer: Any = None) -> None:
        try:
            _be_seen()
            # With no worker, wake-ups would only pile up.
            if has_work() and a_worker_is_alive():
                wake(entry.task)
        except Exception:
            logger.exception("The scheduler's tick broke, and will be made again.")
            connection.close()


def _be_seen() -> None:
    """By the database's clock, since the machines' clocks may differ."""
    beat = SchedulerBeat(pk=1, seen_at=Now())
    SchedulerBeat.objects.bulk_create([beat], update_conflicts=True, update_fields=["seen_at"], unique_fields=["id"])


def keep_time() -> None:
    """Until the process ends. It holds no state, so it can be stopped at any moment."""
    _be_seen()
    Service(app, max_interval=HEARTBEAT_SECONDS, scheduler_cls=_Clock).start()
