"""What the engine is given to play, and what it hands back. Nothing here is masked yet."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, Protocol

from conditions.verdicts import Verdict
from studio.exchange.document import CaseDocument
from studio.lib.conversation import Outcome, Reply


@dataclass
class Progress:
    """How far one repeat of a test has come. It starts out filled in where a worker died."""

    attempts: int = 0
    # For each attempt that failed, the position of its first failed turn.
    failures: dict[int, int] = field(default_factory=dict)
    has_passed: bool = False


@dataclass
class Recording:
    """A stored turn, for grading again."""

    conversation_hash: str
    reply: Reply | None
    fault: str
    is_altered: bool
    wire: list[dict[str, Any]]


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
