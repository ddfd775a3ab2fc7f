"""What every kind of bot has, and what a connector is given to talk with."""

import uuid
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from studio.lib.conversation import Reply, Sight
from studio.lib.endpoints import Endpoint
from studio.lib.http import Response

if TYPE_CHECKING:
    from studio.bots.line import Line


class BotError(Exception):
    """The bot gave no usable answer. That is never a pass, and never the bot's failure."""

    def __init__(self, message: str, *, unreachable: bool = False) -> None:
        super().__init__(message)
        self.unreachable = unreachable
        # The answer that refused the request, for a connector that can explain it better.
        self.response: Response | None = None


@dataclass
class Session:
    """One conversation with a bot. It is plain JSON, so the editor can put it away and carry on later."""

    seeded_slots: dict[str, Any] = field(default_factory=dict)
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    # Messages that have been answered. A greeting is not one.
    turns: int = 0
    is_greeted: bool = False
    # The connector's own notes.
    state: dict[str, Any] = field(default_factory=dict)


class BotSpec(Endpoint):
    # Whether Turnproof answers its tool calls with stub results.
    takes_tool_results: ClassVar[bool] = False
    # Whether it answers `ask_for_names`.
    lists_names: ClassVar[bool] = False
    # Whether a turn's metadata can be sent with its message.
    takes_metadata: ClassVar[bool] = False

    @property
    def greets(self) -> bool:
        """Whether each session opens with `greet`."""
        return False

    @property
    def blind_spots(self) -> dict[Sight, str]:
        """What it can never report, each with a sentence that says why."""
        return {}

    @property
    def visible_tools(self) -> list[str] | None:
        """If a call can go unseen, the tools whose calls cannot."""
        return None

    @property
    def declared_names(self) -> dict[str, list[str]]:
        """The "slots", "tools", "flows" and "intents" that its settings name."""
        return {}

    async def ask_for_names(self, line: "Line") -> dict[str, list[str]]:
        """The same, from the bot itself."""
        raise BotError("This kind of bot cannot be asked what it has. Enter its names instead.")

    def trial_details(self, message: str, session: Session, line: "Line") -> dict[str, Any]:
        """What more the page of a connection test should show."""
        return {}

    async def greet(self, session: Session, line: "Line") -> Reply:
        raise BotError("This bot has no opening request, so there is no greeting to check.")

    async def send(self, message: str, session: Session, line: "Line") -> Reply:
        raise NotImplementedError
