"""What the engine is given to play, and what it hands back. Nothing here is masked yet."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from conditions.verdicts import Verdict
from studio.exchange.document import CaseDocument
from studio.lib.conversation import Outcome, Reply


@dataclass
class Job:
    """One test to play."""

    id: int
    test: CaseDocument
    # Set where workers died: how many, the attempts already made, and the first failed turn of each that failed.
    restarts: int = 0
    attempts_made: int = 0
    failures: dict[int, int] = field(default_factory=dict)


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


@dataclass(frozen=True)
class Ending:
    outcome: Outcome
    # The attempt that decided it, and the position of the turn that did.
    attempt: int
    turn: int | None = None
    message: str = ""
    flaky: bool = False


class Recorder(Protocol):
    def turn(self, job: Job, record: TurnRecord) -> None: ...

    def end(self, job: Job, ending: Ending) -> None: ...
