"""Plays many tests at once, with their retries."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from runs.engine.attempt import play_attempt
from runs.engine.plan import Plan
from runs.engine.records import Ending, Job, Recorder, TurnRecord
from runs.engine.stage import Stage
from studio.bots.spec import BotError
from studio.exchange.document import CaseDocument
from studio.lib.conversation import Outcome, across_repeats, roll_up

# After this many tests in a row that could not reach the bot, the rest would only wait to say the same.
MOST_UNREACHED = 20
NOTHING_CHECKED = "This test has no condition, so nothing was checked."


def may_retry(test: CaseDocument, failed_turns: Iterable[int]) -> bool:
    """A failure is paid for by its turn's retries while they last, and then by the test's."""
    beyond_own = (times - test.turns[position].retries for position, times in Counter(failed_turns).items())
    return sum(max(0, times) for times in beyond_own) <= test.retries


def of_repeats(endings: list[Ending], must_pass: int | None) -> Ending:
    """One ending for all the repeats. One that came out as the whole did stands for it, a flaky one if any."""
    outcomes = [ending.outcome for ending in endings]
    outcome = across_repeats(outcomes, must_pass)
    alike = [n for n, ending in enumerate(endings) if ending.outcome == outcome]
    index = max(alike, key=lambda n: endings[n].flaky)
    return replace(
        endings[index],
        repeat=index + 1,
        repeats=tuple((ending.outcome, ending.attempt) for ending in endings),
    )


def width_of(plan: Plan) -> int:
    """Enough conversations to keep the bot busy while others wait for an agent, and few enough to finish steadily."""
    limits = sum(spec.concurrency for spec in (plan.bot, *plan.providers) if spec)
    return 2 * limits if plan.providers or plan.agents else limits


def _vacate(places: ExitStack, _: object) -> None:
    places.close()


class Player:
    def __init__(self, stage: Stage, recorder: Recorder) -> None:
        self._stage = stage
        self._recorder = recorder
        self._unreached = 0
        self.stop_cause = ""

    async def play(self, jobs: AsyncIterator[Job], capacity: asyncio.Semaphore | None = None) -> None:
        """Once there is a `stop_cause` it starts no more tests, and finishes those that are under way."""
        rooms = [asyncio.Semaphore(width_of(self._stage.plan)), *filter(None, [capacity])]
        async with asyncio.TaskGroup() as group:
            while True:
                # Room comes first, so that a busy worker claims nothing that an idle one could play.
                with ExitStack() as places:
                    for room in rooms:
                        await room.acquire()
                        places.callback(room.release)
                    if self.stop_cause or (job := await anext(jobs, None)) is None:
                        break
                    group.create_task(self._play(job)).add_done_callback(partial(_vacate, places.pop_all()))

    async def _play(self, job: Job) -> None:
        try:
            if job.test.repeat == 1:
                ending = await self._decide(job, 1)
            else:
                async with asyncio.TaskGroup() as group:
                    repeats = [group.create_task(self._decide(job, n + 1)) for n in range(job.test.repeat)]
                ending = of_repeats([repeat.result() for repeat in repeats], job.test.must_pass)
        except Exception as error:
            self._stage.masker.log(error)
            message = "Turnproof broke in this test. Its log says why."
            ending = Ending(Outcome.ERROR, job.progress[1].attempts, message=message)
        self._recorder.end(job, ending)

    async def _decide(self, job: Job, repeat: int) -> Ending:
        progress = job.progress[repeat]
        failure = None
        if progress.failures:
            last = max(progress.failures)
            failure = Ending(Outcome.FAILED, last, progress.failures[last], "It failed before its worker stopped.")
        while not progress.has_passed:
            # A stored conversation would only be the same again.
            if failure and (job.recordings is not None or not may_retry(job.test, progress.failures.values())):
                return failure
            progress.attempts += 1
            records = await play_attempt(job, repeat, progress.attempts, self._stage, partial(self._report, job))
            outcome = roll_up(record.outcome for record in records)
            progress.has_passed = outcome is Outcome.PASSED
            if not progress.has_passed:
                deciding = next(record for record in records if record.outcome is outcome)
                ending = Ending(outcome, progress.attempts, deciding.position, deciding.message)
                if outcome is Outcome.ERROR:
                    return failure or ending
                failure, progress.failures[progress.attempts] = ending, deciding.position
        if not any(turn.conditions for turn in job.test.turns):
            return Ending(Outcome.ERROR, progress.attempts, message=NOTHING_CHECKED)
        return Ending(Outcome.PASSED, progress.attempts, flaky=failure is not None or job.was_flaky)

    def _report(self, job: Job, record: TurnRecord, error: BotError | None) -> None:
        self._recorder.turn(job, record)
        if record.is_under_way:
            return
        self._unreached = self._unreached + 1 if error and error.unreachable else 0
        self.stop_cause = self.stop_cause or (
            record.message if self._unreached >= MOST_UNREACHED else record.fatal_cause
        )
