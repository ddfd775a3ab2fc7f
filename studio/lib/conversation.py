"""What was said in a conversation, in the one shape that every connector, condition and page uses."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

Part = Literal["slots", "tool_calls", "events", "buttons"]
# What a condition may need to see of a reply.
Sight = Part | Literal["arguments"]
PARTS: dict[Part, str] = {"slots": "slots", "tool_calls": "tool calls", "events": "events", "buttons": "buttons"}


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"
    SKIPPED = "skipped"


def roll_up(outcomes: Iterable[str]) -> Outcome:
    seen = set(outcomes)
    if Outcome.FAILED in seen:
        return Outcome.FAILED
    return Outcome.ERROR if Outcome.ERROR in seen else Outcome.PASSED


def across_repeats(outcomes: Sequence[str], must_pass: int | None) -> Outcome:
    """An error if the errors could have made up the passes that are missing."""
    wanted, passes = must_pass or len(outcomes), outcomes.count(Outcome.PASSED)
    if passes >= wanted:
        return Outcome.PASSED
    return Outcome.ERROR if passes + outcomes.count(Outcome.ERROR) >= wanted else Outcome.FAILED


class ToolCall(TypedDict):
    name: str
    # None when the bot did not report them; text when they were not a JSON object.
    arguments: dict[str, Any] | str | None
    result: NotRequired[Any]


class Button(TypedDict):
    title: str
    payload: Any


class RichMessage(TypedDict):
    """A message that is not just text, as a place in a reply's `texts` and a stretch of its `buttons`."""

    texts_before: int
    has_text: bool
    buttons: list[int]


class Message(NamedTuple):
    text: str
    buttons: Sequence[Button] = ()


# The parts of a reply that only some plain conditions read. Judges and scripts are not shown them.
FINE_PRINT = ("rich_messages", "unsplit_texts", "opening_events")


@dataclass
class Reply:
    """A bot's answer to one message. A part that is None was not reported, which is not the same as empty."""

    texts: list[str] = field(default_factory=list)
    images: list[str] = field(default_factory=list)
    payloads: list[Any] = field(default_factory=list)
    slots: dict[str, Any] | None = None
    tool_calls: list[ToolCall] | None = None
    events: list[dict[str, Any]] | None = None
    buttons: list[Button] | None = None
    seconds: float = 0.0
    # For this much of that time Turnproof itself was frozen, so the reply may have come sooner.
    frozen_seconds: float = 0.0
    # Where only some tools can be seen: those. Whether any other was called cannot be told.
    visible_tools: list[str] | None = None
    # The same for types of event.
    visible_events: list[str] | None = None
    # Whether each value given to a slot is among the events, so that no event means no value was given.
    reports_assignments: bool = False
    rich_messages: list[RichMessage] = field(default_factory=list, compare=False)
    # `texts` as the bot wrote them, if its channel cut any into several.
    unsplit_texts: list[str] | None = None
    # In the first turn: what happened as the session started, before the user spoke.
    opening_events: list[dict[str, Any]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.texts)

    @property
    def messages(self) -> list[Message]:
        """In the order sent, with those that have no text."""
        messages: list[Message] = []
        placed = 0
        for rich in self.rich_messages:
            messages += map(Message, self.texts[placed : rich["texts_before"]])
            placed = rich["texts_before"] + rich["has_text"]
            text = "".join(self.texts[rich["texts_before"] : placed])
            messages.append(Message(text, (self.buttons or [])[slice(*rich["buttons"])]))
        messages += map(Message, self.texts[placed:])
        return messages or ([] if self.is_silent else [Message("")])

    def button_groups(self, message: int | None = None) -> list[Sequence[Button]]:
        """The buttons of each message, or of one. Those that came beside the messages count for every one."""
        groups = [sent.buttons for sent in self.messages]
        loose = (self.buttons or [])[: len(self.buttons or ()) - sum(map(len, groups))]
        return [loose, *(groups[message - 1 : message] if message else groups)]

    @property
    def is_silent(self) -> bool:
        return not (self.text.strip() or self.images or self.buttons or self.payloads)

    @property
    def unreported(self) -> list[Part]:
        return [part for part in PARTS if getattr(self, part) is None]


@dataclass
class Exchange:
    user: str
    reply: Reply
    # It is part of the same turn as the one before. Only a simulated turn has several.
    continues: bool = False


def read_exchanges(stored: Iterable[Mapping[str, Any]]) -> list[Exchange]:
    return [Exchange(said["user"], Reply(**said["reply"]), said.get("continues", False)) for said in stored]


def by_turn(conversation: Iterable[Exchange]) -> list[list[Exchange]]:
    turns: list[list[Exchange]] = []
    for exchange in conversation:
        if not (turns and exchange.continues):
            turns.append([])
        turns[-1].append(exchange)
    return turns


def last_turn(conversation: Sequence[Exchange]) -> Sequence[Exchange]:
    start = len(conversation) - 1
    while start > 0 and conversation[start].continues:
        start -= 1
    return conversation[start:]


def whole_reply(turn: Sequence[Exchange]) -> Reply:
    """All that the bot did in a turn, with its last slots and buttons. A part with a gap counts as not reported."""
    if len(turn) == 1:
        return turn[0].reply
    parts: dict[str, Any] = {"seconds": round(sum(exchange.reply.seconds for exchange in turn), 6)}
    for name in ("texts", "images", "payloads", "tool_calls", "events", "opening_events"):
        lists = [getattr(exchange.reply, name) for exchange in turn]
        parts[name] = None if None in lists else [item for items in lists for item in items]
    return replace(turn[-1].reply, rich_messages=[], unsplit_texts=None, **parts)


def event_name(event: Mapping[str, Any]) -> str:
    """An event with no name of its own, such as {"type": "handoff"}, goes by its type."""
    name = event.get("name")
    return name if isinstance(name, str) and name else str(event["type"])


_in_one_order = json.JSONEncoder(sort_keys=True, check_circular=False).encode


def fingerprint(value: Any) -> str:
    return hashlib.blake2b(_in_one_order(value).encode(), digest_size=8).hexdigest()


def conversation_hashes(seeded_slots: Mapping[str, Any], messages: Iterable[Any]) -> Iterator[str]:
    """For each turn, a hash of all that the bot was told up to and including it."""
    digest = fingerprint(seeded_slots)
    for message in messages:
        digest = fingerprint([digest, message])
        yield digest
