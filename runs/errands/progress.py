"""How a long errand shows how far it is, and learns that it should stop."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from django.utils import timezone

from runs.models import RUNNING, Errand
from runs.work.database import in_database
from runs.work.verdict_store import StoredVerdicts

T = TypeVar("T")
REPORT_SECONDS = 0.25


@dataclass
class Progress:
    errand_id: int
    verdicts: StoredVerdicts
    done: int = 0

    def _report(self, steps: int) -> bool:
        """Says whether to go on."""
        errand = Errand.objects.filter(pk=self.errand_id, status=RUNNING, is_stopping=False)
        return bool(errand.update(steps_done=self.done, steps=steps, active_at=timezone.now()))

    async def work_through(self, steps: Sequence[T], take: Callable[[T], Awaitable[bool]], *, at_once: int) -> None:
        """Takes the steps in order, until one answers False or the errand is stopped."""
        waiting = iter(steps)

        async def work() -> None:
            for step in waiting:
                if not await take(step):
                    return
                self.done += 1

        workers = [asyncio.create_task(work()) for _ in range(at_once)]
        try:
            while await in_database(self._report, len(steps)):
                finished, going = await asyncio.wait(workers, timeout=REPORT_SECONDS)
                # What has been paid for is kept, even if the worker dies.
                await self.verdicts.flush()
                for worker in finished:
                    worker.result()
                if not going:
                    break
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.wait(workers)
