"""Plays one run in this process, and keeps the database abreast of it."""

import asyncio
from collections.abc import AsyncIterator, Callable

from runs.ending import STOPPED_EARLY, stop_run
from runs.engine.plan import Plan
from runs.engine.player import Player
from runs.engine.records import Ending, Job
from runs.engine.stage import open_stage
from runs.models import Run
from runs.work.database import in_database
from runs.work.recorder import BatchRecorder
from studio.lib.limits import Limiter

FLUSH_SECONDS = 0.1


async def play_run(
    run: Run,
    plan: Plan,
    jobs: Callable[[int], AsyncIterator[Job]],
    token: str,
    limiter: Limiter,
    on_end: Callable[[Ending], None] | None = None,
) -> None:
    """`jobs` is told how many tests are played at once. If this is cancelled, what is finished is still written."""
    async with open_stage(plan, limiter, urgent=run.is_urgent) as stage:
        recorder = BatchRecorder(run, token, stage.masker, on_end)
        player = Player(stage, recorder)
        playing = asyncio.create_task(player.play(jobs(player.width)))
        try:
            while not playing.done():
                await asyncio.wait([playing], timeout=FLUSH_SECONDS)
                if not await asyncio.shield(recorder.flush()):
                    return
        finally:
            playing.cancel()
            await asyncio.wait([playing])
            await recorder.flush()
        if cause := playing.result():
            await in_database(stop_run, run.pk, STOPPED_EARLY + stage.masker.text(cause))
