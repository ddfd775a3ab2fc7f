"""One attempt at a test: a new session, played turn by turn."""

import asyncio
from collections.abc import Callable, Sequence

from conditions.scene import Scene
from conditions.spec import ConditionSpec
from conditions.verdicts import Verdict
from runs.engine.records import Ended, Job, TurnRecord
from runs.engine.simulated import Watcher, character_in, out_of_messages, simulate
from runs.engine.stage import Stage
from studio.bots.line import Line
from studio.bots.spec import BotError, Session
from studio.lib.conversation import Exchange, Outcome, Reply, conversation_hashes, roll_up
from studio.suites.spec import TurnSettings


async def grade(conditions: Sequence[ConditionSpec], scene: Scene) -> list[Verdict]:
    if all(condition.plain for condition in conditions):
        return [await condition.evaluate(scene) for condition in conditions]
    async with asyncio.TaskGroup() as group:
        asked = [None if condition.plain else group.create_task(condition.evaluate(scene)) for condition in conditions]
        return [await (task or condition.evaluate(scene)) for task, condition in zip(asked, conditions, strict=True)]


async def take_turn(
    turn: TurnSettings,
    session: Session,
    stage: Stage,
    record: TurnRecord,
    earlier: Sequence[Exchange] = (),
    watcher: Watcher | None = None,
) -> Reply:
    """`earlier` and `watcher` matter only to a simulated turn."""
    if turn.simulate:
        return await simulate(turn, session, stage, record, earlier, watcher)
    line = Line(stage.bot, record.wire, tool_results=turn.tool_results, metadata=turn.metadata)
    return await (line.hear_greeting(session) if turn.greeting else line.say(turn.user, session))


def _recall(job: Job, record: TurnRecord, stage: Stage) -> Reply:
    recording = (job.recordings or {}).get((record.repeat, record.position))
    if recording is None:
        raise BotError("This turn was never sent in that run, so there is no reply to grade. Run the test instead.")
    if recording.conversation_hash != record.conversation_hash:
        raise BotError(
            "The conversation has changed since that run, so its reply cannot be graded. Run the test instead."
        )
    played = recording.simulation
    if played and played.character != character_in(job.test.turns[record.position], stage.plan.agents):
        raise BotError(
            "The simulated user has changed since that run, so its exchange cannot be graded. Run the test instead."
        )
    record.wire, record.is_altered, record.simulation = recording.wire, recording.is_altered, played
    if recording.reply is None:
        raise BotError(recording.fault)
    return recording.reply


async def play_attempt(
    job: Job, repeat: int, attempt: int, stage: Stage, report: Callable[[TurnRecord, BotError | None], None]
) -> list[TurnRecord]:
    """The turns that were sent, in order. Each is reported as soon as it is graded."""
    test = job.test
    session = Session(seeded_slots=test.slots)
    toolkit = stage.toolkit if attempt == test.repeat == 1 else stage.toolkit.asking_afresh
    conversation: list[Exchange] = []
    records: list[TurnRecord] = []

    async def finish(record: TurnRecord, conditions: Sequence[ConditionSpec], scene: Scene) -> None:
        record.verdicts = await grade(conditions, scene)
        record.outcome = roll_up(verdict.outcome for verdict in record.verdicts)
        if record.outcome is not Outcome.PASSED:
            record.message = next(v.message for v in record.verdicts if v.outcome is record.outcome)
        elif record.simulation and record.simulation.ended is Ended.LIMIT:
            record.outcome, record.message = Outcome.ERROR, out_of_messages(len(record.simulation.exchanges))
        report(record, None)

    async def watch(so_far: TurnRecord) -> None:
        report(so_far, None)

    hashes = conversation_hashes(test.slots, (turn.stimulus for turn in test.turns))
    async with asyncio.TaskGroup() as grading:
        for position, (turn, digest) in enumerate(zip(test.turns, hashes, strict=True)):
            record = TurnRecord(attempt, position, digest, Outcome.ERROR, repeat=repeat)
            records.append(record)
            try:
                if job.recordings is None:
                    record.reply = await take_turn(turn, session, stage, record, conversation, watch)
                else:
                    record.reply = _recall(job, record, stage)
            except BotError as error:
                record.message = str(error)
                report(record, error)
                break
            conversation = [*conversation, *record.exchanges(turn.user)]
            scene = Scene(conversation, test.slots, toolkit, record.is_altered)
            if test.keep_going:
                grading.create_task(finish(record, turn.conditions, scene))
            else:
                await finish(record, turn.conditions, scene)
                if record.outcome is not Outcome.PASSED:
                    break
    return records
