"""What the kinds share that can be limited to one message of a reply."""

from typing import Annotated

from pydantic import Field

from conditions.verdicts import Verdict
from studio.lib.conversation import Outcome, Reply
from studio.lib.spec import AS_VALUE
from studio.lib.text import count

Ordinal = Annotated[int | None, Field(ge=1, le=1000, strict=True), AS_VALUE]


def missing_message(reply: Reply, number: int | None) -> Verdict | None:
    """A message that was never sent fails a negated check too."""
    if number is None or number <= (sent := len(reply.messages)):
        return None
    return Verdict(
        Outcome.FAILED, f"The bot sent {count(sent, 'message')}, so there is no message {number}.", final=True
    )
