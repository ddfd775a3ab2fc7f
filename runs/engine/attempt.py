"""One attempt at a test: a new session, played turn by turn."""

import asyncio
from collections.abc import Callable, Sequence

from conditions.spec import ConditionSpec, Scene
from conditions.verdicts import Verdict
from runs.engine.records import TurnRecord
from runs.engine.stage import Stage
from studio.bots.line import Line
from studio.bots.spec import BotError, Session
from studio.exchange.document import CaseDocument
from studio.lib.conversation import Exchange, Outcome, Reply, conversation_hashes, roll_up
from studio.suites.spec import TurnSettings


async def grade(conditions: Sequence[ConditionSpec], scene: Scene) -> list[Verdict]:
    if all(condition.plain for condition in conditions):
        return [await condition.evaluate(scene) for condition in conditions]
    return await asyncio.gather(*(condition.evaluate(scene) for condition in conditions))


async def take_turn(turn: TurnSettings, session: Session, stage: Stage, record: TurnRecord) -> Reply:
    line = Line(stage.bot, record.wire, tool_results=turn.tool_results)
    return await (line.hear_greeting(session) if turn.greeting else line.say(turn.user, session))


async def play_attempt(
    test: CaseDocument, attempt: int, stage: Stage, report: Callable[[TurnRecord, BotError | None], None]
) -> list[TurnRecord]:
    """The turns that were sent, in order. Each is reported as soon as it is graded."""
    session = Session(seeded_slots=test.slots)
    conversation: list[Exchange] = []
    records: list[TurnRecord] = []

    async def finish(record: TurnRecord, conditions: Sequence[ConditionSpec], scene: Scene) -> None:
        record.verdicts = await grade(conditions, scene)
        record.outcome = roll_up(verdict.outcome for verdict in record.verdicts)
        if record.outcome is not Outcome.PASSED:
            record.message = next(v.message for v in record.verdicts if v.outcome is record.outcome)
        report(record, None)

    hashes = conversation_hashes(test.slots, (turn.stimulus for turn in test.turns))
    async with asyncio.TaskGroup() as grading:
        for position, (turn, digest) in enumerate(zip(test.turns, hashes, strict=True)):
            record = TurnRecord(attempt, position, digest, Outcome.ERROR)
            records.append(record)
            try:
                record.reply = await take_turn(turn, session, stage, record)
            except BotError as error:
                record.message = str(error)
                report(record, error)
                break
            conversation = [*conversation, Exchange(turn.user, record.reply)]
            scene = Scene(conversation, test.slots, stage.toolkit)
            if test.keep_going:
                grading.create_task(finish(record, turn.conditions, scene))
            else:
                await finish(record, turn.conditions, scene)
                if record.outcome is not Outcome.PASSED:
                    break
    return records
