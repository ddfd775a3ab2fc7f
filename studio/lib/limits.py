"""Limits on requests in flight and requests per minute, shared by every run in this process."""

import asyncio
import time
from collections import deque


class Limit:
    def __init__(self, key: str, limiter: "Limiter") -> None:
        self.key = key
        self.limiter = limiter
        self.size = 1
        # The part of the size that this process may use.
        self.share = 0
        self.in_flight = 0
        self.waiting: dict[bool, deque[asyncio.Future[None]]] = {True: deque(), False: deque()}
        # The most requests that were in flight or waiting at once, since somebody last reset it.
        self.peak = 0
        # Requests are spaced evenly, which keeps within a rate however the server counts its minute.
        self.spacing = 0.0
        self.next_start = 0.0
        self.turnstile: Limit | None = None

    @property
    def demand(self) -> int:
        return self.in_flight + len(self.waiting[True]) + len(self.waiting[False])

    def take(self) -> bool:
        if self.in_flight >= self.share or not self.limiter.is_valid():
            return False
        self.in_flight += 1
        return True

    def admit(self) -> None:
        for queue in self.waiting.values():
            while queue:
                if queue[0].done():
                    queue.popleft()
                elif self.take():
                    queue.popleft().set_result(None)
                else:
                    return

    def release(self) -> None:
        self.in_flight -= 1
        self.admit()


class Gate:
    """`async with gate:` around one request. Urgent gates go ahead of the others on the same limit."""

    def __init__(self, limit: Limit, urgent: bool) -> None:
        self._limit = limit
        self._urgent = urgent

    async def __aenter__(self) -> None:
        limit = self._limit
        limit.peak = max(limit.peak, limit.demand + 1)
        if any(limit.waiting.values()) or not limit.take():
            await self._queue()
        if limit.spacing and limit.turnstile:
            try:
                # One booking at a time, so that an urgent request is not booked behind all that wait.
                async with Gate(limit.turnstile, self._urgent):
                    await asyncio.sleep(await limit.limiter.book(limit))
            except BaseException:
                limit.release()
                raise
        if not limit.limiter.is_valid():
            # The process was frozen after its turn had come.
            limit.release()
            await self.__aenter__()

    async def _queue(self) -> None:
        limit = self._limit
        waiter = asyncio.get_running_loop().create_future()
        limit.waiting[self._urgent].append(waiter)
        limit.admit()
        if not limit.share:
            limit.limiter.ask_for_share(limit)
        try:
            await waiter
        except asyncio.CancelledError:
            if not waiter.cancelled():
                limit.release()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._limit.release()


class Limiter:
    """Has each limit to itself. One that shares them with other processes overrides the last three methods."""

    def __init__(self) -> None:
        self.limits: dict[str, Limit] = {}

    def gate(self, key: str, size: int, *, per_minute: int | None = None, urgent: bool = False) -> Gate:
        """The newest `size` and rate given for a key hold for all its gates."""
        limit = self.limits.setdefault(key, Limit(key, self))
        limit.size, limit.share = size, min(limit.share, size)
        limit.spacing = 60 / per_minute if per_minute else 0.0
        limit.turnstile = limit.turnstile or Limit(key, Limiter())
        return Gate(limit, urgent)

    def ask_for_share(self, limit: Limit) -> None:
        limit.share = limit.size
        limit.admit()

    def is_valid(self) -> bool:
        """Whether its shares can still be relied on."""
        return True

    async def book(self, limit: Limit) -> float:
        """Takes the next free start, and gives the seconds until it."""
        now = time.monotonic()
        start = max(now, limit.next_start)
        limit.next_start = start + limit.spacing
        return start - now
