"""The ORM blocks, so the event loop hands it to threads."""

import asyncio
import logging
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import InterfaceError, InternalError, OperationalError, connection, transaction

from runs.models import Receipt, Run

T = TypeVar("T")
PATIENCE_SECONDS = 120
# A process that is frozen in mid-transaction must not keep a run locked against the others.
LONGEST_SILENCE_MS = 10_000
OUTAGES = (OperationalError, InterfaceError, InternalError)

logger = logging.getLogger(__name__)


def _call(work: Callable[..., T], *args: Any) -> T:
    try:
        if connection.connection is None and connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                for setting in ("idle_in_transaction_session_timeout", "tcp_user_timeout"):
                    cursor.execute(f"SET {setting} = {LONGEST_SILENCE_MS}")
        return work(*args)
    except OUTAGES:
        connection.close()
        raise


class Lane:
    """A thread with its own connection. What must not wait behind a locked run has a lane to itself."""

    def __init__(self, name: str) -> None:
        self._thread = ThreadPoolExecutor(1, name)

    async def __call__(self, work: Callable[..., T], *args: Any, patience: float = PATIENCE_SECONDS) -> T:
        """Waits out a database that is busy or restarting, so `work` must do no harm if it is done twice."""
        loop = asyncio.get_running_loop()
        give_up_at = loop.time() + patience
        while True:
            try:
                return await loop.run_in_executor(self._thread, _call, work, *args)
            except OUTAGES as error:
                if loop.time() > give_up_at:
                    raise
                logger.warning("The database did not answer, so it is asked again: %s", error)
                await asyncio.sleep(1)


LANES = in_database, in_urgent_lane, in_heartbeat_lane, in_limits_lane = [
    Lane(name) for name in ("database", "urgent", "heartbeat", "limits")
]


def lane_of(run: Run) -> Lane:
    """A test that somebody is waiting for must not wait behind a big run's claims and writes."""
    return in_urgent_lane if run.is_urgent else in_database


async def once_in_database(work: Callable[..., T], *args: Any, lane: Lane = in_database) -> T:
    """As one transaction, which is not repeated if it went through and only the server's answer was lost."""
    receipt = uuid.uuid4()
    answers: list[T] = []

    @transaction.atomic
    def attempt() -> T:
        # With no answer yet, no earlier try can have gone through.
        if Receipt.objects.get_or_create(pk=receipt)[1] if answers else Receipt.objects.create(pk=receipt):
            answers.append(work(*args))
        return answers[-1]

    return await lane(attempt)
