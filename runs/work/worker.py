"""The worker's side of things. Celery only wakes it; the work goes on in the process's event loop."""

import asyncio
import logging
import uuid
from collections.abc import AsyncIterator, Callable, Coroutine
from functools import partial
from typing import Any

from runs.ending import stop_run
from runs.engine.plan import Credentials, Plan
from runs.engine.records import Job
from runs.errands.doing import do_errand
from runs.models import HEARTBEAT_SECONDS, Run
from runs.work import claims
from runs.work.database import in_database
from runs.work.playing import play_run
from studio.lib.fields import UnreadableSecretError, unseal
from studio.lib.limits import Limiter

logger = logging.getLogger(__name__)


class Worker:
    def __init__(self) -> None:
        self.token = uuid.uuid4().hex
        self._limiter = Limiter()
        self._tasks: dict[tuple[str, int], asyncio.Task[None]] = {}

    async def start(self) -> None:
        await in_database(claims.beat, self.token, True)
        self._begin("rounds", 0, self._make_rounds)

    async def stop(self) -> None:
        """Leaves at once. The next worker starts the unfinished tests again."""
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await in_database(claims.leave, self.token)

    async def play_run(self, run_id: int) -> None:
        self._begin("run", run_id, partial(self._play, run_id))

    async def do_errand(self, errand_id: int) -> None:
        self._begin("errand", errand_id, partial(do_errand, errand_id, self.token, self._limiter))

    def _begin(self, kind: str, pk: int, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        if (kind, pk) not in self._tasks:
            self._tasks[kind, pk] = asyncio.create_task(work())
            self._tasks[kind, pk].add_done_callback(lambda _: self._tasks.pop((kind, pk)))

    async def _make_rounds(self) -> None:
        while True:
            try:
                await in_database(claims.beat, self.token, True)
                await in_database(claims.recover)
                runs, errands = await in_database(claims.waiting_work)
                for errand_id in errands:
                    await self.do_errand(errand_id)
                for run_id in runs:
                    await self.play_run(run_id)
            except Exception:
                logger.exception("The worker's round broke, and will be made again.")
            await asyncio.sleep(HEARTBEAT_SECONDS)

    async def _play(self, run_id: int) -> None:
        run = await in_database(Run.objects.filter(pk=run_id, finished_at=None, owner="").first)
        if run is None:
            return
        credentials = Credentials()
        try:
            credentials = Credentials(**unseal(run.sealed_secrets))
            plan = Plan.from_data(run.plan, credentials)
            await play_run(run, plan, partial(self._claimed_jobs, run_id), self.token, self._limiter)
        except UnreadableSecretError as error:
            await in_database(stop_run, run_id, str(error))
        except Exception as error:
            credentials.masker().log(error)
            await in_database(stop_run, run_id, "Turnproof broke while playing it. The worker's log says why.")

    async def _claimed_jobs(self, run_id: int, batch: int) -> AsyncIterator[Job]:
        while jobs := await in_database(claims.claim, run_id, self.token, batch):
            for job in jobs:
                yield job
