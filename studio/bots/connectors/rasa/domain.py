"""The names in a Rasa domain."""

from typing import Any

from studio.bots.connectors.common.reading import typed
from studio.bots.connectors.rasa.tracker import MARKED_SLOT

_TOPICS = {"slots": "slots", "actions": "tools", "forms": "flows", "intents": "intents"}


def _names(section: Any) -> list[str]:
    """A section is an object by name, or a list in which a name with settings is an object with one key."""
    entries = section if isinstance(section, dict) else typed(list, section or [])
    return [typed(str, name) for entry in entries for name in (entry if isinstance(entry, dict) else [entry])]


def names_in_domain(domain: dict[str, Any]) -> dict[str, list[str]]:
    if not domain.keys() & _TOPICS.keys():
        raise ValueError("it has no slots, actions, forms or intents")
    return {topic: [n for n in _names(domain.get(key)) if n != MARKED_SLOT] for key, topic in _TOPICS.items()}
