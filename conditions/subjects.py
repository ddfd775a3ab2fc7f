"""The things that a bot uses and a condition can check by name."""

from typing import NamedTuple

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
