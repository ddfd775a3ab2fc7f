"""Limits on requests in flight, shared by every run in this process."""

import asyncio
from collections import defaultdict, deque


class _Limit:
    def __init__(self) -> None:
        self.size = 1
        self.in_flight = 0
        self.waiting: dict[bool, deque[asyncio.Future[None]]] = {True: deque(), False: deque()}

    def admit(self) -> None:
        for queue in self.waiting.values():
            while queue and self.in_flight < self.size:
                waiter = queue.popleft()
                if not waiter.done():
                    self.in_flight += 1
                    waiter.set_result(None)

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
        if limit.in_flight < limit.size:
            limit.in_flight += 1
            return
        waiter = asyncio.get_running_loop().create_future()
        limit.waiting[self._urgent].append(waiter)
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

    def gate(self, key: str, size: int, *, urgent: bool = False) -> Gate:
        """The newest `size` given for a key holds for all its gates."""
        limit = self._limits[key]
        limit.size = size
        limit.admit()
        return Gate(limit, urgent)
