"""How long to keep trying: for one call, and for a provider as a whole."""

import asyncio
import contextlib
import random
import time

from agents.providers.faults import Fault, Remedy

FIRST_WAIT = 0.5
LONGEST_WAIT = 16.0
# Bounds on one call's waits, in seconds: after plain faults, and where the server asks us to wait.
FAULT_BOUND = 7.5
RATE_LIMIT_BOUND = 60.0
CALLS_IN_A_ROW = 8


def _bound(fault: Fault) -> float:
    return RATE_LIMIT_BOUND if fault.remedy is Remedy.WAIT else FAULT_BOUND


class Backoff:
    """One call's waits."""

    def __init__(self) -> None:
        self._waits: dict[Remedy, list[float]] = {}

    def next_wait(self, fault: Fault) -> float | None:
        """Seconds until the next try, or None to give up."""
        waits = self._waits.setdefault(fault.remedy, [])
        left = _bound(fault) - sum(waits)
        if left < max(FIRST_WAIT, fault.retry_after) or (waits and fault.remedy is Remedy.RETRY_ONCE):
            return None
        step = min(FIRST_WAIT * 2 ** len(waits), LONGEST_WAIT, left)
        waits.append(max(step, fault.retry_after))
        # Calls that failed together should not come back together.
        return max(step * random.uniform(0.9, 1.1), fault.retry_after)


class Health:
    """What the calls to one provider have learnt about it."""

    def __init__(self) -> None:
        self.last_straw: Fault | None = None
        self._stopped = asyncio.Event()
        self._resume_at = 0.0
        self._failing: set[Backoff] = set()
        self._failing_since = self._hope_until = 0.0

    def answered(self) -> None:
        self._failing.clear()

    def failed(self, call: Backoff, fault: Fault) -> None:
        now = time.monotonic()
        if not self._failing:
            self._failing_since = self._hope_until = now
        self._failing.add(call)
        self._hope_until = max(self._hope_until, self._failing_since + 0.9 * _bound(fault))
        if fault.remedy is Remedy.WAIT:
            # Otherwise the queue behind this call would spend its tries on the same closed door.
            self._resume_at = max(self._resume_at, now + (fault.retry_after or FIRST_WAIT))

    @property
    def is_hopeless(self) -> bool:
        """Many calls in a row have failed, for about as long as any one of them would wait."""
        return len(self._failing) >= CALLS_IN_A_ROW and time.monotonic() > self._hope_until

    def stop(self, fault: Fault) -> None:
        self.last_straw = self.last_straw or fault
        self._stopped.set()

    @property
    def pause(self) -> float:
        """Seconds for which no call should be sent."""
        return max(0.0, self._resume_at - time.monotonic())

    async def sleep(self, seconds: float) -> None:
        """Ends early if the provider is given up."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._stopped.wait()
