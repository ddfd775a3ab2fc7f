"""Plays a run in the command's own process."""

import asyncio
import gc
import signal
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import Future

from runs.ending import stop_run
from runs.engine.plan import Plan
from runs.engine.records import Ending, Job
from runs.entries import Entry, entries_of
from runs.models import Run
from runs.starting import freeze
from runs.work.playing import play_run
from runs.work.presence import Presence
from studio.exchange.document import CaseDocument
from studio.lib import loop

OnEnd = Callable[[Ending], None] | None


def play_here(run: Run, plan: Plan, tests: Sequence[tuple[int | None, CaseDocument]], on_end: OnEnd) -> None:
    """Ctrl-C or SIGTERM stops the run and keeps what is finished. Raises CannotStartError before it begins."""
    # The engine plays the tests in memory, so the stored copies can be masked.
    entries = entries_of(plan, tests, mask=plan.credentials.masker().value)
    presence = Presence(is_worker=False)
    run.owner = presence.token
    loop.wait_for(presence.start())
    try:
        _play(run, plan, entries, presence, on_end)
    finally:
        loop.wait_for(presence.stop(patience=0))
    run.refresh_from_db()


def _play(run: Run, plan: Plan, entries: list[Entry], presence: Presence, on_end: OnEnd) -> None:
    results = freeze(run, plan, entries)
    # What is there by now stays to the end, so looking through it for cycles would find none.
    gc.freeze()
    gc.enable()

    async def jobs() -> AsyncIterator[Job]:
        for result_id, entry in zip(results, entries, strict=True):
            if entry.document and not entry.fault:
                yield Job(result_id, entry.document)

    interrupted: Future[None] = Future()

    async def play() -> None:
        playing = asyncio.create_task(play_run(run, plan, jobs(), run.owner, presence.limiter, on_end))
        asyncio.wrap_future(interrupted).add_done_callback(lambda _: playing.cancel())
        await asyncio.wait([playing])
        if not playing.cancelled():
            playing.result()

    handlers = {n: signal.signal(n, lambda *_: interrupted.cancel()) for n in (signal.SIGINT, signal.SIGTERM)}
    try:
        loop.wait_for(play())
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        stop_run(run.pk, "The command was interrupted.")
