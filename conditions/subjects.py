"""The things that a bot uses and a condition can check by name."""

from collections.abc import Iterator
from typing import NamedTuple

from studio.lib.conversation import Reply, event_name

TOPICS = {"slots": "Slots", "tools": "Tools", "flows": "Flows", "intents": "Intents"}


class Subject(NamedTuple):
    topic: str
    name: str
    # The condition passes on a bot that never uses it.
    is_absence: bool = False


def topic_of_event(kind: str) -> str | None:
    if kind.partition("_")[0] in ("flow", "form"):
        return "flows"
    return {"intent": "intents", "action": "tools", "slot": "slots"}.get(kind)


def used_in(reply: Reply) -> Iterator[tuple[str, str]]:
    """Each topic and name. Some bots list every slot in every reply, so only one with a value counts."""
    yield from (("slots", name) for name, value in (reply.slots or {}).items() if value is not None)
    yield from (("tools", call["name"]) for call in reply.tool_calls or ())
    for event in reply.events or ():
        if (topic := topic_of_event(event["type"])) and event_name(event) != event["type"]:
            yield topic, event_name(event)
