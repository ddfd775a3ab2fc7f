"""Plays many tests at once, with their retries."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from functools import partial

from runs.engine.attempt import play_attempt
from runs.engine.records import Ending, Job, Recorder, TurnRecord
from runs.engine.stage import Stage
from studio.bots.spec import BotError
from studio.exchange.document import CaseDocument
from studio.lib.conversation import Outcome, roll_up

# After this many tests in a row that could not reach the bot, the rest would only wait to say the same.
MOST_UNREACHED = 20
NOTHING_CHECKED = "This test has no condition, so nothing was checked."


def may_retry(test: CaseDocument, failed_turns: list[int]) -> bool:
    """A failure is paid for by its turn's retries while they last, and then by the test's."""
    beyond_own = (times - test.turns[position].retries for position, times in Counter(failed_turns).items())
    return sum(max(0, times) for times in beyond_own) <= test.retries


class Player:
    def __init__(self, stage: Stage, recorder: Recorder) -> None:
        self._stage = stage
        self._recorder = recorder
        self._unreached = 0
        self._stopped: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        # Enough conversations to keep the bot busy while others wait for a model, and few enough to finish steadily.
        self.width = 2 * (stage.bot.spec.concurrency + sum(spec.concurrency for spec in stage.plan.providers))

    async def play(self, jobs: AsyncIterator[Job]) -> str:
        """Returns why it stopped early, or "" if every job was played."""
        playing = asyncio.create_task(self._play_all(jobs))
        self._stopped.add_done_callback(lambda _: playing.cancel())
        try:
            await asyncio.wait([playing])
        finally:
            playing.cancel()
            await asyncio.wait([playing])
        if not playing.cancelled():
            playing.result()
        return self._stopped.result() if self._stopped.done() else ""

    async def _play_all(self, jobs: AsyncIterator[Job]) -> None:
        room = asyncio.Semaphore(self.width)
        async with asyncio.TaskGroup() as group:
            async for job in jobs:
                await room.acquire()
                group.create_task(self._play(job)).add_done_callback(lambda _: room.release())

    async def _play(self, job: Job) -> None:
        try:
            ending = await self._decide(job)
        except Exception as error:
            self._stage.masker.log(error)
            ending = Ending(Outcome.ERROR, job.attempts_made, message="Turnproof broke in this test. Its log says why.")
        self._recorder.end(job, ending)

    async def _decide(self, job: Job) -> Ending:
        test = job.test
        failed_turns = list(job.failures.values())
        failure = None
        if job.failures:
            last = max(job.failures)
            failure = Ending(Outcome.FAILED, last, job.failures[last], "It failed before its worker stopped.")
        while failure is None or may_retry(test, failed_turns):
            job.attempts_made += 1
            records = await play_attempt(test, job.attempts_made, self._stage, partial(self._report, job))
            outcome = roll_up(record.outcome for record in records)
            if outcome is Outcome.PASSED:
                if not any(record.verdicts for record in records):
                    return Ending(Outcome.ERROR, job.attempts_made, message=NOTHING_CHECKED)
                return Ending(outcome, job.attempts_made, flaky=failure is not None)
            deciding = next(record for record in records if record.outcome is outcome)
            ending = Ending(outcome, job.attempts_made, deciding.position, deciding.message)
            if outcome is Outcome.ERROR:
                return failure or ending
            failure = ending
            failed_turns.append(deciding.position)
        return failure

    def _report(self, job: Job, record: TurnRecord, error: BotError | None) -> None:
        self._recorder.turn(job, record)
        self._unreached = self._unreached + 1 if error and error.unreachable else 0
        cause = next((verdict.message for verdict in record.verdicts if verdict.fatal), "")
        if self._unreached >= MOST_UNREACHED:
            cause = record.message
        if cause and not self._stopped.done():
            self._stopped.set_result(cause)
