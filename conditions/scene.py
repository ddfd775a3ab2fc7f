"""What a condition is checked on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from agents.toolkit import Toolkit
from conditions.verdicts import CannotTellError
from studio.lib.conversation import PARTS, Exchange, Part, Reply, last_turn, whole_reply


@dataclass
class Scene:
    """The conversation up to and including the turn that is being checked."""

    conversation: Sequence[Exchange]
    seeded_slots: Mapping[str, Any]
    toolkit: Toolkit
    # The reply is a stored copy from which a secret or a broken character was taken out.
    is_altered: bool = False
    # The rest of a simulated turn. It is not checked, but shows what the bot is able to report.
    later: Sequence[Exchange] = ()

    @property
    def reply(self) -> Reply:
        last = self.conversation[-1]
        return whole_reply(last_turn(self.conversation)) if last.continues else last.reply

    @property
    def earlier(self) -> Sequence[Exchange]:
        return self.conversation[: -len(last_turn(self.conversation))]

    def reply_by_reply(self) -> list["Scene"]:
        """A scene for each reply of the turn, in which that reply is a turn of its own."""
        start = len(self.earlier)
        apart = [*self.earlier, *(replace(exchange, continues=False) for exchange in self.conversation[start:])]
        return [replace(self, conversation=apart[:end], later=apart[end:]) for end in range(start + 1, len(apart) + 1)]

    def reported(self, part: Part) -> Any:
        value = getattr(self.reply, part)
        if value is None:
            raise CannotTellError(f"The bot did not report {PARTS[part]}, so this could not be checked.")
        return value
