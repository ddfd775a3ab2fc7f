"""The names that a script starts with."""

import builtins
from typing import Any, NoReturn

from . import guards, modules, policy
from .channel import stop
from .services import Model, Web

_PLAIN_BUILTINS = """
    __build_class__ Ellipsis NotImplemented abs all any ascii bin bool bytearray bytes callable chr classmethod complex
    dict dir divmod enumerate filter float format frozenset hash hex id int isinstance issubclass iter len list map max
    min next object oct ord pow print property range repr reversed round set slice sorted staticmethod str sum super
    tuple zip
"""
_BUILTINS = {
    **{name: getattr(builtins, name) for name in _PLAIN_BUILTINS.split()},
    **{
        name: kind
        for name, kind in vars(builtins).items()
        if isinstance(kind, type) and issubclass(kind, BaseException)
    },
    "__import__": modules.import_facade,
    "getattr": guards.guarded_getattr,
    "hasattr": guards.guarded_hasattr,
    "setattr": guards.guarded_setattr,
    "type": guards.guarded_type,
}
_PARTS = {"slots": "slots", "tool_calls": "tool calls", "events": "tool calls or events", "buttons": "buttons"}


def _stop_if_unreported(name: Any) -> None:
    if name in _PARTS:
        stop(f"The script reads {name}, but the bot did not report {_PARTS[name]}.")


class Turn(dict[str, Any]):
    """Read as `turn.user` or `turn["user"]`. A part that the bot did not report is absent, and an error to read."""

    def __missing__(self, name: str) -> NoReturn:
        _stop_if_unreported(name)
        raise KeyError(name)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self or name in _PARTS else default

    def __getattr__(self, name: str) -> Any:
        if name in self or name in _PARTS:
            return self[name]
        raise AttributeError(f"a turn has no “{name}”; it has {', '.join(self)}")


class ConversationState:
    def __init__(self, turns: list[Turn]) -> None:
        self._this_turn = turns[-1]
        self.turns = turns
        self.latest_message = turns[-1]["user"]

    @property
    def slots(self) -> Any:
        return self._this_turn["slots"]

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"conversation_state has no “{name}”; it has slots, latest_message and turns")

    def __repr__(self) -> str:
        return f"conversation_state(turns={self.turns!r})"


class _BuiltinsWithoutEvents(dict[str, Any]):
    """Python looks here last. So any reading of `events` is caught, even `events is None`."""

    def __missing__(self, name: str) -> NoReturn:
        if name == "events":
            _stop_if_unreported(name)
        raise KeyError(name)


def namespace(data: dict[str, Any], *, has_model: bool) -> dict[str, Any]:
    turns = [Turn((name, part) for name, part in turn.items() if part is not None) for turn in data["turns"]]
    current = turns[-data["in_this_turn"] :]
    has_events = all("events" in turn for turn in current)
    events = {"events": [event for turn in current for event in turn["events"]]} if has_events else {}
    return {
        "__builtins__": _BUILTINS if events else _BuiltinsWithoutEvents(_BUILTINS),
        "__name__": guards.SCRIPT_MODULE,
        policy.GUARD: guards.guard,
        policy.LIMITS: (MemoryError, RecursionError),
        policy.EXHAUSTED: [None],
        "conversation_state": ConversationState(turns),
        "bot_utterances": [text for turn in current for text in turn["replies"]],
        "variables": data["variables"],
        "llm_api": Model() if has_model else None,
        "http": Web(),
        **events,
    }
