"""A process has one event loop, on a thread of its own. Views, tasks and commands hand it work."""

import asyncio
import threading
import time
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")
TICK_SECONDS = 0.2
FROZEN_AFTER_SECONDS = 0.5


class _Loop(asyncio.SelectorEventLoop):
    """Its clock stands still while the process is frozen, or on waking it would time out answers that have come."""

    def __init__(self) -> None:
        self.frozen = 0.0
        self._looked_at = time.monotonic()
        super().__init__()
        self._tick()

    def _tick(self) -> None:
        self.call_later(TICK_SECONDS, self._tick)

    def time(self) -> float:
        now = time.monotonic()
        if now - self._looked_at > FROZEN_AFTER_SECONDS:
            self.frozen += now - self._looked_at
        self._looked_at = now
        return now - self.frozen


_loop: _Loop | None = None
_starting = threading.Lock()


def frozen_seconds() -> float:
    """For how long, in all, the running loop could not look at its sockets."""
    return time.monotonic() - asyncio.get_running_loop().time()


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    global _loop
    with _starting:
        if _loop is None:
            _loop = _Loop()
            threading.Thread(target=_loop.run_forever, name="event-loop", daemon=True).start()
    return asyncio.run_coroutine_threadsafe(work, _loop)


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    return submit(work).result()
