"""A process's standing among the others. Its claims and its shares hold until one of them declares it dead."""

import asyncio
import logging
import math
import os
import socket
import time
import uuid
from collections.abc import Awaitable, Callable
from datetime import timedelta

from django.db.models.functions import Now

from runs.models import HEARTBEAT_SECONDS, SILENCE_MEANS_DEAD, Process, Receipt, Share, standing_tokens
from runs.work.database import in_heartbeat_lane
from runs.work.limiter import SharedLimiter

# It stops sending before the others could declare it dead.
LEASE_SECONDS = SILENCE_MEANS_DEAD.total_seconds() - HEARTBEAT_SECONDS
# After an outage everybody has been silent, so each gives the others this long to be heard again.
GRACE_SECONDS = 4 * HEARTBEAT_SECONDS
DEAD_KEPT = timedelta(days=1)
RECEIPTS_KEPT = timedelta(minutes=10)

logger = logging.getLogger(__name__)


def arrive(token: str, is_worker: bool) -> None:
    name = f"{socket.gethostname()}:{os.getpid()}"
    found = {"name": name, "is_worker": is_worker, "seen_at": Now(), "died_at": None}
    Process.objects.update_or_create(token=token, defaults=found)


def _beat(token: str) -> bool:
    """By the database's clock, since the machines' clocks may differ."""
    return bool(Process.objects.filter(pk=token, died_at=None).update(seen_at=Now()))


def bury_the_silent() -> None:
    silent = Process.objects.filter(died_at=None, seen_at__lt=Now() - SILENCE_MEANS_DEAD)
    if names := list(silent.values_list("name", flat=True)):
        silent.update(died_at=Now())
        logger.warning("Taken for dead, after %d s of silence: %s", SILENCE_MEANS_DEAD.seconds, ", ".join(names))


def _bury_if_prompt(heard_at: float) -> None:
    """On a later try, the silence could be the database's own."""
    if time.time() - heard_at < HEARTBEAT_SECONDS:
        bury_the_silent()


def _forget_the_old() -> None:
    Share.objects.exclude(holder__in=standing_tokens()).delete()
    Process.objects.filter(died_at__lt=Now() - DEAD_KEPT).delete()
    Receipt.objects.filter(created_at__lt=Now() - RECEIPTS_KEPT).delete()


def leave(token: str) -> None:
    Process.objects.filter(pk=token).delete()
    _forget_the_old()


class Presence:
    def __init__(
        self,
        *,
        is_worker: bool,
        let_go: Callable[[], Awaitable[None]] = lambda: asyncio.sleep(0),
        on_return: Callable[[], None] = lambda: None,
    ) -> None:
        """If it finds that it was declared dead, it awaits `let_go`, comes back, and calls `on_return`."""
        self.token = uuid.uuid4().hex
        self.limiter = SharedLimiter(self.token)
        self._is_worker = is_worker
        self._let_go, self._on_return = let_go, on_return
        self._keeping: asyncio.Task[None] | None = None

    async def start(self) -> None:
        await in_heartbeat_lane(arrive, self.token, self._is_worker)
        self._keeping = asyncio.create_task(self._keep())

    async def stop(self, patience: float) -> None:
        if self._keeping:
            self._keeping.cancel()
            await asyncio.wait([self._keeping])
        await in_heartbeat_lane(leave, self.token, patience=patience)

    async def _keep(self) -> None:
        while True:
            try:
                async with asyncio.TaskGroup() as group:
                    sharing = group.create_task(self.limiter.keep_shares())
                    await self._beat_until_declared_dead()
                    sharing.cancel()
                logger.warning("This process was silent for so long that it was taken for dead. It joins again.")
                await self._let_go()
                await in_heartbeat_lane(_forget_the_old, patience=math.inf)
                await in_heartbeat_lane(arrive, self.token, self._is_worker, patience=math.inf)
                self._on_return()
            except Exception:
                logger.exception("The heartbeat broke, and is started again.")
                await asyncio.sleep(HEARTBEAT_SECONDS)

    async def _beat_until_declared_dead(self) -> None:
        heard_at = tidied_at = time.time()
        steady_since = -math.inf
        while True:
            began = time.time()
            if not await in_heartbeat_lane(_beat, self.token, patience=math.inf):
                return
            now = time.time()
            self.limiter.extend(LEASE_SECONDS - abs(now - began))
            if now - heard_at > GRACE_SECONDS:
                steady_since = now
            heard_at = now
            if now - steady_since > GRACE_SECONDS:
                await in_heartbeat_lane(_bury_if_prompt, now, patience=math.inf)
            if now - tidied_at > RECEIPTS_KEPT.total_seconds():
                tidied_at = now
                await in_heartbeat_lane(_forget_the_old)
            await asyncio.sleep(HEARTBEAT_SECONDS)
