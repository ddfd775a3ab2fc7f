"""A simulated turn: a model plays the user, until it believes that it has reached its goal or runs out of messages."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace

from agents.simulating import next_move
from agents.spec import AgentName, AgentSpec
from runs.engine.records import Ended, Simulation, TurnRecord
from runs.engine.stage import Stage
from studio.bots.line import Line
from studio.bots.spec import BotError, Session
from studio.lib.conversation import Exchange, Outcome, Reply, whole_reply
from studio.lib.spec import FieldError
from studio.lib.text import count
from studio.suites.spec import TurnSettings

UNFINISHED = "This simulated turn was not finished."
Watcher = Callable[[TurnRecord], Awaitable[None]]


class SimulatorError(BotError):
    """It ends a test as a broken bot call does, since later turns would be sent into half a conversation."""


def out_of_messages(sent: int) -> str:
    return (
        f"The simulated user had not reached its goal after {count(sent, 'message')}, which is this turn's limit. "
        "Whether the bot would have got there cannot be told."
    )


def character_in(turn: TurnSettings, agents: Mapping[AgentName, AgentSpec]) -> str:
    """An exchange that another character played says nothing of this turn."""
    return getattr(turn.agent and agents.get(turn.agent), "character", "")


async def simulate(
    turn: TurnSettings,
    session: Session,
    stage: Stage,
    record: TurnRecord,
    earlier: Sequence[Exchange],
    watcher: Watcher | None,
) -> Reply:
    """All the replies as one. `watcher` is given a copy of the record after each message. Raises BotError."""
    played = record.simulation = Simulation(character_in(turn, stage.plan.agents), ended=Ended.BROKE)
    try:
        simulator = turn.simulator(stage.plan.agents)
    except FieldError as error:
        raise SimulatorError(str(error)) from None

    async def show() -> None:
        if watcher:
            so_far = replace(played, exchanges=[*played.exchanges], moves=[*played.moves], ended=Ended.NOT_YET)
            wire = [*record.wire]
            await watcher(replace(record, outcome=Outcome.ERROR, message=UNFINISHED, simulation=so_far, wire=wire))

    while True:
        await show()
        move = await next_move(stage.toolkit, simulator, turn.goal, turn.facts, [*earlier, *played.exchanges])
        played.moves.append(move)
        if move.error:
            raise SimulatorError(f"The simulated user “{turn.simulate}” broke. {move.error}")
        if move.done or len(played.exchanges) == turn.max_turns:
            break
        played.unanswered = move.message
        await show()
        line = Line(stage.bot, record.wire, tool_results=turn.tool_results, metadata=turn.metadata)
        reply = await line.say(move.message, session)
        played.exchanges.append(Exchange(move.message, reply, continues=bool(played.exchanges)))
        played.unanswered = ""
    if not played.exchanges:
        raise SimulatorError(
            f"The simulated user “{turn.simulate}” stopped before it had said anything, so there is no reply to check."
        )
    played.ended = Ended.DONE if move.done else Ended.LIMIT
    return whole_reply(played.exchanges)
