"""What the engine is given to play, and what it hands back. Nothing here is masked yet."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Protocol

from agents.simulating import Move
from conditions.verdicts import Verdict
from studio.exchange.document import CaseDocument
from studio.lib.conversation import Exchange, Outcome, Reply


@dataclass
class Progress:
    """How far one repeat of a test has come. It starts out filled in where a worker died."""

    attempts: int = 0
    # For each attempt that failed, the position of its first failed turn.
    failures: dict[int, int] = field(default_factory=dict)
    has_passed: bool = False


class Ended(StrEnum):
    """How a simulated turn came to its end. Only with DONE can it pass."""

    NOT_YET = ""
    DONE = "done"
    LIMIT = "limit"
    BROKE = "broke"


@dataclass
class Simulation:
    """The exchange of a simulated turn, as far as it has come."""

    # Of the simulator that played it.
    character: str = ""
    exchanges: list[Exchange] = field(default_factory=list)
    # A last message to which no reply came, or none yet.
    unanswered: str = ""
    ended: Ended = Ended.NOT_YET
    moves: list[Move] = field(default_factory=list)


@dataclass
class Recording:
    """A stored turn, for grading again."""

    conversation_hash: str
    reply: Reply | None
    fault: str
    is_altered: bool
    wire: list[dict[str, Any]]
    simulation: Simulation | None = None


@dataclass
class Job:
    """One test to play."""

    id: int
    test: CaseDocument
    restarts: int = 0
    # By repeat, from 1.
    progress: defaultdict[int, Progress] = field(default_factory=lambda: defaultdict(Progress))
    # In a re-grade, the stored turns by repeat and position. The bot is then never called.
    recordings: dict[tuple[int, int], Recording] | None = None
    was_flaky: bool = False


@dataclass
class TurnRecord:
    attempt: int
    position: int
    conversation_hash: str
    outcome: Outcome
    # The cause, if it did not pass.
    message: str = ""
    reply: Reply | None = None
    verdicts: list[Verdict] = field(default_factory=list)
    wire: list[dict[str, Any]] = field(default_factory=list)
    repeat: int = 1
    # It is a stored reply that masking had changed.
    is_altered: bool = False
    # Of a simulated turn, whose `reply` is then all its replies as one, or None if it broke.
    simulation: Simulation | None = None

    @property
    def is_under_way(self) -> bool:
        """A simulated turn is reported after each message, as an error until it has been graded."""
        return self.simulation is not None and self.simulation.ended is Ended.NOT_YET

    def exchanges(self, user: str) -> list[Exchange]:
        return self.simulation.exchanges if self.simulation else [Exchange(user, self.reply)] if self.reply else []

    @property
    def reply_times(self) -> list[float]:
        return [] if self.is_under_way else [exchange.reply.seconds for exchange in self.exchanges("")]

    @property
    def tokens(self) -> int:
        moves = self.simulation.moves if self.simulation and not self.is_under_way else []
        return sum(verdict.tokens for verdict in self.verdicts) + sum(move.tokens for move in moves)

    @property
    def fatal_cause(self) -> str:
        """Why no later test can succeed either, if that is so."""
        if self.simulation and self.simulation.moves and self.simulation.moves[-1].fatal:
            return self.simulation.moves[-1].error
        return next((verdict.message for verdict in self.verdicts if verdict.fatal), "")


@dataclass(frozen=True)
class Ending:
    outcome: Outcome
    # The attempt that decided it, and the position of the turn that did.
    attempt: int
    turn: int | None = None
    message: str = ""
    flaky: bool = False
    # Of a repeated test: the repeat that stands for it, and each repeat's outcome and deciding attempt.
    repeat: int = 1
    repeats: tuple[tuple[Outcome, int], ...] = ()


class Recorder(Protocol):
    def turn(self, job: Job, record: TurnRecord) -> None: ...

    def end(self, job: Job, ending: Ending) -> None: ...
