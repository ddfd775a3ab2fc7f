"""Plays one run in this process, and keeps the database abreast of it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Any

from runs.ending import STOPPED_EARLY, stop_run
from runs.engine.plan import Plan
from runs.engine.player import Player
from runs.engine.records import Ending, Job
from runs.engine.stage import open_stage
from runs.models import Run
from runs.work.database import in_database
from runs.work.recorder import BatchRecorder
from runs.work.verdict_store import StoredVerdicts
from studio.lib.limits import Limiter

# Each write has a fixed cost, so only a run that somebody is waiting for writes as soon as it has news.
FLUSH_SECONDS = 0.25
URGENT_FLUSH_SECONDS = 0.02


async def _until_due(playing: asyncio.Task[None], recorder: BatchRecorder, is_urgent: bool) -> None:
    step = URGENT_FLUSH_SECONDS if is_urgent else FLUSH_SECONDS
    for _ in range(round(FLUSH_SECONDS / step)):
        if (await asyncio.wait([playing], timeout=step))[0] or recorder.has_news:
            return


async def play_run(
    run: Run,
    plan: Plan,
    jobs: AsyncIterator[Job],
    token: str,
    limiter: Limiter,
    on_end: Callable[[Ending], None] | None = None,
    capacity: asyncio.Semaphore | None = None,
) -> None:
    """If this is cancelled, what is finished is still written."""
    verdicts = StoredVerdicts()
    async with open_stage(plan, limiter, urgent=run.is_urgent, verdicts=verdicts) as stage:
        recorder = BatchRecorder(run, token, stage, on_end)
        player = Player(stage, recorder)

        async def flush() -> bool:
            if player.stop_cause and not run.stop_reason:
                # Written first, since the tests that are still under way may be the run's last.
                run.stop_reason = STOPPED_EARLY + stage.masker.text(player.stop_cause)
                await in_database(
                    partial(Run.objects.filter(pk=run.pk, finished_at=None).update, stop_reason=run.stop_reason)
                )
            await verdicts.flush()
            return await recorder.flush()

        playing = asyncio.create_task(player.play(jobs, capacity))
        flushing: asyncio.Task[Any] = playing
        try:
            while not playing.done():
                await _until_due(playing, recorder, run.is_urgent)
                flushing = asyncio.create_task(flush())
                if not await asyncio.shield(flushing):
                    return
        finally:
            playing.cancel()
            await asyncio.wait([playing, flushing])
            await flush()
        playing.result()
        if run.stop_reason:
            await in_database(stop_run, run.pk, run.stop_reason)
