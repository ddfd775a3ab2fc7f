"""The worker's side of things. Celery only wakes it; the work goes on in the process's event loop."""

import asyncio
import itertools
import logging
import math
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any

from django.conf import settings

from runs.ending import stop_run
from runs.engine.plan import Credentials, Plan
from runs.engine.player import width_of
from runs.engine.records import Job
from runs.errands.doing import do_errand
from runs.models import Run
from runs.work import claims
from runs.work.database import OUTAGES, in_database, in_urgent_lane, lane_of, once_in_database
from runs.work.jobs import jobs_for
from runs.work.playing import play_run
from runs.work.presence import Presence
from studio.lib.fields import UnreadableSecretError, unseal

LOOK_SECONDS = 0.5
LOOKS_A_RECOVERY = 4
LEAVING_SECONDS = 3
CLAIM_SECONDS = 0.25
MOST_CLAIMED = 200

logger = logging.getLogger(__name__)


class Worker:
    def __init__(self) -> None:
        self._presence = Presence(is_worker=True, let_go=self._let_go, on_return=self._take_work)
        self.token, self.limiter = self._presence.token, self._presence.limiter
        self._capacity = asyncio.Semaphore(settings.WORKER_CAPACITY)
        self._tasks: dict[tuple[str, int], asyncio.Task[None]] = {}
        self._is_taking_work = False

    async def start(self) -> None:
        await self._presence.start()
        logger.info("The worker is ready.", extra={"worker": self.token})
        self._take_work()

    async def stop(self) -> None:
        """Leaves at once. The next worker starts the unfinished tests again."""
        with suppress(TimeoutError, *OUTAGES):
            async with asyncio.timeout(LEAVING_SECONDS):
                await self._drop_work()
        with suppress(*OUTAGES):
            await self._presence.stop(patience=0)

    async def play_run(self, run_id: int) -> None:
        self._begin("run", run_id, partial(self._play, run_id))

    async def do_errand(self, errand_id: int) -> None:
        self._begin("errand", errand_id, partial(do_errand, errand_id, self.token, self.limiter))

    def _begin(self, kind: str, pk: int, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        if self._is_taking_work and (kind, pk) not in self._tasks:
            self._tasks[kind, pk] = asyncio.create_task(work())
            self._tasks[kind, pk].add_done_callback(lambda _: self._tasks.pop((kind, pk)))

    def _take_work(self) -> None:
        self._is_taking_work = True
        self._begin("rounds", 0, self._make_rounds)

    async def _drop_work(self) -> None:
        self._is_taking_work = False
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _let_go(self) -> None:
        """Its tests are other workers' by now, or are about to be."""
        await self._drop_work()
        # In each lane, after any claim that was still under way there.
        for lane in (in_database, in_urgent_lane):
            await lane(claims.recover, patience=math.inf)

    async def _make_rounds(self) -> None:
        for look in itertools.count():
            try:
                if look % LOOKS_A_RECOVERY == 0:
                    await in_database(claims.recover)
                runs, errands = await in_database(claims.waiting_work)
                for errand_id in errands:
                    await self.do_errand(errand_id)
                for run_id in runs:
                    await self.play_run(run_id)
            except Exception:
                logger.exception("The worker's round broke, and will be made again.")
            await asyncio.sleep(LOOK_SECONDS)

    async def _play(self, run_id: int) -> None:
        run = await in_urgent_lane(Run.objects.filter(pk=run_id, finished_at=None, owner="").first)
        if run is None:
            return
        credentials = Credentials()
        try:
            credentials = Credentials(**unseal(run.sealed_secrets))
            await self._play_part(run, Plan.from_data(run.plan, credentials))
        except OUTAGES as error:
            logger.warning("The tests of run %d are handed back, since the database failed: %s", run_id, error)
            await lane_of(run)(claims.hand_back, run_id, self.token, patience=math.inf)
        except UnreadableSecretError as error:
            await in_database(stop_run, run_id, str(error))
        except Exception as error:
            credentials.masker().log(error)
            await in_database(stop_run, run_id, "Turnproof broke while playing it. The worker's log says why.")

    async def _play_part(self, run: Run, plan: Plan) -> None:
        lane = lane_of(run)
        most = min(MOST_CLAIMED, await lane(claims.fair_part, run))
        fewest = min(width_of(plan), settings.WORKER_CAPACITY, most)
        # A cap is counted in one place, so a run that has one is played by one worker at a time.
        take = partial(claims.claim, run.pk, self.token, alone=plan.options.is_capped)
        claim = partial(once_in_database, take, lane=lane)
        if not (first := await claim(fewest)):
            return
        logger.info("The worker joins a run.", extra={"worker": self.token, "run": run.pk})
        if plan.options.is_capped:
            await in_database(run.refresh_from_db)

        async def jobs() -> AsyncIterator[Job]:
            ids = first
            while ids:
                began = time.monotonic()
                for job in await lane(jobs_for, ids, self.token, run.scope == Run.Scope.REGRADE):
                    yield job
                # Few claims against a quick bot, and against a slow one little that an idle worker could play.
                lasts_a_while = int(len(ids) * CLAIM_SECONDS / (time.monotonic() - began))
                ids = await claim(max(fewest, min(lasts_a_while, 2 * len(ids), most)))

        await play_run(run, plan, jobs(), self.token, self.limiter, capacity=None if run.is_urgent else self._capacity)
