"""Keeps this process within its share of limits that hold across all processes."""

import asyncio
import math
import time
from contextlib import suppress

from runs.work.database import in_limits_lane
from runs.work.shares import Need, book_start, lease
from studio.lib.limits import Limit, Limiter

LOOK_SECONDS = 0.1
KEPT_UNUSED_SECONDS = 2


class SharedLimiter(Limiter):
    def __init__(self, token: str) -> None:
        super().__init__()
        self._token = token
        self._valid_until = (-math.inf, -math.inf)
        self._used_at: dict[str, float] = {}
        self._asked = asyncio.Event()

    def ask_for_share(self, limit: Limit) -> None:
        if limit.key not in self._used_at:
            self._asked.set()

    def is_valid(self) -> bool:
        # One clock can be set back, and the other stands still while the machine sleeps.
        return time.time() < self._valid_until[0] and time.monotonic() < self._valid_until[1]

    def extend(self, seconds: float) -> None:
        self._valid_until = (time.time() + seconds, time.monotonic() + seconds)
        for limit in self.limits.values():
            limit.admit()

    async def book(self, limit: Limit) -> float:
        return await in_limits_lane(book_start, limit.key, limit.spacing, patience=math.inf)

    async def keep_shares(self) -> None:
        try:
            while True:
                self._asked.clear()
                has_shrunk = await self._renew()
                if not has_shrunk:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(LOOK_SECONDS if self._used_at else None):
                            await self._asked.wait()
        finally:
            for limit in self.limits.values():
                limit.share = 0

    async def _renew(self) -> bool:
        """Says whether a share shrank, which the others are waiting to read."""
        needs, given_up, now = {}, [], time.monotonic()
        for key, limit in self.limits.items():
            wanted, limit.peak = max(limit.peak, limit.demand), 0
            if wanted:
                self._used_at[key] = now
            if key in self._used_at and now - self._used_at[key] > KEPT_UNUSED_SECONDS:
                del self._used_at[key]
                limit.share = 0
                given_up.append(key)
            elif key in self._used_at:
                held, urgent = max(limit.share, limit.in_flight), len(limit.waiting[True])
                needs[key] = Need(limit.size, held, min(wanted, limit.size), min(urgent, limit.size))
        if not needs and not given_up:
            return False
        has_shrunk = False
        for key, share in (await in_limits_lane(lease, self._token, needs, given_up, patience=math.inf)).items():
            limit = self.limits[key]
            has_shrunk |= share < limit.share
            limit.share = min(share, limit.size)
            limit.admit()
        return has_shrunk
