"""Plays a run in the command's own process."""

import asyncio
import signal
import uuid
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace

from runs.ending import stop_run
from runs.engine.plan import Plan
from runs.engine.records import Ending, Job
from runs.entries import Entry, entries_of
from runs.models import HEARTBEAT_SECONDS, Run
from runs.starting import freeze
from runs.work import claims
from runs.work.database import in_database
from runs.work.playing import play_run
from studio.exchange.document import CaseDocument
from studio.lib import loop
from studio.lib.limits import Limiter
from studio.lib.masking import Masker


def _masked(entry: Entry, masker: Masker) -> Entry:
    filling = replace(entry.filling, row=masker.value(entry.filling.row))
    return replace(entry, data=masker.value(entry.data), filling=filling, fault=masker.text(entry.fault))


def play_here(
    run: Run, plan: Plan, tests: Sequence[tuple[int | None, CaseDocument]], on_end: Callable[[Ending], None] | None
) -> None:
    """Ctrl-C or SIGTERM stops the run and keeps what is finished. Raises CannotStartError before it begins."""
    entries = entries_of(plan, tests)
    run.owner = uuid.uuid4().hex
    claims.beat(run.owner, False)
    masker = plan.credentials.masker()
    # The engine plays the tests in memory, so the stored copies can be masked.
    results = freeze(run, plan, [_masked(entry, masker) for entry in entries])

    async def jobs(_: int) -> AsyncIterator[Job]:
        for result, entry in zip(results, entries, strict=True):
            if entry.document and not entry.fault:
                yield Job(result.pk, entry.document)

    interrupted: Future[None] = Future()

    async def play() -> None:
        playing = asyncio.create_task(play_run(run, plan, jobs, run.owner, Limiter(), on_end))
        asyncio.wrap_future(interrupted).add_done_callback(lambda _: playing.cancel())
        while not (await asyncio.wait([playing], timeout=HEARTBEAT_SECONDS))[0]:
            await in_database(claims.beat, run.owner, False)
        if not playing.cancelled():
            playing.result()

    handlers = {n: signal.signal(n, lambda *_: interrupted.cancel()) for n in (signal.SIGINT, signal.SIGTERM)}
    try:
        loop.wait_for(play())
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        stop_run(run.pk, "The command was interrupted.")
        claims.leave(run.owner)
    run.refresh_from_db()
