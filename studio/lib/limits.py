"""Limits on requests in flight and requests per minute, shared by every run in this process."""

import asyncio
import math
import time
from collections import defaultdict, deque


class _Limit:
    def __init__(self) -> None:
        self.size = 1
        self.in_flight = 0
        self.waiting: dict[bool, deque[asyncio.Future[None]]] = {True: deque(), False: deque()}
        # Requests are spaced evenly, which keeps within a rate however the server counts its minute.
        self.spacing = 0.0
        self._last_start = -math.inf
        self._alarm: asyncio.TimerHandle | None = None

    @property
    def _pause(self) -> float:
        return self._last_start + self.spacing - time.monotonic()

    def take(self) -> bool:
        if self.in_flight >= self.size or self._pause > 0:
            return False
        self.in_flight += 1
        self._last_start = time.monotonic()
        return True

    def admit(self) -> None:
        if self._alarm:
            self._alarm.cancel()
            self._alarm = None
        for queue in self.waiting.values():
            while queue:
                if queue[0].done():
                    queue.popleft()
                elif self.take():
                    queue.popleft().set_result(None)
                else:
                    if self.in_flight < self.size:
                        self._alarm = queue[0].get_loop().call_later(self._pause, self.admit)
                    return

    def release(self) -> None:
        self.in_flight -= 1
        self.admit()


class Gate:
    """`async with gate:` around one request. Urgent gates go ahead of the others on the same limit."""

    def __init__(self, limit: _Limit, urgent: bool) -> None:
        self._limit = limit
        self._urgent = urgent

    async def __aenter__(self) -> None:
        limit = self._limit
        if not any(limit.waiting.values()) and limit.take():
            return
        waiter = asyncio.get_running_loop().create_future()
        limit.waiting[self._urgent].append(waiter)
        limit.admit()
        try:
            await waiter
        except asyncio.CancelledError:
            if not waiter.cancelled():
                limit.release()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._limit.release()


class Limiter:
    def __init__(self) -> None:
        self._limits: defaultdict[str, _Limit] = defaultdict(_Limit)

    def gate(self, key: str, size: int, *, per_minute: int | None = None, urgent: bool = False) -> Gate:
        """The newest `size` and rate given for a key hold for all its gates."""
        limit = self._limits[key]
        limit.size, limit.spacing = size, 60 / per_minute if per_minute else 0.0
        limit.admit()
        return Gate(limit, urgent)
